// What is counted of conversations. It is stored as numbers by name, which can be added and taken away.

import { z } from "zod";
import type { Summary } from "../../api/task.ts";
import { OUTCOMES } from "../../api/task.ts";

/** A wait for staff is counted under the first of these that it does not pass. */
const WAIT_SECONDS = [60, 300, 900, 3600, 4 * 3600, 86_400];

export const outcomeFiguresSchema = z.object({
  conversations: z.int(),
  outcomes: z.record(z.enum(OUTCOMES), z.int()),
  reviewed: z
    .object({ resolved: z.int(), unresolved: z.int() })
    .describe("How many of those two outcomes a model's review gave or agreed with."),
  ratings: z.object({ up: z.int(), down: z.int() }),
  costUsd: z.number().describe("What their turns cost. Reviews are left out."),
  staffWait: z.object({
    conversations: z.int().describe("Those that have been in the Inbox, and have left it."),
    totalSeconds: z.number(),
    within: z.array(z.object({ seconds: z.int(), conversations: z.int() })),
  }),
});
export type OutcomeFigures = z.infer<typeof outcomeFiguresSchema>;

export type Sums = Record<string, number>;

/** Costs are whole millionths of a cent, so that taking one back leaves no remainder. */
const PER_USD = 1e8;

export function sumsOf({
  outcome = "open",
  review,
  ratings,
  usage,
  staffWaitSeconds,
}: Summary): Sums {
  const isReviewed = review && outcome === (review.resolved ? "resolved" : "unresolved");
  const bound = WAIT_SECONDS.find((seconds) => (staffWaitSeconds ?? Infinity) <= seconds);
  return {
    [outcome]: 1,
    ...ratings,
    cost: Math.round(usage.costUsd * PER_USD),
    ...(isReviewed && { [`reviewed ${outcome}`]: 1 }),
    ...(staffWaitSeconds !== undefined && { waits: 1, waitSeconds: staffWaitSeconds }),
    ...(bound && { [`within ${bound}`]: 1 }),
  };
}

export function addSums(sums: Sums, more: Sums, sign = 1): Sums {
  for (const name in more) {
    const sum = (sums[name] ?? 0) + sign * (more[name] ?? 0);
    if (sum === 0) delete sums[name];
    else sums[name] = sum;
  }
  return sums;
}

export function outcomeFiguresOf(sums: Sums): OutcomeFigures {
  const of = (name: string): number => sums[name] ?? 0;
  const totalOf = (names: readonly string[]): number =>
    names.reduce((sum, name) => sum + of(name), 0);
  return {
    conversations: totalOf(OUTCOMES),
    outcomes: Object.fromEntries(
      OUTCOMES.map((name) => [name, of(name)]),
    ) as OutcomeFigures["outcomes"],
    reviewed: { resolved: of("reviewed resolved"), unresolved: of("reviewed unresolved") },
    ratings: { up: of("up"), down: of("down") },
    costUsd: of("cost") / PER_USD,
    staffWait: {
      conversations: of("waits"),
      totalSeconds: of("waitSeconds"),
      within: WAIT_SECONDS.map((seconds, at) => ({
        seconds,
        conversations: totalOf(WAIT_SECONDS.slice(0, at + 1).map((each) => `within ${each}`)),
      })),
    },
  };
}

export const OUTCOME_GROUPINGS = ["topic", "agent", "channel", "configVersion"] as const;

export const outcomesSchema = z.object({
  from: z.iso.datetime(),
  to: z.iso.datetime(),
  by: z.enum(OUTCOME_GROUPINGS),
  interval: z.enum(["hour", "day"]),
  total: outcomeFiguresSchema.extend({
    series: z.array(outcomeFiguresSchema.extend({ at: z.iso.datetime() })),
  }),
  groups: z.array(outcomeFiguresSchema.extend({ name: z.string() })),
});
export type OutcomesAnswer = z.infer<typeof outcomesSchema>;
