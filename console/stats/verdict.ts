import type { StatsAnswer } from "../api/shapes.ts";
import { MEASURES, type Measure } from "./measures.ts";

export type Group = StatsAnswer["groups"][number];

/**
 * Judges a difference only if the two confidence intervals lie apart. That is stricter than a test at
 * 5%, which suits a table in which many figures are compared at once.
 */
export function verdictOn(
  { better }: Measure,
  baseline: Group,
  canary: Group,
): "better" | "worse" | undefined {
  const [before, after] = [baseline, canary].map(({ ranges }) => better && ranges[better.range]);
  if (!before || !after) return undefined;
  if (after[0] > before[1]) return better?.is === "more" ? "better" : "worse";
  if (after[1] < before[0]) return better?.is === "less" ? "better" : "worse";
  return undefined;
}

/** A canary that fails is quick and cheap, and one that falls back shows another model's figures. */
export const isUnsound = (baseline: Group, canary: Group): boolean =>
  [MEASURES.done, MEASURES.fellBack].some((each) => verdictOn(each, baseline, canary) === "worse");
