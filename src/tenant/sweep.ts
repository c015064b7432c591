import type { Report } from "../task/views/report.ts";
import { LIMITS } from "../util/limits.ts";
import type { SqlValue } from "../util/platform.ts";
import { DAY_MS } from "../util/time.ts";
import type { TenantHost } from "./host.ts";

/** One alarm wakes this many tasks and expires this many, since its subrequests are limited. */
const BATCH = 200;

const OPEN = "status IN ('queued', 'running', 'waiting')";
const AT_REST = "status IN ('waiting', 'done', 'stopped', 'failed', 'cancelled')";

/** What the sweep does with what a task says of itself. */
export interface Listing {
  report(report: Report): void;
  forget(taskId: string): void;
}

/** The sweep wakes tasks whose alarm was lost, and deletes those that are past `retentionDays`. */
export class Sweep {
  readonly #host: TenantHost;
  readonly #retentionDays: () => number | undefined;
  readonly #onArmed: () => void;
  readonly #listing: Listing;
  #armedFor = 0;
  #revisitedId = "";

  /** The Tenant's one alarm is shared, so `onArmed` sets it. */
  constructor(
    host: TenantHost,
    listing: Listing,
    retentionDays: () => number | undefined,
    onArmed: () => void,
  ) {
    this.#listing = listing;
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

  armNow(): void {
    this.#armedFor = this.#host.clock.now() + 1;
    this.#onArmed();
  }

  /** Whether a migration or a restore has left tasks to be visited. */
  get hasRevisits(): boolean {
    return this.#host.storage.exec("SELECT 1 FROM revisits LIMIT 1").length > 0;
  }

  async run(): Promise<void> {
    const { storage, clock } = this.#host;
    const batches = [
      await this.#revisit(),
      await this.#wakeOverdue(clock.now()),
      await this.#expire(clock.now()),
    ];
    const watches = this.#retentionDays() ? "1" : `${OPEN} AND due IS NOT NULL`;
    this.#armedFor = 0;
    const isMidway =
      storage.exec("SELECT 1 FROM revisits WHERE id > ? LIMIT 1", this.#revisitedId).length > 0;
    if (!isMidway) this.#revisitedId = "";
    if (batches.includes(BATCH) || isMidway) {
      this.#armedFor = clock.now() + 1000;
    } else if (
      this.hasRevisits ||
      storage.exec(`SELECT 1 FROM tasks WHERE ${watches} LIMIT 1`)[0]
    ) {
      this.arm();
    }
  }

  /** Opens each task that a migration or a restore named, which migrates it, lists it and has it set its alarm. */
  #revisit(): Promise<number> {
    const { storage, task } = this.#host;
    // A task that cannot be visited must not stay at the head of every batch, so each goes on from the last.
    return this.#each("revisits WHERE id > ? ORDER BY id", [this.#revisitedId], async (id) => {
      this.#revisitedId = id;
      await this.#expireOrList(id, 0);
      await task(id).nudge();
      storage.exec("DELETE FROM revisits WHERE id = ?", id);
    });
  }

  /**
   * Only the task knows whether it is still stored, so it leaves the list only once it has said
   * that it is gone.
   */
  async #expireOrList(id: string, before: number): Promise<Report | undefined> {
    const report = await this.#host.task(id).expire(before);
    if (report) this.#listing.report(report);
    else this.#listing.forget(id);
    return report;
  }

  /**
   * Wakes the tasks that are overdue. One may only be sleeping, so the longer it has been silent,
   * the less often it is woken.
   */
  #wakeOverdue(now: number): Promise<number> {
    const { storage, task } = this.#host;
    return this.#each(`tasks WHERE ${OPEN} AND due < ?`, [now - LIMITS.sweepMs], async (id) => {
      const query = `UPDATE tasks SET due = ?1 + min((?1 - updated) / 2, ${DAY_MS}) WHERE id = ?2`;
      storage.exec(query, now, id);
      await task(id).nudge();
    });
  }

  async #expire(now: number): Promise<number> {
    const days = this.#retentionDays();
    if (!days) return 0;
    const cutoff = now - days * DAY_MS;
    const old = `tasks WHERE ${AT_REST} AND place IS NULL AND created < ?1 AND updated < ?1`;
    return this.#each(old, [cutoff], async (id) => {
      const report = await this.#expireOrList(id, cutoff);
      if (!report) return;
      // A task that stays though it is old, as one that waits for a callback does, is asked again in a day.
      const updatedAt = Date.parse(report.task.updatedAt);
      const updated = updatedAt < cutoff ? cutoff + DAY_MS : updatedAt;
      this.#host.storage.exec(
        "UPDATE tasks SET updated = max(updated, ?) WHERE id = ?",
        updated,
        id,
      );
    });
  }

  /**
   * Visits one batch of matching tasks, and returns how many visits succeeded. A task that cannot
   * be reached is left for the next sweep.
   */
  async #each(
    source: string,
    values: SqlValue[],
    visit: (id: string) => Promise<void>,
  ): Promise<number> {
    const rows = this.#host.storage.exec<{ id: string }>(
      `SELECT id FROM ${source} LIMIT ${BATCH}`,
      ...values,
    );
    const visits = await Promise.allSettled(rows.map(({ id }) => visit(id)));
    return visits.filter(({ status }) => status === "fulfilled").length;
  }
}
