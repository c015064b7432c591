import { z } from "zod";
import { LIMITS } from "../util/limits.ts";
import type { Reason } from "./events.ts";

export const budgetSchema = z.strictObject({
  modelCalls: z.int().nonnegative().optional(),
  toolCalls: z.int().nonnegative().optional(),
  tokens: z.int().positive().optional(),
  costUsd: z.number().positive().optional(),
  seconds: z
    .number()
    .positive()
    .optional()
    .describe("How long it may work. Waiting for a person does not count."),
});
export const onLimitSchema = z.enum(["stop", "ask"]);

export type Left = z.infer<typeof budgetSchema>;
const MEASURES = budgetSchema.keyof().options;

export interface Bounds {
  limits: Left;
  /** What to do at a limit. Where this is not set, the nearest run above that sets it decides. */
  onLimit?: z.infer<typeof onLimitSchema>;
}

export interface Usage {
  modelCalls: number;
  toolCalls: number;
  inputTokens: number;
  /** The part of `inputTokens` that was read from a provider's cache. */
  cachedTokens: number;
  outputTokens: number;
  costUsd: number;
}

/** What a call needs from the budget: a fixed part, and as much output as the budget allows. */
export interface Need {
  usage: Partial<Usage>;
  output?: { maxTokens: number; usdPerToken: number };
}

/** What one run and all its descendants have spent and reserved. */
export interface Account {
  spent: Usage;
  reserved: Usage;
  /** Working time counts while any call is in flight. Calls that overlap count only once. */
  workMs: number;
  calls: number;
  workingSince: number;
  /** How often staff answered `continue` at each limit, keyed by the limit's code. */
  continued: Record<string, number>;
}

export interface Budget {
  account: Account;
  limits: Left;
}

export const noUsage = (): Usage => ({
  modelCalls: 0,
  toolCalls: 0,
  inputTokens: 0,
  cachedTokens: 0,
  outputTokens: 0,
  costUsd: 0,
});

export const openAccount = (): Account => ({
  spent: noUsage(),
  reserved: noUsage(),
  workMs: 0,
  calls: 0,
  workingSince: 0,
  continued: {},
});

export function addUsage(total: Usage, part: Partial<Usage>, sign = 1): void {
  for (const [key, amount] of Object.entries(part)) total[key as keyof Usage] += sign * amount;
}

export function reserve(account: Account, share: Partial<Usage>, at: number): void {
  if (account.calls++ === 0) account.workingSince = at;
  addUsage(account.reserved, share);
}

export function release(account: Account, share: Partial<Usage>, at: number): void {
  addUsage(account.reserved, share, -1);
  if (--account.calls > 0) return;
  account.reserved = noUsage();
  account.workMs += Math.max(0, at - account.workingSince);
}

export const allowances = (account: Account, code: string): number =>
  1 + (account.continued[code] ?? 0);

const measure = (usage: Partial<Usage>, seconds = 0): Required<Left> => ({
  modelCalls: usage.modelCalls ?? 0,
  toolCalls: usage.toolCalls ?? 0,
  tokens: (usage.inputTokens ?? 0) + (usage.outputTokens ?? 0),
  costUsd: usage.costUsd ?? 0,
  seconds,
});

/** Returns the least that any of the budgets has left of each measure, ignoring reservations. */
export function leftOf(budgets: Budget[], now: number): Left {
  const left: Left = {};
  for (const { account, limits } of budgets) {
    const workMs = account.workMs + (account.calls > 0 ? now - account.workingSince : 0);
    const spent = measure(account.spent, workMs / 1000);
    for (const name of MEASURES) {
      const limit = limits[name];
      if (limit === undefined) continue;
      const rest = limit * allowances(account, name) - spent[name];
      left[name] = Math.min(rest, left[name] ?? rest);
    }
  }
  return left;
}

export const exhausted = (name: keyof Left, { limits }: Budget): Reason => ({
  code: name,
  message: `The limit of ${limits[name]} ${name} is reached.`,
});

export type Admission<B> =
  | { share: Partial<Usage> }
  /** The call must wait, since it fits only if calls in flight spend less than they reserved. */
  | { wait: true }
  | { over: B; reason: Reason };

/** Decides whether a call fits every budget over it and, if it does, what it must reserve. */
export function admit<B extends Budget>(budgets: B[], need: Need, now: number): Admission<B> {
  const most = need.output?.maxTokens ?? 0;
  const least = shareOf(need, Math.min(most, LIMITS.leastOutputTokens));
  for (const budget of budgets) {
    const name = shortfall(leftOf([budget], now), least, {});
    if (name) return { over: budget, reason: exhausted(name, budget) };
  }

  const { tokens = Infinity, costUsd = Infinity } = leftOf(budgets, now);
  const fixed = measure(need.usage);
  const price = need.output?.usdPerToken;
  const affordable = price ? Math.floor((costUsd - fixed.costUsd) / price) : Infinity;
  const share = shareOf(need, Math.min(most, tokens - fixed.tokens, affordable));
  const crowded = budgets.some(
    (budget) =>
      budget.account.calls > 0 && shortfall(leftOf([budget], now), share, budget.account.reserved),
  );
  return crowded ? { wait: true } : { share };
}

function shareOf({ usage, output }: Need, outputTokens: number): Partial<Usage> {
  if (!output) return usage;
  const costUsd = (usage.costUsd ?? 0) + outputTokens * output.usdPerToken;
  return { ...usage, outputTokens, ...(costUsd > 0 && { costUsd }) };
}

function shortfall(
  left: Left,
  share: Partial<Usage>,
  held: Partial<Usage>,
): keyof Left | undefined {
  if ((left.seconds ?? 1) <= 0) return "seconds";
  const wanted = measure(share);
  const taken = measure(held);
  return MEASURES.find(
    (name) => wanted[name] > 0 && wanted[name] + taken[name] > (left[name] ?? Infinity),
  );
}
