// Makes a backtest's report from its pages. It runs in the client, so that no request has to visit every task.

import Big from "big.js";
import { z } from "zod";
import { DAY_MS } from "../../util/time.ts";

/** From the mildest to the strictest. */
export const FATES = ["sent", "asked", "refused"] as const;
export type Fate = (typeof FATES)[number];

export const stricter = (a: Fate, b: Fate): Fate => (FATES.indexOf(a) >= FATES.indexOf(b) ? a : b);

const quotaSchema = z.object({
  name: z.string(),
  key: z.string(),
  amount: z.number(),
  max: z.number(),
  days: z.number().optional(),
  over: z.enum(["refuse", "ask"]),
});

const retestedSchema = z.object({
  task: z.string(),
  seq: z.int(),
  at: z.int(),
  tool: z.string().optional().describe("A message has none."),
  was: z.enum(FATES),
  now: z.enum(FATES).describe("Before any cap is counted."),
  reason: z.string(),
  amount: z.number().optional().describe("What sum gives for it."),
  approvedBy: z.enum(["staff", "user"]).optional(),
  quotas: z.array(quotaSchema).optional(),
  hasFailed: z.boolean().optional().describe("It was sent, and did not happen."),
});
/** A write or a message that would go otherwise, or that counts against a cap. */
export type Retested = z.infer<typeof retestedSchema>;

export const backtestPageSchema = z.object({
  tasks: z.int(),
  calls: z.int(),
  found: z.array(retestedSchema),
  cursor: z.string().nullable(),
});
export type BacktestPage = z.infer<typeof backtestPageSchema>;

export type BacktestChange = Omit<Retested, "at" | "quotas" | "hasFailed">;

export interface BacktestReport {
  tasks: number;
  calls: number;
  changes: BacktestChange[];
  /** The sum of `amount` for each kind of change, such as `sent>refused`. */
  sums: Record<string, number>;
}

export async function runBacktest(
  fetchPage: (cursor: string | undefined) => Promise<BacktestPage>,
  onProgress: (tasks: number) => void,
): Promise<BacktestReport> {
  const report: BacktestReport = { tasks: 0, calls: 0, changes: [], sums: {} };
  const found: Retested[] = [];
  for (let cursor: string | null | undefined; cursor !== null; ) {
    const page = await fetchPage(cursor);
    report.tasks += page.tasks;
    report.calls += page.calls;
    for (const each of page.found) found.push(each);
    cursor = page.cursor;
    onProgress(report.tasks);
  }

  const totals = new Totals();
  for (const each of found.sort((a, b) => a.at - b.at || a.seq - b.seq)) {
    const { at, quotas, hasFailed, ...change } = totals.apply(each);
    if (change.now === change.was) continue;
    report.changes.push(change);
    const kind = `${change.was}>${change.now}`;
    if (change.amount !== undefined)
      report.sums[kind] = new Big(report.sums[kind] ?? 0).plus(change.amount).toNumber();
  }
  return report;
}

type Total = { used: Big; taken: { at: number; amount: number }[]; first: number };

/** What calls have taken of each cap. They must be given in the order of time. */
class Totals {
  readonly #byKey = new Map<string, Total>();

  /** Gives a call as its caps leave it, and counts it if it would be sent. */
  apply(call: Retested): Retested {
    const { at, quotas = [], approvedBy, hasFailed } = call;
    let { now, reason } = call;
    for (const { name, key, amount, max, days, over } of quotas) {
      const { used } = this.#since(key, at - (days ?? Infinity) * DAY_MS);
      const fate = over === "ask" ? "asked" : "refused";
      if (used.plus(amount).lte(max) || stricter(now, fate) === now) continue;
      now = fate;
      reason = `It passes the cap "${name}": ${used} of ${max} is used, and it adds ${amount}.`;
    }
    // Nobody can know whether a new ask would have been approved, so only a real approval counts.
    const isSent = now === "sent" || (now === "asked" && approvedBy);
    for (const { key, amount } of isSent && !hasFailed ? quotas : []) {
      const total = this.#since(key, -Infinity);
      total.used = total.used.plus(amount);
      total.taken.push({ at, amount });
    }
    return { ...call, now, reason };
  }

  #since(key: string, since: number): Total {
    const total = this.#byKey.get(key) ?? { used: new Big(0), taken: [], first: 0 };
    this.#byKey.set(key, total);
    for (
      let old = total.taken[total.first];
      old && old.at <= since;
      old = total.taken[++total.first]
    )
      total.used = total.used.minus(old.amount);
    return total;
  }
}
