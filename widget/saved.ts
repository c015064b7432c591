import { catching } from "../src/util/json.ts";
import type { Attachment } from "../web/attach.ts";

/** A message that the deployment has yet to take. */
export interface Unsent {
  /** Its idempotency key, so that any tab may send it, any number of times. */
  once: string;
  /** Absent if it begins a chat. */
  chat?: string;
  /** The last event that its chat had when it was written. */
  after: number;
  text: string;
  files: Attachment[];
}

export interface Kept {
  /** Whose all this is. Somebody else who signs in sees none of it. */
  user?: string;
  visitorToken?: string;
  /** The open chat's task, and the last of its events that the customer has seen. */
  chat?: string;
  seen?: number;
  draft?: string;
  unsent?: Unsent[];
}

/** What the browser keeps, for all its tabs. Where storage is refused or full, it lasts as long as the page. */
export class Saved {
  value: Kept;
  readonly #key: string;
  readonly #changed: () => void;

  constructor(key: string, changed: () => void) {
    this.#key = key;
    this.#changed = changed;
    this.value = this.#read();
    addEventListener("storage", (event) => {
      if (event.key !== key) return;
      this.value = this.#read();
      changed();
    });
  }

  set(change: Kept): void {
    this.value = { ...this.value, ...change };
    const write = (kept: Kept): boolean =>
      catching(() => localStorage.setItem(this.#key, JSON.stringify(kept))).ok;
    if (!write(this.value)) write({ ...this.value, unsent: undefined });
    this.#changed();
  }

  #read(): Kept {
    const kept = catching((): Kept => JSON.parse(localStorage.getItem(this.#key) ?? "{}"));
    return kept.ok ? kept.value : {};
  }
}
