import assert from "node:assert/strict";
import { DatabaseSync, type StatementSync } from "node:sqlite";
import type { Clock, SqlValue, Storage } from "../util/platform.ts";
import type { FakeClock } from "./clock.ts";

export type MakeInstance<Instance> = (
  storage: Storage,
  clock: Clock,
  isAlive: () => boolean,
) => Instance;

/** A life lasts from an instance's first use to its crash, which must silence what it left behind. */
interface Life {
  isAlive: boolean;
  isInAlarm: boolean;
  /** Each of these functions cancels one of the instance's timers. */
  timers: Set<() => void>;
}

/**
 * A Durable Object in memory: real SQLite, one alarm that commits with it, and instances that can
 * crash. `make` builds an instance from its storage, its clock and a test of whether it still lives.
 */
export class FakeObject<Instance extends object & { alarm?(): Promise<void> }> {
  db = new DatabaseSync(":memory:");
  alarmAt: number | undefined;
  /** No caller sees what an alarm throws, so it is kept here, unless a crash caused it. */
  errors: unknown[] = [];
  /** This hook runs before and after each write becomes durable. It may call `crash`. */
  onWrite: (when: "before" | "after") => void = () => {};
  readonly #clock: FakeClock;
  readonly #make: MakeInstance<Instance>;
  #current: { life: Life; instance: Instance } | undefined;
  #cancelAlarm = () => {};

  constructor(clock: FakeClock, make: MakeInstance<Instance>) {
    this.#clock = clock;
    this.#make = make;
  }

  get instance(): Instance {
    return this.#load().instance;
  }

  /** This is true while an alarm is set, or running. */
  get willWake(): boolean {
    return this.alarmAt !== undefined || Boolean(this.#current?.life.isInAlarm);
  }

  get rowsWritten(): number {
    return Number(this.db.prepare("SELECT total_changes() AS rows").get()?.rows);
  }

  get bytes(): number {
    const pragma = (name: string): number =>
      Number(this.db.prepare(`PRAGMA ${name}`).get()?.[name]);
    return pragma("page_count") * pragma("page_size");
  }

  /** Drops the instance. An alarm that it was running is delivered again, as on Cloudflare. */
  crash(): void {
    const life = this.#current?.life;
    if (!life) return;
    this.#current = undefined;
    life.isAlive = false;
    for (const cancel of life.timers) cancel();
    this.setAlarm(life.isInAlarm ? this.#clock.time : this.alarmAt);
  }

  setAlarm(at: number | undefined): void {
    this.alarmAt = at;
    this.#cancelAlarm();
    if (at !== undefined) this.#cancelAlarm = this.#clock.after(at - this.#clock.time, this.ring);
  }

  /** Delivers the alarm now, unless one is running. */
  ring = async (): Promise<void> => {
    const { life, instance } = this.#load();
    if (life.isInAlarm) return;
    this.setAlarm(undefined);
    life.isInAlarm = true;
    try {
      assert.ok(instance.alarm, "an alarm rang in an object that has no handler for it");
      await instance.alarm();
    } catch (thrown) {
      if (life.isAlive) this.errors.push(thrown);
    }
    life.isInAlarm = false;
    if (life.isAlive) this.setAlarm(this.alarmAt);
  };

  #load(): { life: Life; instance: Instance } {
    if (this.#current) return this.#current;
    const life: Life = { isAlive: true, isInAlarm: false, timers: new Set() };
    const clock: Clock = {
      now: this.#clock.now,
      after: (delayMs, action) => {
        if (!life.isAlive) return () => {};
        const cancel = this.#clock.after(delayMs, action);
        life.timers.add(cancel);
        return () => {
          life.timers.delete(cancel);
          cancel();
        };
      },
    };
    this.#current = { life, instance: this.#make(this.#storage(life), clock, () => life.isAlive) };
    return this.#current;
  }

  #storage(life: Life): Storage {
    const statements = new Map<string, StatementSync>();
    // An alarm that is set in a transaction waits here, because a rollback must discard it.
    const pendingAlarms: (number | undefined)[] = [];
    const requireLife = (): void => {
      if (!life.isAlive) throw new Error("The object was reset.");
    };
    const durably = <Result>(write: () => Result): Result => {
      if (this.db.isTransaction) return write();
      this.onWrite("before");
      requireLife();
      const result = write();
      this.onWrite("after");
      requireLife();
      return result;
    };
    const run = <Row>(query: string, values: SqlValue[]): Row[] => {
      const statement = statements.get(query) ?? this.db.prepare(query);
      statements.set(query, statement);
      const bound = values.map((each) =>
        each instanceof ArrayBuffer ? new Uint8Array(each) : each,
      );
      // Node 22 binds a numbered parameter, such as `?1`, only by that name.
      const rows: Record<string, unknown>[] = /\?\d/.test(query)
        ? statement.all(Object.fromEntries(bound.map((each, index) => [`?${index + 1}`, each])))
        : statement.all(...bound);
      // Cloudflare gives a blob as an ArrayBuffer, where Node gives a view of one.
      for (const row of rows) {
        for (const name in row) {
          const value = row[name];
          if (value instanceof Uint8Array) row[name] = value.buffer;
        }
      }
      return rows as Row[];
    };
    return {
      exec: (query, ...values) => {
        requireLife();
        return /^\s*SELECT/.test(query) ? run(query, values) : durably(() => run(query, values));
      },
      transaction: (action) =>
        durably(() => {
          pendingAlarms.length = 0;
          this.db.exec("BEGIN");
          let result: ReturnType<typeof action>;
          try {
            result = action();
          } catch (thrown) {
            this.db.exec("ROLLBACK");
            throw thrown;
          }
          this.db.exec("COMMIT");
          if (pendingAlarms.length > 0) this.setAlarm(pendingAlarms.at(-1));
          return result;
        }),
      setAlarm: (at) => {
        requireLife();
        if (this.db.isTransaction) pendingAlarms.push(at);
        else this.setAlarm(at);
      },
      sync: async () => requireLife(),
      wipe: async () => {
        requireLife();
        statements.clear();
        this.db = new DatabaseSync(":memory:");
        this.setAlarm(undefined);
      },
    };
  }
}
