import { isAtRest } from "../../api/status.ts";
import { LIMITS } from "../../util/limits.ts";
import type { Journal } from "../journal/journal.ts";
import type { Leases } from "./leases.ts";

/**
 * The name of the permits' gate, and of the lease's holder. A path cannot contain a colon, so the
 * name cannot clash with a run's.
 */
export const TASK_GATE = ":tasks";

/** A task that sleeps for longer than this gives up its permit meanwhile. */
const LONGEST_KEPT_MS = 60_000;

/** A task needs a permit to run where the config limits the number of `runningTasks`. */
export class Permit {
  readonly #journal: Journal;
  readonly #leases: Leases;

  constructor(journal: Journal, leases: Leases) {
    this.#journal = journal;
    this.#leases = leases;
  }

  /** Marks a task as queued if a request has just woken it and it needs a permit. */
  enqueue(): void {
    const { committedStatus } = this.#journal;
    const wasAtRest = !committedStatus || isAtRest(committedStatus);
    if (wasAtRest && this.isNeeded)
      this.#journal.append({ type: "status.changed", status: "queued" });
  }

  get isHeldIfNeeded(): boolean {
    return !this.isNeeded || this.#leases.holds(TASK_GATE);
  }

  /** Joins the gate's queue, if the task needs a permit and has none. */
  request(): void {
    if (this.isNeeded) this.#leases.acquire(TASK_GATE, TASK_GATE);
  }

  /** Records that a queued task has got its permit and is running. */
  recordIfGranted(): void {
    if (this.isNeeded && this.#leases.holds(TASK_GATE) && this.#journal.status === "queued") {
      this.#journal.append({ type: "status.changed", status: "running" });
    }
  }

  releaseIfAtRest(): void {
    if (isAtRest(this.#journal.status)) this.#leases.release(TASK_GATE);
  }

  /** A task that waits for a lease keeps its permit however long, or it could not use the lease. */
  keepThrough(sleepMs: number, awaitsLease: boolean): void {
    const isKept = sleepMs <= (awaitsLease ? LIMITS.lineCheckMs : LONGEST_KEPT_MS);
    if (isKept) this.#leases.keepFor(TASK_GATE, Math.max(0, sleepMs));
  }

  /** Whether the turn can do nothing until the gate answers or wakes it. */
  get isAwaited(): boolean {
    return this.isNeeded && this.#leases.isBlocked(TASK_GATE);
  }

  get isNeeded(): boolean {
    const { config, tree, status } = this.#journal;
    return Boolean(config.runningTasks) && !tree?.root.stop && !isAtRest(status);
  }
}
