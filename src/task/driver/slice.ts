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

  constructor(journal: Journal) {
    const { clock, sliceEvents = LIMITS.sliceEvents } = journal.host;
    this.#journal = journal;
    this.#endsAt = clock.now() + LIMITS.sliceMs;
    this.#lastSeq = journal.state.seq + sliceEvents;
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

  /**
   * Whether the outbox may start a delivery. A slice that can do no more work must end promptly,
   * but every slice may deliver at least once, so that the outbox is never starved.
   */
  mayDeliver(now: number): boolean {
    const mayWork = this.mayRecord && this.mayCall(now);
    return this.#deliveries === 0 || (mayWork && this.#deliveries < LIMITS.sliceCalls);
  }

  countCall(): void {
    this.#calls++;
  }

  countDelivery(): void {
    this.#deliveries++;
  }
}
