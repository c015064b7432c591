import type { Usage } from "../../run/budget.ts";
import type { Reason } from "../../run/events.ts";
import type { Journal } from "../journal/journal.ts";
import { DailyHolds } from "./daily.ts";
import { Leases } from "./leases.ts";
import { Permit } from "./permit.ts";

/** A queue in which a run must wait. It is asked again once `isOpen` says so. */
export interface Queue {
  name: string;
  isOpen(): boolean;
}

/** All that a task needs from other objects before it may work: a permit, leases and daily budgets. */
export class Admission {
  readonly leases: Leases;
  readonly permit: Permit;
  readonly #daily: DailyHolds;
  readonly #journal: Journal;

  constructor(journal: Journal, onAnswer: () => void) {
    this.leases = new Leases(journal, onAnswer);
    this.permit = new Permit(journal, this.leases);
    this.#daily = new DailyHolds(journal, onAnswer);
    this.#journal = journal;
  }

  get isAsking(): boolean {
    return this.leases.isAsking || this.#daily.isAsking;
  }

  /** The next time at which something is to be asked for again. */
  get nextCheckAt(): number {
    const { askAt } = this.#daily;
    return Math.min(this.leases.nextCheckAt, askAt > this.#journal.now() ? askAt : Infinity);
  }

  /** Admits a run's attempt, or gives the queue in which it must wait, or the reason to stop its turn. */
  admit(
    path: string,
    gate: string | undefined,
    reserved: Partial<Usage>,
  ): Queue | Reason | undefined {
    const { leases } = this;
    const daily = this.#daily.admit(reserved);
    if (daily === "wait") return { name: "daily", isOpen: () => !this.#daily.isBlocked };
    if (daily !== "go") return daily;
    if (gate && !leases.acquire(gate, path)) {
      return leases.has(path)
        ? { name: `${gate} ${path}`, isOpen: () => !leases.isBlocked(path) }
        : { name: gate, isOpen: () => leases.mayAsk(gate) };
    }
    leases.markUsed(path);
    this.#daily.start(path, reserved);
    return undefined;
  }

  /**
   * Notes that an attempt has ended. This runs outside the driver's loop, where nothing would catch a
   * failed write. So a lease that is stored, such as a grant that came late, is left to that loop.
   */
  noteEnd(path: string, usage: Partial<Usage> | undefined): void {
    if (this.leases.holds(path)) this.leases.release(path);
    this.#daily.end(path, usage);
  }

  /** Ends a slice. It gives back whatever is no longer wanted. */
  async finish(isWanted: (holder: string) => boolean): Promise<void> {
    await Promise.all([this.leases.finish(isWanted), this.#daily.settle()]);
  }
}
