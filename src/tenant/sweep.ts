import { LIMITS } from "../util/limits.ts";
import { DAY_MS } from "../util/time.ts";
import type { TenantHost } from "./host.ts";

/** Of each kind in one alarm, which may make only so many subrequests. */
const BATCH = 200;

const OPEN = "status IN ('queued', 'running', 'waiting')";
const ENDED = "status IN ('done', 'stopped', 'failed', 'cancelled')";

/** Looks after tasks that cannot look after themselves: those whose alarm is lost, and old ones. */
export class Sweep {
  readonly #host: TenantHost;
  readonly #retentionDays: () => number | undefined;
  #armedFor = 0;

  constructor(host: TenantHost, retentionDays: () => number | undefined) {
    this.#host = host;
    this.#retentionDays = retentionDays;
  }

  /** Sweeps keep to a timetable, so arming one again never puts it off. */
  arm(): void {
    const now = this.#host.clock.now();
    if (this.#armedFor > now) return;
    this.#armedFor = now - (now % LIMITS.sweepMs) + LIMITS.sweepMs;
    this.#host.storage.setAlarm(this.#armedFor);
  }

  async run(): Promise<void> {
    const { storage, clock } = this.#host;
    const batches = [await this.#wakeOverdue(clock.now()), await this.#expire(clock.now())];
    const watches = this.#retentionDays() ? "1" : `${OPEN} AND due IS NOT NULL`;
    this.#armedFor = 0;
    if (batches.includes(BATCH)) {
      this.#armedFor = clock.now() + 1000;
      storage.setAlarm(this.#armedFor);
    } else if (storage.exec(`SELECT 1 FROM tasks WHERE ${watches} LIMIT 1`)[0]) {
      this.arm();
    }
  }

  /** A task may only be asleep, so the longer it has been silent, the less often it is woken. */
  #wakeOverdue(now: number): Promise<number> {
    const { storage, task } = this.#host;
    return this.#each(`${OPEN} AND due < ?`, now - LIMITS.sweepMs, async (id) => {
      const query = `UPDATE tasks SET due = ?1 + min((?1 - updated) / 2, ${DAY_MS}) WHERE id = ?2`;
      storage.exec(query, now, id);
      await task(id).nudge();
    });
  }

  async #expire(now: number): Promise<number> {
    const days = this.#retentionDays();
    if (!days) return 0;
    const cutoff = now - days * DAY_MS;
    return this.#each(`${ENDED} AND created < ?1 AND updated < ?1`, cutoff, async (id) => {
      await this.#host.task(id).expire(cutoff);
      // If it has taken a new turn instead, its next report lists it again.
      this.#host.storage.exec("DELETE FROM tasks WHERE id = ? AND updated < ?", id, cutoff);
    });
  }

  /** Returns how many it dealt with. One that cannot be reached is left for the next sweep. */
  async #each(
    condition: string,
    time: number,
    visit: (id: string) => Promise<void>,
  ): Promise<number> {
    const rows = this.#host.storage.exec<{ id: string }>(
      `SELECT id FROM tasks WHERE ${condition} LIMIT ${BATCH}`,
      time,
    );
    const visits = await Promise.allSettled(rows.map(({ id }) => visit(id)));
    return visits.filter(({ status }) => status === "fulfilled").length;
  }
}
