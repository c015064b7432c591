// The measures of a budget that holds for a day, across tasks.

import type { Usage } from "./budget.ts";

export const DAILY_MEASURES = ["modelCalls", "tokens", "costUsd"] as const;

export type Amount = Record<(typeof DAILY_MEASURES)[number], number>;

export const amountFrom = (each: (measure: keyof Amount) => number): Amount => ({
  modelCalls: each("modelCalls"),
  tokens: each("tokens"),
  costUsd: each("costUsd"),
});

export const NO_AMOUNT = amountFrom(() => 0);

export const amountOf = (usage: Partial<Usage>): Amount => ({
  modelCalls: usage.modelCalls ?? 0,
  tokens: (usage.inputTokens ?? 0) + (usage.outputTokens ?? 0),
  costUsd: usage.costUsd ?? 0,
});

export const plus = (total: Amount, part: Amount, times = 1): Amount =>
  amountFrom((measure) => total[measure] + times * part[measure]);

/** Sums of dollars have rounding errors, so a difference smaller than this is ignored. */
const ROUNDING = 1e-9;

/** The first measure in which an amount is over a bound, if it is over in any. */
export const excessOf = (amount: Amount, bound: Partial<Amount>): keyof Amount | undefined =>
  DAILY_MEASURES.find((measure) => amount[measure] > (bound[measure] ?? Infinity) + ROUNDING);

/** A task's request to hold part of a budget. It states totals, so it is safe to repeat. */
export interface Claim {
  /** Identifies the holder: one task, on one day, from one point in its journal. */
  holder: string;
  day: number;
  /** What the holder has spent or has in flight, and what its next call may cost. */
  used: Amount;
  next: Amount;
}

export type Allowance =
  | { granted: Amount }
  /** There may be room once other tasks have given back what they hold. */
  | { mustWait: true }
  | { spent: keyof Amount };
