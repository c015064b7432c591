import { type Query, send, withQuery } from "./client.ts";
import type { Summary } from "./shapes.ts";

export type ListingName = "tasks" | "inbox";

type Page = { tasks: Summary[]; cursor: string | null };

const POLL_MS = 3000;
/** A long listing is read less often, so that it makes at most two requests a second. */
const POLL_MS_PER_PAGE = 500;

/**
 * The first pages of a listing, read again while the tab is in view. Items move from page to page as
 * others come and go, so each reading starts at the first page and follows the new cursors.
 */
export class Listing {
  items: Summary[] | undefined;
  error: string | undefined;
  readonly #name: ListingName;
  readonly #query: Query;
  #changed = (): void => {};
  #pages: Page[] = [];
  #wantedPages = 1;
  #aborter = new AbortController();
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(name: ListingName, query: Query) {
    this.#name = name;
    this.#query = query;
  }

  /** Reads the listing, and keeps it fresh until `close`. */
  open(changed: () => void): void {
    this.#changed = changed;
    this.reload();
  }

  get hasMore(): boolean {
    return Boolean(this.#pages.at(-1)?.cursor);
  }

  reload(): void {
    this.#readAfter([]);
  }

  more(): void {
    this.#wantedPages = this.#pages.length + 1;
    this.#readAfter(this.#pages);
  }

  /** Stops the reading that is under way, and the polling. */
  close(): void {
    this.#aborter.abort();
    clearTimeout(this.#timer);
  }

  async #readAfter(kept: Page[]): Promise<void> {
    this.close();
    this.#aborter = new AbortController();
    const { signal } = this.#aborter;
    const pages = [...kept];
    let error: string | undefined;
    while (!error && pages.length < this.#wantedPages && pages.at(-1)?.cursor !== null) {
      const query = { ...this.#query, cursor: pages.at(-1)?.cursor };
      const page = await send<Page>("GET", withQuery(`/v1/${this.#name}`, query), { signal });
      if (signal.aborted) return;
      if (page.ok) pages.push(page.value);
      else error = page.message;
    }

    this.error = error;
    if (!error) {
      this.#pages = pages;
      this.items = Array.from(
        // A task that moved between two requests may be on both pages.
        new Map(pages.flatMap(({ tasks }) => tasks.map((task) => [task.id, task]))).values(),
      );
    }
    this.#changed();
    this.#pollLater();
  }

  #pollLater(): void {
    const poll = (): void => (document.hidden ? this.#pollLater() : this.reload());
    this.#timer = setTimeout(poll, Math.max(POLL_MS, this.#pages.length * POLL_MS_PER_PAGE));
  }
}
