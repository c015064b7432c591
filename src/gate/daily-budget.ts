import type { Config } from "../config/schema.ts";
import {
  type Allowance,
  type Amount,
  amountFrom,
  type Claim,
  excessOf,
  NO_AMOUNT,
  plus,
} from "../run/daily.ts";
import { canonical } from "../util/json.ts";
import { LIMITS } from "../util/limits.ts";
import type { Clock, Storage } from "../util/platform.ts";
import { digest } from "../util/text.ts";
import { dayOf } from "../util/time.ts";

interface BudgetHost {
  /** `tenant`, `visitors`, or `user` and the hash of a user's id. */
  id: string;
  storage: Storage;
  clock: Clock;
  current(): Promise<{ config: Config }>;
}

/** A grant covers this many further calls, so that most calls need not ask. */
const SPARE_CALLS = 7;
/** Nobody is granted more than this share of what is left beyond their need. */
const SPARE_SHARE = 0.02;
/** What has been held for longer than this may be a crashed task's, so nobody waits for it. */
const AWAITED_MS = 2 * 60_000;

/** The events of a turn that is refused take about this much, however short its message. */
const LEAST_MESSAGE_BYTES = 2000;

const SUM = "total(modelCalls) AS modelCalls, total(tokens) AS tokens, total(costUsd) AS costUsd";

/**
 * What may be spent in one UTC day, across tasks. A task takes an amount before it calls a model, and
 * later gives back what it did not use. If it never does, as after a crash, all of it counts as spent.
 */
export class DailyBudget {
  readonly #host: BudgetHost;

  constructor(host: BudgetHost) {
    this.#host = host;
    const amount = "modelCalls, tokens, costUsd";
    host.storage.exec(`CREATE TABLE IF NOT EXISTS days (day INTEGER PRIMARY KEY, ${amount})`);
    host.storage.exec(
      `CREATE TABLE IF NOT EXISTS holds (holder TEXT PRIMARY KEY, day, at, ${amount}) WITHOUT ROWID`,
    );
    host.storage.exec("CREATE TABLE IF NOT EXISTS refusal (id INTEGER PRIMARY KEY, day, limits)");
    if (host.id === "visitors") {
      host.storage.exec(
        "CREATE TABLE IF NOT EXISTS unpaid (task TEXT PRIMARY KEY, day, bytes, isNew) WITHOUT ROWID",
      );
    }
  }

  /** Whether a call has been refused today, under the limits that still hold. */
  async isSpent(): Promise<boolean> {
    const { storage, clock, current } = this.#host;
    const limits = canonical(this.#limitsIn((await current()).config));
    const query = "SELECT 1 FROM refusal WHERE day = ? AND limits = ?";
    return storage.exec(query, dayOf(clock.now()), limits).length > 0;
  }

  /**
   * Says whether a message may be stored though the budget is spent. Such messages cost their sender
   * nothing, so only a few tasks may begin, and each task may take only a little.
   */
  async admitUnpaid(taskId: string, bytes: number, isNew: boolean): Promise<boolean> {
    const { storage, clock } = this.#host;
    const day = dayOf(clock.now());
    storage.exec("DELETE FROM unpaid WHERE day < ?", day);
    const [own] = storage.exec<{ bytes: number }>(
      "SELECT bytes FROM unpaid WHERE task = ?",
      digest(taskId),
    );
    const [begun] = storage.exec<{ count: number }>(
      "SELECT count(*) AS count FROM unpaid WHERE isNew",
    );
    const total = (own?.bytes ?? 0) + Math.max(bytes, LEAST_MESSAGE_BYTES);
    const isFull = isNew && !own && (begun?.count ?? 0) >= LIMITS.unpaidTasks;
    if (isFull || total > LIMITS.unpaidTaskBytes) return false;
    const row = [digest(taskId), day, total, Number(isNew)];
    storage.exec(
      "INSERT INTO unpaid VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET bytes = excluded.bytes",
      ...row,
    );
    return true;
  }

  async take({ holder, day, used, next }: Claim): Promise<Allowance> {
    const { storage, clock } = this.#host;
    const limits = this.#limitsIn((await this.#host.current()).config);
    const others = plus(this.#taken(day), this.#heldBy(holder), -1);
    const least = plus(used, next);
    const total = plus(others, least);
    const spent = excessOf(total, limits);
    if (spent) {
      const query = `SELECT ${SUM} FROM holds WHERE day = ? AND at > ? AND holder != ?`;
      const [held = NO_AMOUNT] = storage.exec<Amount>(query, day, clock.now() - AWAITED_MS, holder);
      if (!excessOf(plus(total, held, -1), limits)) return { mustWait: true };
      storage.exec("INSERT OR REPLACE INTO refusal VALUES (1, ?, ?)", day, canonical(limits));
      return { spent };
    }

    const spare = amountFrom((measure) => {
      const left = (limits[measure] ?? Infinity) - total[measure];
      return Math.max(0, Math.min(SPARE_CALLS * next[measure], left * SPARE_SHARE));
    });
    const granted = plus(least, spare);
    storage.transaction(() => {
      this.#setTaken(day, plus(others, granted));
      const row = [holder, day, clock.now(), ...Object.values(granted)];
      storage.exec("INSERT OR REPLACE INTO holds VALUES (?, ?, ?, ?, ?, ?)", ...row);
    });
    return { granted };
  }

  /** Ends a hold, of which only `used` stays spent. A repeat changes nothing. */
  async settle({ holder, day, used }: Omit<Claim, "next">): Promise<void> {
    const { exec, transaction } = this.#host.storage;
    const held = this.#heldBy(holder);
    if (held === NO_AMOUNT) return;
    transaction(() => {
      this.#setTaken(day, plus(plus(this.#taken(day), held, -1), used));
      exec("DELETE FROM holds WHERE holder = ?", holder);
    });
  }

  #limitsIn({ daily, userDaily, visitors }: Config): Partial<Amount> {
    const { id } = this.#host;
    if (id.startsWith("user")) return userDaily ?? {};
    return (id === "visitors" ? visitors?.daily : daily) ?? {};
  }

  #taken(day: number): Amount {
    return this.#amountWhere("days WHERE day = ?", day);
  }

  #heldBy(holder: string): Amount {
    return this.#amountWhere("holds WHERE holder = ?", holder);
  }

  #amountWhere(source: string, key: string | number): Amount {
    const query = `SELECT modelCalls, tokens, costUsd FROM ${source}`;
    return this.#host.storage.exec<Amount>(query, key)[0] ?? NO_AMOUNT;
  }

  #setTaken(day: number, amount: Amount): void {
    const { exec } = this.#host.storage;
    if (this.#taken(day) === NO_AMOUNT) {
      for (const table of ["days", "holds"]) exec(`DELETE FROM ${table} WHERE day < ?`, day - 1);
    }
    exec("INSERT OR REPLACE INTO days VALUES (?, ?, ?, ?)", day, ...Object.values(amount));
  }
}
