// Makes a backtest's report from its pages. It runs in the client, so that no request has to visit every task.

import Big from "big.js";
import { DAY_MS } from "../../util/time.ts";
import type { BacktestPage, Retested } from "./page.ts";

/** From the mildest to the strictest. */
export const FATES = ["sent", "asked", "refused"] as const;
export type Fate = (typeof FATES)[number];

export const stricter = (a: Fate, b: Fate): Fate => (FATES.indexOf(a) >= FATES.indexOf(b) ? a : b);

// The console loads this file, and must not load the schemas with it.
export type { BacktestPage, Retested };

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
