const RETRY_MS = { first: 1000, longest: 10_000 };

export const pause = (ms: number): Promise<void> =>
  new Promise((resolve) => setTimeout(resolve, ms));

export const LATE = Symbol("late");

/** Waits for the page's own code, which may never answer. */
export const within = <Value>(ms: number, work: Value): Promise<Awaited<Value> | typeof LATE> =>
  Promise.race([work, pause(ms).then(() => LATE)]) as Promise<Awaited<Value> | typeof LATE>;

/** Does some work again after a pause that grows, or as soon as the network is back. */
export class Retry {
  readonly #work: () => unknown;
  readonly #signal: AbortSignal | undefined;
  #failures = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(work: () => unknown, signal?: AbortSignal) {
    this.#work = work;
    this.#signal = signal;
    addEventListener("online", () => this.#timer && this.#run(), { signal });
  }

  /** Does nothing if a try is due already. */
  later(atLeastMs = 0): void {
    if (this.#timer) return;
    const waitMs = Math.min(RETRY_MS.first * 2 ** this.#failures++, RETRY_MS.longest);
    this.#timer = setTimeout(() => this.#run(), Math.max(waitMs, atLeastMs));
  }

  reset(): void {
    this.#failures = 0;
    this.cancel();
  }

  cancel(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #run(): void {
    this.cancel();
    if (!this.#signal?.aborted) this.#work();
  }
}
