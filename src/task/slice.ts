import { LIMITS } from "../run/limits.ts";

/** What one alarm may still do. Cloudflare bounds its time, its CPU and its subrequests. */
export class Slice {
  readonly #endsAt: number;
  readonly #lastSeq: number;
  #callsLeft: number = LIMITS.sliceCalls;

  constructor(now: number, seq: number, events: number = LIMITS.sliceEvents) {
    this.#endsAt = now + LIMITS.sliceMs;
    this.#lastSeq = seq + events;
  }

  hasTime(now: number): boolean {
    return now < this.#endsAt;
  }

  mayRecord(seq: number): boolean {
    return seq < this.#lastSeq;
  }

  mayCall(now: number): boolean {
    return this.#callsLeft > 0 && this.hasTime(now);
  }

  countCall(): void {
    this.#callsLeft--;
  }
}
