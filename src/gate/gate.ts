import type { Config } from "../config/schema.ts";
import type { Rate } from "../harness/config.ts";
import { TASK_GATE } from "../task/driver/permit.ts";
import type { GatePort } from "../task/host.ts";
import { LIMITS } from "../util/limits.ts";
import type { Clock, Storage } from "../util/platform.ts";

/** What a config says of a gate, by the gate's name. */
export function rateOf(gate: string, config: Config): Rate {
  if (gate === TASK_GATE) return { concurrency: config.runningTasks };
  const [section, name = ""] = gate.split(".");
  return (section === "models" ? config.models : config.catalog)[name]?.rate ?? {};
}

/** A token bucket that holds a minute's allowance. */
export class Bucket {
  /**
   * `owed` is how many tokens were taken and not yet replaced at the time `at`. Counting the debt,
   * and not the tokens left, lets the rate change freely.
   */
  owed = 0;
  at = 0;

  /** Takes a token and returns 0, or returns how long until there is one. */
  take(perMinute: number, now: number): number {
    const perMs = perMinute / 60_000;
    this.owed = Math.max(0, this.owed - (now - this.at) * perMs);
    this.at = now;
    const short = this.owed + 1 - Math.max(perMinute, 1);
    if (short > 0) return Math.ceil(short / perMs);
    this.owed++;
    return 0;
  }
}

interface Waiter {
  holdMs: number;
  askedAt: number;
  answer?: (granted: boolean) => void;
}

/** How often a gate with a line looks for a new config, expired leases and waiters to answer. */
const TICK_MS = 1000;

/** Limits one model or tool across all tasks, first come first served. */
export class Gate implements GatePort {
  readonly #storage: Storage;
  readonly #clock: Clock;
  readonly #rate: () => Promise<Rate>;
  /** When each lease expires. Leases are stored, so that a restart cannot exceed the limit. */
  readonly #leases: Map<string, number>;
  readonly #bucket = new Bucket();
  /** The line of waiters is not stored. After a restart, it forms again as tasks ask again. */
  readonly #line = new Map<string, Waiter>();
  #cancelTick = (): void => {};

  /** `rate` gives the limits in force now. */
  constructor(storage: Storage, clock: Clock, rate: () => Promise<Rate>) {
    this.#storage = storage;
    this.#clock = clock;
    this.#rate = rate;
    storage.exec(
      "CREATE TABLE IF NOT EXISTS leases (ticket TEXT PRIMARY KEY, until) WITHOUT ROWID",
    );
    storage.exec("CREATE TABLE IF NOT EXISTS bucket (id INTEGER PRIMARY KEY, owed, at)");
    const leases = storage.exec<{ ticket: string; until: number }>("SELECT * FROM leases");
    this.#leases = new Map(leases.map(({ ticket, until }) => [ticket, until]));
    Object.assign(this.#bucket, storage.exec("SELECT owed, at FROM bucket")[0]);
  }

  async acquire(ticket: string, holdMs: number): Promise<boolean> {
    if (this.#leases.has(ticket)) {
      this.#grant(ticket, holdMs);
      return true;
    }
    const { promise, resolve: answer } = Promise.withResolvers<boolean>();
    this.#line.get(ticket)?.answer?.(false);
    this.#line.set(ticket, { holdMs, askedAt: this.#clock.now(), answer });
    await this.#serve();
    return promise;
  }

  async release(ticket: string, isUnused = false): Promise<void> {
    if (isUnused && this.#leases.has(ticket) && this.#bucket.owed > 0) {
      this.#bucket.owed = Math.max(0, this.#bucket.owed - 1);
      this.#saveBucket();
    }
    this.#line.get(ticket)?.answer?.(false);
    this.#line.delete(ticket);
    this.#free(ticket);
    await this.#serve();
  }

  async #serve(): Promise<void> {
    if (this.#line.size === 0) return this.#cancelTick();
    // If the config cannot be read, nobody is let through, so that no limit is exceeded.
    const rate = await this.#rate().catch((): Rate => ({ concurrency: 0 }));
    const now = this.#clock.now();
    for (const [ticket, until] of this.#leases) if (until <= now) this.#free(ticket);
    for (const [ticket, waiter] of this.#line) {
      if (now - waiter.askedAt >= 2 * LIMITS.gateWaitMs) this.#line.delete(ticket);
      if (now - waiter.askedAt >= LIMITS.gateWaitMs) waiter.answer?.(false);
    }
    const waitMs = this.#admit(rate, now);
    this.#cancelTick();
    if (this.#line.size === 0) return;
    this.#cancelTick = this.#clock.after(Math.min(waitMs, TICK_MS), () => void this.#serve());
  }

  /** Lets through as many as may go. Returns how long until the next might. */
  #admit({ concurrency = Infinity, perMinute }: Rate, now: number): number {
    for (const [ticket, waiter] of this.#line) {
      if (this.#leases.size >= concurrency) break;
      const waitMs = perMinute ? this.#bucket.take(perMinute, now) : 0;
      if (waitMs > 0) return waitMs;
      if (perMinute) this.#saveBucket();
      this.#line.delete(ticket);
      this.#grant(ticket, waiter.holdMs);
      waiter.answer?.(true);
    }
    return Infinity;
  }

  #saveBucket(): void {
    const { owed, at } = this.#bucket;
    this.#storage.exec("INSERT OR REPLACE INTO bucket VALUES (1, ?, ?)", owed, at);
  }

  #grant(ticket: string, holdMs: number): void {
    const until = this.#clock.now() + holdMs;
    this.#leases.set(ticket, until);
    this.#storage.exec("INSERT OR REPLACE INTO leases VALUES (?, ?)", ticket, until);
  }

  #free(ticket: string): void {
    if (this.#leases.delete(ticket))
      this.#storage.exec("DELETE FROM leases WHERE ticket = ?", ticket);
  }
}
