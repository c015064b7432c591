import { LIMITS } from "../../util/limits.ts";
import type { Journal } from "../journal/journal.ts";

/**
 * A slice is the work of one alarm. This class tracks what it may still do, since Cloudflare bounds
 * an alarm's time, CPU and subrequests.
 */
export class Slice {
  readonly #journal: Journal;
  readonly #endsAt: number;
  readonly #lastSeq: number;
  #calls = 0;
  #deliveries = 0;

  constructor(journal: Journal, mostEvents = Infinity) {
    const { clock, sliceEvents = LIMITS.sliceEvents } = journal.host;
    this.#journal = journal;
    this.#endsAt = clock.now() + LIMITS.sliceMs;
    this.#lastSeq = journal.state.seq + Math.min(sliceEvents, mostEvents);
  }

  hasTime(now: number): boolean {
    return now < this.#endsAt;
  }

  get mayRecord(): boolean {
    return this.#journal.state.seq < this.#lastSeq;
  }

  mayCall(now: number): boolean {
    return this.#calls < LIMITS.sliceCalls && this.hasTime(now);
  }

  mayDeliver(now: number): boolean {
    return this.#deliveries < LIMITS.sliceCalls && this.hasTime(now);
  }

  /** Whether the turn needs another slice in order to go on. */
  isSpent(now: number): boolean {
    return !this.mayRecord || !this.mayCall(now);
  }

  countCall(): void {
    this.#calls++;
  }

  countDelivery(): void {
    this.#deliveries++;
  }
}
