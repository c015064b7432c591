import type { Figures } from "../api/shapes.ts";
import { count, dollars, duration } from "../format.ts";

export interface Measure {
  title: string;
  /** Null where there is nothing to measure. */
  of(figures: Figures): number | null;
  show(amount: number): string;
  /** Absent where more is neither good nor bad. */
  better?: "more" | "less";
}

const percent = (share: number): string => `${Math.round(share * 1000) / 10}%`;
const rounded = (amount: number): string => count(Math.round(amount));
const perTurn = (amount: number, { turns }: Figures): number | null =>
  turns > 0 ? amount / turns : null;

export const MEASURES = {
  turns: { title: "Turns", of: (all) => all.turns, show: rounded },
  done: { title: "Completed", of: (all) => all.completionRate, show: percent, better: "more" },
  unaided: { title: "With no person", of: (all) => all.unaidedRate, show: percent, better: "more" },
  tools: { title: "Tool success", of: (all) => all.toolSuccessRate, show: percent, better: "more" },
  rounds: {
    title: "Rounds a turn",
    of: (all) => all.roundsPerTurn,
    show: (amount) => amount.toFixed(1),
    better: "less",
  },
  tokens: {
    title: "Tokens a turn",
    of: (all) => perTurn(all.inputTokens + all.outputTokens, all),
    show: rounded,
    better: "less",
  },
  cost: {
    title: "Cost a turn",
    of: (all) => perTurn(all.costUsd, all),
    show: dollars,
    better: "less",
  },
  p50: { title: "Time, p50", of: (all) => all.p50Ms, show: duration, better: "less" },
  p95: { title: "Time, p95", of: (all) => all.p95Ms, show: duration, better: "less" },
} satisfies Record<string, Measure>;

export function shown({ of, show }: Measure, figures: Figures): string {
  const amount = of(figures);
  return amount === null ? "–" : show(amount);
}

export const reasonsOf = ({ reasons }: Figures): string =>
  Object.entries(reasons)
    .sort(([, one], [, other]) => other - one)
    .map(([code, turns]) => `${code} ${count(turns)}`)
    .join(", ") || "–";
