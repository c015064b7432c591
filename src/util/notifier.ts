import type { Clock } from "./platform.ts";

/** Lets code wait for something to change. */
export class Notifier {
  /** Counts the notifications, so that a listener that was busy can tell whether it missed one. */
  count = 0;
  readonly #clock: Clock;
  readonly #listeners = new Set<() => void>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  notify = (): void => {
    this.count++;
    for (const listener of this.#listeners) listener();
  };

  /** Calls `listener` at every notification from now on. */
  subscribe(listener: () => void): void {
    this.#listeners.add(listener);
  }

  /**
   * Resolves at the next notification at which `isWanted` holds, or at the time `until`. It leaves
   * no timer behind.
   */
  wait(until = Infinity, isWanted = (): boolean => true): Promise<void> {
    return new Promise((resolve) => {
      const listener = (): void => {
        if (isWanted()) finish();
      };
      const finish = (): void => {
        cancel?.();
        this.#listeners.delete(listener);
        resolve();
      };
      // A timer cannot be set for much more than 24 days, and waking early does no harm.
      const delayMs = Math.min(Math.max(until - this.#clock.now(), 1), 2 ** 30);
      const cancel = until < Infinity ? this.#clock.after(delayMs, finish) : undefined;
      this.#listeners.add(listener);
    });
  }
}
