import type { Store } from "../journal/store.ts";

/**
 * Counts the slices in a row that died at work. A slice is counted before it works, and the count is
 * taken back while it only waits, since a restart then is no fault of the task's.
 */
export class CrashCounter {
  readonly #store: Store;
  #isCounted = false;

  constructor(store: Store) {
    this.#store = store;
  }

  /** The count is durable before the work begins, since the work may be what crashes. */
  async beginWork(): Promise<void> {
    if (this.#isCounted) return;
    this.#isCounted = true;
    this.#store.setMeta("crashes", (this.#store.meta("crashes") ?? 0) + 1);
    await this.#store.storage.sync();
  }

  endWork(): void {
    const crashes = this.#isCounted && this.#store.meta("crashes");
    if (crashes) this.#store.setMeta("crashes", crashes - 1);
    this.#isCounted = false;
  }
}
