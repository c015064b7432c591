import type { Config } from "../config/schema.ts";
import type { Rate } from "../harness/config.ts";
import { watched } from "../harness/transport.ts";
import { partsOfTicket } from "../task/driver/leases.ts";
import { TASK_GATE } from "../task/driver/permit.ts";
import type { GatePort } from "../task/host.ts";
import type { Task } from "../task/task.ts";
import { LIMITS } from "../util/limits.ts";
import type { Clock, Storage } from "../util/platform.ts";
import { digest } from "../util/text.ts";
import { Bucket } from "./bucket.ts";
import { Queue } from "./queue.ts";

export interface GateHost {
  name: string;
  storage: Storage;
  clock: Clock;
  /** The config that is in force now. */
  config(): Promise<Config>;
  task(id: string): Pick<Task, "nudge">;
}

/** One alarm wakes this many tasks, since its subrequests are limited. */
const WAKES_PER_ALARM = 200;
const WAKE_AGAIN_MS = 1000;

/**
 * Limits one model or tool, or the number of running tasks, across all tasks. A task that must wait
 * goes to sleep, and the gate wakes it once its lease is granted.
 */
export class Gate implements GatePort {
  readonly #host: GateHost;
  /** When each lease expires. Leases are stored, so that a restart cannot exceed the limit. */
  readonly #leases: Map<string, number>;
  readonly #bucket = new Bucket();
  readonly #queue: Queue;

  constructor(host: GateHost) {
    const { exec } = host.storage;
    this.#host = host;
    this.#queue = new Queue(host.storage);
    exec("CREATE TABLE IF NOT EXISTS leases (ticket TEXT PRIMARY KEY, until) WITHOUT ROWID");
    exec("CREATE TABLE IF NOT EXISTS bucket (id INTEGER PRIMARY KEY, owed, at)");
    // This table lists the leases whose tasks have yet to be told of them.
    exec("CREATE TABLE IF NOT EXISTS wakes (ticket TEXT PRIMARY KEY, due) WITHOUT ROWID");
    const leases = exec<{ ticket: string; until: number }>("SELECT * FROM leases");
    this.#leases = new Map(leases.map(({ ticket, until }) => [ticket, until]));
    Object.assign(this.#bucket, exec("SELECT owed, at FROM bucket")[0]);
  }

  async acquire(ticket: string, holdMs: number, user: string): Promise<boolean> {
    const rate = await this.#rate();
    this.#host.storage.transaction(() => {
      const hasRoom = (): boolean => !this.#queue.first && this.#takeRoom(rate) === 0;
      if (this.#leases.has(ticket) || hasRoom()) return this.#hold(ticket, holdMs);
      this.#queue.join(ticket, digest(user));
      this.#serve(rate);
      if (this.#leases.has(ticket)) this.#hold(ticket, holdMs);
    });
    return this.#leases.has(ticket);
  }

  async release(ticket: string, isUnused = false): Promise<void> {
    const rate = await this.#rate();
    this.#host.storage.transaction(() => {
      if (isUnused && this.#leases.has(ticket) && this.#bucket.owed > 0) {
        this.#bucket.owed = Math.max(0, this.#bucket.owed - 1);
        this.#saveBucket();
      }
      this.#queue.leave(ticket);
      this.#free(ticket);
      if (this.#queue.first) this.#serve(rate);
    });
  }

