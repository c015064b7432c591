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
  /** Whose all this is. */
  user?: string;
  visitorToken?: string;
  /** The open chat's task, and the last of its events that the customer has seen. */
  chat?: string;
  seen?: number;
  draft?: string;
  unsent?: Unsent[];
}

/** What the browser keeps, for all its tabs. With no key, or where storage is refused or full, it lasts as long as the page. */
export class Saved {
  value: Kept;
  onChange = (): void => {};
  readonly #key: string | undefined;

  constructor(key: string | undefined) {
    this.#key = key;
    this.value = this.#read();
    addEventListener("storage", (event) => {
      if (event.key !== key) return;
      this.value = this.#read();
      this.onChange();
    });
  }

  set(change: Kept): void {
    const key = this.#key;
    this.value = { ...this.value, ...change };
    const write = (kept: Kept): boolean =>
      !key || catching(() => localStorage.setItem(key, JSON.stringify(kept))).ok;
    if (!write(this.value)) write({ ...this.value, unsent: undefined });
    this.onChange();
  }

  /** Earlier releases kept the last user's chat and words under one key for all users. They move to that user's own. */
  moveTo(own: Saved, user: string): void {
    const { user: owner, ...kept } = this.value;
    if (owner === user) own.set(kept);
    this.value = {};
    this.set({ user: ANYBODY });
  }

  #read(): Kept {
    const kept = catching(
      (): Kept => JSON.parse((this.#key && localStorage.getItem(this.#key)) || "{}"),
    );
    return kept.ok ? kept.value : {};
  }
}

/** No user has this id. */
const ANYBODY = " ";
