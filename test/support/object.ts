import { DatabaseSync } from "node:sqlite";

/**
 * A Durable Object in memory: real SQLite, one alarm that commits with it, and instances that can
 * crash. `make` builds an instance from its storage, its clock and a test of whether it still lives.
 */
export class FakeObject {
  db = new DatabaseSync(":memory:");
  alarmAt;
  /** Errors that alarms threw, other than those of a crash. */
  errors = [];
  /** Called before and after each write becomes durable. It may call `crash`. */
  onWrite = (_when) => {};
  #clock;
  #make;
  #life;
  #cancelAlarm = () => {};

  constructor(clock, make) {
    this.#clock = clock;
    this.#make = make;
  }

  get instance() {
    this.#life ??= this.#beginLife();
    return this.#life.instance;
  }

  /** Whether an alarm is set, or running. */
  get willWake() {
    return this.alarmAt !== undefined || Boolean(this.#life?.isInAlarm);
  }

  get rowsWritten() {
    return this.db.prepare("SELECT total_changes() AS rows").get().rows;
  }

  get bytes() {
    const { page_count } = this.db.prepare("PRAGMA page_count").get();
    return page_count * this.db.prepare("PRAGMA page_size").get().page_size;
  }

  /** Drops the instance. An alarm that it was running is delivered again, as on Cloudflare. */
  crash() {
    const life = this.#life;
    if (!life) return;
    this.#life = undefined;
    life.isAlive = false;
    for (const cancel of life.timers) cancel();
    this.setAlarm(life.isInAlarm ? this.#clock.time : this.alarmAt);
  }

  setAlarm(at) {
    this.alarmAt = at;
    this.#cancelAlarm();
    if (at !== undefined) this.#cancelAlarm = this.#clock.after(at - this.#clock.time, this.ring);
  }

  /** Delivers the alarm now, unless one is running. */
  ring = async () => {
    const { instance } = this;
    const life = this.#life;
    if (life.isInAlarm) return;
    this.setAlarm(undefined);
    life.isInAlarm = true;
    try {
      await instance.alarm();
    } catch (thrown) {
      if (life.isAlive) this.errors.push(thrown);
    }
    life.isInAlarm = false;
    if (life.isAlive) this.setAlarm(this.alarmAt);
  };

  #beginLife() {
    const life = { isAlive: true, isInAlarm: false, timers: new Set(), instance: undefined };
    const clock = {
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
    life.instance = this.#make(this.#storage(life), clock, () => life.isAlive);
    return life;
  }

  #storage(life) {
    const statements = new Map();
    let pendingAlarm;
    const requireLife = () => {
      if (!life.isAlive) throw new Error("The object was reset.");
    };
    const durably = (write) => {
      if (this.db.isTransaction) return write();
      this.onWrite("before");
      requireLife();
      const result = write();
      this.onWrite("after");
      requireLife();
      return result;
    };
    const run = (query, values) => {
      if (!statements.has(query)) statements.set(query, this.db.prepare(query));
      const bound = values.map((each) =>
        each instanceof ArrayBuffer ? new Uint8Array(each) : each,
      );
      const rows = statements.get(query).all(...bound);
      for (const row of rows) if (row.vector) row.vector = row.vector.buffer;
      return rows;
    };
    return {
      exec: (query, ...values) => {
        requireLife();
        return /^\s*SELECT/.test(query) ? run(query, values) : durably(() => run(query, values));
      },
      transaction: (action) =>
        durably(() => {
          pendingAlarm = undefined;
          this.db.exec("BEGIN");
          try {
            action();
          } catch (thrown) {
            this.db.exec("ROLLBACK");
            throw thrown;
          }
          this.db.exec("COMMIT");
          if (pendingAlarm) this.setAlarm(pendingAlarm.at);
        }),
      setAlarm: (at) => {
        requireLife();
        if (this.db.isTransaction) pendingAlarm = { at };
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