  /** Tasks are woken from the alarm, since Cloudflare limits how deeply objects may call each other back. */
  async alarm(): Promise<void> {
    const { storage, clock } = this.#host;
    const query = `SELECT ticket FROM wakes WHERE due <= ? LIMIT ${WAKES_PER_ALARM}`;
    const due = storage.exec<{ ticket: string }>(query, clock.now());
    await Promise.all(due.map(({ ticket }) => this.#wake(ticket)));
    const rate = await this.#rate();
    storage.transaction(() => this.#serve(rate));
  }

  async #wake(ticket: string): Promise<void> {
    const { storage, clock, name, task } = this.#host;
    const { taskId, holder } = partsOfTicket(ticket);
    try {
      const nudge = (): Promise<boolean> => task(taskId).nudge({ gate: name, holder });
      const exists = await watched(this.#host, LIMITS.gateCallMs / 1000, nudge);
      if (exists === false) this.#free(ticket);
      storage.exec("DELETE FROM wakes WHERE ticket = ?", ticket);
    } catch {
      storage.exec(
        "UPDATE wakes SET due = ? WHERE ticket = ?",
        clock.now() + WAKE_AGAIN_MS,
        ticket,
      );
    }
  }

  /** Grants leases to as many queued tickets as may go, and sets the alarm for whatever is due next. */
  #serve(rate: Rate): void {
    const { storage, clock } = this.#host;
    let waitMs = Infinity;
    this.#freeExpired();
    for (let ticket = this.#queue.first; ticket; ticket = this.#queue.first) {
      const blockedMs = this.#takeRoom(rate);
      if (blockedMs > 0) {
        // A new config may raise the limit, and nothing else would tell the gate.
        waitMs = Math.min(blockedMs, LIMITS.configCacheMs);
        break;
      }
      this.#queue.leave(ticket);
      this.#hold(ticket, LIMITS.unclaimedLeaseMs);
      storage.exec("INSERT INTO wakes VALUES (?, 0)", ticket);
    }
    const [wake] = storage.exec<{ due: number }>("SELECT due FROM wakes ORDER BY due LIMIT 1");
    const dueAt = Math.min(wake?.due ?? Infinity, clock.now() + waitMs);
    if (dueAt < Infinity) storage.setAlarm(Math.max(dueAt, clock.now() + 1));
  }

  /** Takes the room for one more lease and returns 0, or returns how long until there may be some. */
  #takeRoom({ concurrency = Infinity, perMinute }: Rate): number {
    const now = this.#host.clock.now();
    if (this.#leases.size >= concurrency) this.#freeExpired();
    if (this.#leases.size >= concurrency) {
      return this.#leases.values().reduce((first, until) => Math.min(first, until), Infinity) - now;
    }
    const waitMs = perMinute ? this.#bucket.take(perMinute, now) : 0;
    if (perMinute && waitMs === 0) this.#saveBucket();
    return waitMs;
  }

  /** If the config cannot be read, nobody is let through, so that no limit is exceeded. */
  #rate(): Promise<Rate> {
    return this.#host.config().then(
      (config) => rateOf(this.#host.name, config),
      () => ({ concurrency: 0 }),
    );
  }

  #saveBucket(): void {
    const { owed, at } = this.#bucket;
    this.#host.storage.exec("INSERT OR REPLACE INTO bucket VALUES (1, ?, ?)", owed, at);
  }

  #hold(ticket: string, holdMs: number): void {
    const { storage, clock } = this.#host;
    const until = clock.now() + holdMs;
    this.#leases.set(ticket, until);
    storage.exec("INSERT OR REPLACE INTO leases VALUES (?, ?)", ticket, until);
    storage.exec("DELETE FROM wakes WHERE ticket = ?", ticket);
  }

  #freeExpired(): void {
    const now = this.#host.clock.now();
    for (const [ticket, until] of this.#leases) if (until <= now) this.#free(ticket);
  }

  #free(ticket: string): void {
    if (!this.#leases.delete(ticket)) return;
    this.#host.storage.exec("DELETE FROM leases WHERE ticket = ?", ticket);
    this.#host.storage.exec("DELETE FROM wakes WHERE ticket = ?", ticket);
  }
}

/** What a config says of a gate, by the gate's name. */
function rateOf(gate: string, config: Config): Rate {
  if (gate === TASK_GATE) return { concurrency: config.runningTasks };
  const [section, name = ""] = gate.split(".");
  return (section === "models" ? config.models : config.catalog)[name]?.rate ?? {};
}
