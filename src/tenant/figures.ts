// Turns the counts of some turns into the figures that the API gives, and says how sure each one is.

import { z } from "zod";
import { type Counts, TIME_STEP } from "../task/views/tally.ts";

const share = z.number().nullable();
export const figuresSchema = z.object({
  turns: z.int(),
  completionRate: share.describe("Of turns: those that were done."),
  unaidedRate: share.describe("Of turns: those that were done with no ask for staff."),
  roundsPerTurn: share,
  modelCalls: z.int(),
  modelFailures: z.int().describe("Attempts at a model that failed."),
  fallbacks: z.int().describe("Calls that a model gave up to its fallback."),
  fallbackRate: share.describe("Of turns: those that had a fallback."),
  toolCalls: z.int().describe("Each call once, whether or not it was allowed to run."),
  toolSuccessRate: share,
  inputTokens: z.int(),
  cachedTokens: z.int(),
  outputTokens: z.int(),
  costUsd: z.number(),
  unpricedCalls: z.int().describe("Calls that costUsd leaves out, as their model has no price."),
  p50Ms: share,
  p95Ms: share,
  ratings: z.object({ up: z.int(), down: z.int() }).describe("Of the messages of that time."),
  reasons: z.record(z.string(), z.int()).describe("Why turns were not done."),
});
export type Figures = z.infer<typeof figuresSchema>;

const range = z.tuple([z.number(), z.number()]).nullable();
export const rangesSchema = z
  .object({
    completionRate: range,
    unaidedRate: range,
    fallbackRate: range,
    toolSuccessRate: range,
    ratedUpRate: range,
    roundsPerTurn: range,
    tokensPerTurn: range,
    costPerTurn: range,
    p50Ms: range,
    p95Ms: range,
  })
  .meta({
    id: "Ranges",
    description: "The 95% confidence interval of each, or null where there are too few turns.",
  });
export type Ranges = z.infer<typeof rangesSchema>;
type Range = z.infer<typeof range>;

export function figuresOf(counts: Counts): Figures {
  const { turns, calls, modelCalls, inputTokens, outputTokens, costUsd, reasons } = counts;
  const ratio = (part: number, whole: number): number | null => (whole > 0 ? part / whole : null);
  return {
    turns,
    completionRate: ratio(counts.done, turns),
    unaidedRate: ratio(counts.alone, turns),
    roundsPerTurn: ratio(counts.rounds, turns),
    modelCalls,
    modelFailures: counts.modelFailures,
    fallbacks: counts.fallbacks,
    fallbackRate: ratio(counts.fellBack, turns),
    toolCalls: calls,
    toolSuccessRate: ratio(counts.callsOk, calls),
    inputTokens,
    cachedTokens: counts.cachedTokens,
    outputTokens,
    costUsd,
    unpricedCalls: counts.unpricedCalls,
    p50Ms: percentile(counts.times, 0.5),
    p95Ms: percentile(counts.times, 0.95),
    ratings: counts.ratings,
    reasons,
  };
}

function percentile(times: Counts["times"], rank: number): number | null {
  let left = rank * Object.values(times).reduce((sum, count) => sum + count, 0);
  // Keys that are whole numbers come in rising order.
  for (const [step, count] of Object.entries(times)) {
    left -= count;
    if (left <= 0) return Math.round(TIME_STEP ** Number(step) - 1);
  }
  return null;
}

export function rangesOf(counts: Counts): Ranges {
  const { turns, squares, times, ratings } = counts;
  // Turns that an earlier release counted have no squares, so their spread is unknown.
  const mean = (sum: number, squared: number): Range =>
    squares.turns === turns ? rangeOfMean(sum, squared, turns) : null;
  return {
    completionRate: rangeOfShare(counts.done, turns),
    unaidedRate: rangeOfShare(counts.alone, turns),
    fallbackRate: rangeOfShare(counts.fellBack, turns),
    toolSuccessRate: rangeOfShare(counts.callsOk, counts.calls),
    ratedUpRate: rangeOfShare(ratings.up, ratings.up + ratings.down),
    roundsPerTurn: mean(counts.rounds, squares.rounds),
    tokensPerTurn: mean(counts.inputTokens + counts.outputTokens, squares.tokens),
    costPerTurn: counts.unpricedCalls > 0 ? null : mean(counts.costUsd, squares.costUsd),
    p50Ms: rangeOfPercentile(times, 0.5),
    p95Ms: rangeOfPercentile(times, 0.95),
  };
}

/** A normal variable stays within this many standard deviations 95 times in 100. */
const Z = 1.96;
/** The mean of fewer turns than this is too far from normal for such a range to hold. */
const FEWEST_FOR_MEAN = 30;

/** Wilson's interval, which holds for few turns, and for shares of none or all. */
function rangeOfShare(part: number, whole: number): Range {
  if (whole === 0) return null;
  const centre = (part + Z ** 2 / 2) / (whole + Z ** 2);
  const half = (Z * Math.sqrt((part * (whole - part)) / whole + Z ** 2 / 4)) / (whole + Z ** 2);
  return [Math.max(0, centre - half), Math.min(1, centre + half)];
}

function rangeOfMean(sum: number, squared: number, count: number): Range {
  if (count < FEWEST_FOR_MEAN) return null;
  const variance = Math.max(0, squared - sum ** 2 / count) / (count - 1);
  const half = Z * Math.sqrt(variance / count);
  return [Math.max(0, sum / count - half), sum / count + half];
}

/**
 * The confidence interval of a percentile: the times at the lowest and highest rank that it could
 * have by chance, widened by one step of the scale.
 */
function rangeOfPercentile(times: Counts["times"], rank: number): Range {
  const count = Object.values(times).reduce((sum, each) => sum + each, 0);
  const half = Z * Math.sqrt((rank * (1 - rank)) / count);
  if (count < FEWEST_FOR_MEAN || rank + half > 1) return null;
  const [low, high] = [percentile(times, rank - half), percentile(times, rank + half)];
  const blur = Math.sqrt(TIME_STEP);
  return low === null || high === null ? null : [low / blur, high * blur];
}
