import { LIMITS } from "../util/limits.ts";
import { DAY_MS } from "../util/time.ts";
import type { TenantHost } from "./host.ts";

/** One alarm wakes this many tasks and expires this many, since its subrequests are limited. */
const BATCH = 200;

const OPEN = "status IN ('queued', 'running', 'waiting')";
const ENDED = "status IN ('done', 'stopped', 'failed', 'cancelled')";

/** The sweep wakes tasks whose alarm was lost, and deletes those that are past `retentionDays`. */
export class Sweep {
  readonly #host: TenantHost;
  readonly #retentionDays: () => number | undefined;
  readonly #onArmed: () => void;
  #armedFor = 0;

  /** The Tenant's one alarm is shared, so `onArmed` sets it. */
  constructor(host: TenantHost, retentionDays: () => number | undefined, onArmed: () => void) {
    this.#onArmed = onArmed;
    this.#host = host;
    this.#retentionDays = retentionDays;
  }

  /** When the next sweep is due. That is not known after a restart, nor while there is nothing to watch. */
  get dueAt(): number | undefined {
    return this.#armedFor || undefined;
  }

  /**
   * Sets the alarm for the next sweep. Sweeps fall on fixed times, so calling this again never
   * postpones one.
   */
  arm(): void {
    const now = this.#host.clock.now();
    if (this.#armedFor > now) return;
    this.#armedFor = now - (now % LIMITS.sweepMs) + LIMITS.sweepMs;
    this.#onArmed();
  }

  async run(): Promise<void> {
    const { storage, clock } = this.#host;
    const batches = [await this.#wakeOverdue(clock.now()), await this.#expire(clock.now())];
    const watches = this.#retentionDays() ? "1" : `${OPEN} AND due IS NOT NULL`;
    this.#armedFor = 0;
    if (batches.includes(BATCH)) {
      this.#armedFor = clock.now() + 1000;
    } else if (storage.exec(`SELECT 1 FROM tasks WHERE ${watches} LIMIT 1`)[0]) {
      this.arm();
    }
  }

  /**
   * Wakes the tasks that are overdue. One may only be sleeping, so the longer it has been silent,
   * the less often it is woken.
   */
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
      // If the task began a new turn and was not deleted, its next report lists it again.
      this.#host.storage.exec("DELETE FROM tasks WHERE id = ? AND updated < ?", id, cutoff);
    });
  }

  /**
   * Visits one batch of matching tasks, and returns how many visits succeeded. A task that cannot
   * be reached is left for the next sweep.
   */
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
