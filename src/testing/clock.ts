import { setImmediate as nextTurn } from "node:timers/promises";
import type { Clock } from "../util/platform.ts";

/** Time on this clock passes only when a test says so, so a wait of days takes none. */
export class FakeClock implements Clock {
  time = Date.UTC(2026, 11, 10);
  timers = new Set<{ at: number; action: () => void }>();
  /** This count rises whenever anything looks at the clock, which is how `flush` knows that work goes on. */
  uses = 0;

  now = (): number => {
    this.uses++;
    return this.time;
  };

  after = (delayMs: number, action: () => void): (() => void) => {
    const timer = { at: this.time + Math.max(0, delayMs), action };
    this.timers.add(timer);
    return () => void this.timers.delete(timer);
  };

  sleep = (delayMs: number): Promise<void> =>
    new Promise<void>((resolve) => this.after(delayMs, resolve));

  /** Runs every timer and promise that can run without time passing. */
  async flush(): Promise<void> {
    for (let before = -1; before !== this.uses; ) {
      before = this.uses;
      for (const timer of this.timers) {
        if (timer.at > this.time || !this.timers.delete(timer)) continue;
        this.uses++;
        timer.action();
      }
      await nextTurn();
    }
  }

  /** Moves to the next timer, if there is one by `limit`. */
  async tick(limit = Infinity): Promise<boolean> {
    const next = this.timers.values().reduce((first, { at }) => Math.min(first, at), Infinity);
    if (next === Infinity || next > limit) return false;
    this.time = Math.max(this.time, next);
    await this.flush();
    return true;
  }

  async advance(delayMs: number): Promise<void> {
    const end = this.time + delayMs;
    await this.flush();
    while (await this.tick(end));
    this.time = end;
  }
}

/** Returns a Mulberry32 generator, so that a run can be repeated from its seed. */
export function seeded(seed: number): () => number {
  let state = seed >>> 0;
  return () => {
    state = (state + 0x6d2b79f5) >>> 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}
