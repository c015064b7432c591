import { FakeClock } from "../clock.ts";

// A test runner may fake the global timers later, and this wait must be real.
const { setTimeout, clearTimeout } = globalThis;

/**
 * A user's tool may take real time, as in reading a file. This clock stands still for such work, so
 * that the tool does not time out. It waits only so long, since a test may want a tool to hang.
 */
export class PatientClock extends FakeClock {
  readonly #patienceMs: number;
  readonly #pending = new Set<Promise<void>>();

  constructor(patienceMs = 1000) {
    super();
    this.#patienceMs = patienceMs;
  }

  waitFor<Result>(work: Promise<Result>): Promise<Result> {
    const { promise, resolve } = Promise.withResolvers<void>();
    const end = (): void => {
      clearTimeout(timer);
      this.#pending.delete(promise);
      resolve();
    };
    const timer = setTimeout(end, this.#patienceMs);
    this.#pending.add(promise);
    return work.finally(end);
  }

  override async flush(): Promise<void> {
    await super.flush();
    while (this.#pending.size > 0) {
      await Promise.race(this.#pending);
      await super.flush();
    }
  }
}
