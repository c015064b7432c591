import type { Figures, Ranges } from "../api/shapes.ts";
import { count, dollars, duration, percent } from "../format.ts";

export interface Measure {
  title: string;
  /** Null where there is nothing to measure. */
  of(figures: Figures): number | null;
  show(amount: number): string;
  /** Which way is better, and the name of its confidence interval. A plain total has neither. */
  better?: { is: "more" | "less"; range: keyof Ranges };
  isCost?: boolean;
}

const rounded = (amount: number): string => count(Math.round(amount));
const tokensOf = (all: Figures): number => all.inputTokens + all.outputTokens;
const perTurn = (amount: number, { turns }: Figures): number | null =>
  turns > 0 ? amount / turns : null;

type Ranged = keyof Ranges & keyof Figures;
const figure = (
  title: string,
  name: Ranged,
  show: Measure["show"],
  is: "more" | "less",
): Measure => ({
  title,
  of: (all) => all[name],
  show,
  better: { is, range: name },
});

export const MEASURES = {
  turns: { title: "Turns", of: (all) => all.turns, show: rounded },
  done: figure("Completed", "completionRate", percent, "more"),
  unaided: figure("With no person", "unaidedRate", percent, "more"),
  rated: {
    title: "Rated up",
    of: ({ ratings: { up, down } }) => (up + down > 0 ? up / (up + down) : null),
    show: percent,
    better: { is: "more", range: "ratedUpRate" },
  },
  fellBack: figure("Fell back", "fallbackRate", percent, "less"),
  failures: { title: "Model failures", of: (all) => all.modelFailures, show: rounded },
  tools: figure("Tool success", "toolSuccessRate", percent, "more"),
  rounds: figure("Rounds a turn", "roundsPerTurn", (amount) => amount.toFixed(1), "less"),
  allTokens: { title: "Tokens", of: tokensOf, show: rounded },
  tokens: {
    title: "Tokens a turn",
    of: (all) => perTurn(tokensOf(all), all),
    show: rounded,
    better: { is: "less", range: "tokensPerTurn" },
  },
  allCost: { title: "Cost", of: (all) => all.costUsd, show: dollars, isCost: true },
  cost: {
    title: "Cost a turn",
    of: (all) => perTurn(all.costUsd, all),
    show: dollars,
    better: { is: "less", range: "costPerTurn" },
    isCost: true,
  },
  p50: figure("Time, p50", "p50Ms", duration, "less"),
  p95: figure("Time, p95", "p95Ms", duration, "less"),
} satisfies Record<string, Measure>;

export function shown({ of, show, isCost }: Measure, figures: Figures): string {
  const amount = of(figures);
  if (amount === null) return "–";
  if (!isCost || figures.unpricedCalls === 0) return show(amount);
  return amount > 0 ? `over ${show(amount)}` : "no price";
}

export const reasonsOf = ({ reasons }: Figures): string =>
  Object.entries(reasons)
    .sort(([, one], [, other]) => other - one)
    .map(([code, turns]) => `${code} ${count(turns)}`)
    .join(", ") || "–";
