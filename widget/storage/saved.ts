import { catching, type Json } from "../../src/util/json.ts";

/** A file whose content is in the database, since local storage is too small for it. */
export interface SavedFile {
  id: string;
  name: string;
  type: string;
}

/** A message of the customer's that is not yet in its chat's log. */
export interface Unsent {
  /** It is also the idempotency key, so that any tab may send the message, any number of times. */
  id: string;
  writtenAt: number;
  /** Absent if it begins a chat. */
  chat?: string;
  text: string;
  files: SavedFile[];
  /** The rest of its request. This is fixed before the first try, since a repeat must have the same body. */
  extras?: { clientMessageId?: string; context?: Json };
  /** The deployment has it, and the socket has yet to bring it. */
  isTaken?: boolean;
}

export type ToolAnswer = { decision: "result"; value: Json } | { decision: "error"; note: string };

export interface Values {
  visitor: { token: string; renewAt?: number };
  /** A visitor's chat that is on its way to this user. */
  claim: { chat: string; visitorToken: string };
  /** When the customer last had the panel open. */
  activeAt: number;
  /** The open chat's task. */
  chat: string;
  /** The open chat could no longer be had, and no other has been chosen since. */
  hasEnded: boolean;
  draft: string;
  draftFiles: SavedFile[];
  /** The ids of the latest messages and answers that came from this browser. */
  acts: string[];
  /** The reply whose preview the customer has closed. */
  dismissed: string;
  [unsent: `unsent ${string}`]: Unsent;
  /** The `seq` of the last message of a chat that the customer has seen. */
  [seen: `seen ${string}`]: number;
  /** What a tool of the page gave, until the deployment has it. */
  [answer: `answer ${string}`]: ToolAnswer;
}

type Name = keyof Values;

export const storedKeys = (): string[] => {
  const keys = catching(() => Object.keys(localStorage));
  return keys.ok ? keys.value : [];
};

export function readStored<Value>(key: string): Value | undefined {
  const read = catching(() => JSON.parse(localStorage.getItem(key) ?? "null"));
  return (read.ok ? read.value : undefined) ?? undefined;
}

/** Returns false where storage is refused or full. */
export const writeStored = (key: string, value: unknown): boolean =>
  catching(() =>
    value === undefined
      ? localStorage.removeItem(key)
      : localStorage.setItem(key, JSON.stringify(value)),
  ).ok;

/**
 * What the browser keeps for one customer, for all its tabs. Each value has a key of its own, so a tab
 * that writes one cannot undo what another tab has just written to the next.
 */
export class Saved {
  readonly #prefix: string | undefined;
  /** What could not be stored lasts as long as the page. */
  readonly #unstored = new Map<string, unknown>();
  #onChange: (() => void) | undefined;
  #isChangeDue = false;

  /** With no prefix, nothing is stored. */
  constructor(prefix?: string) {
    this.#prefix = prefix;
  }

  get<Key extends Name>(name: Key): Values[Key] | undefined {
    if (this.#prefix && !this.#unstored.has(name)) return readStored(this.#prefix + name);
    return this.#unstored.get(name) as Values[Key] | undefined;
  }

  set<Key extends Name>(name: Key, value: Values[Key] | undefined): void {
    if (this.#prefix && writeStored(this.#prefix + name, value)) this.#unstored.delete(name);
    else this.#unstored.set(name, value);
    this.#noteChange();
  }

  /** Removes a value, and returns it. */
  take<Key extends Name>(name: Key): Values[Key] | undefined {
    const value = this.get(name);
    this.set(name, undefined);
    return value;
  }

  /** Oldest first. */
  get unsent(): Unsent[] {
    return this.#all("unsent").sort((one, other) => one.writtenAt - other.writtenAt);
  }

  get hasChats(): boolean {
    return this.#all("seen").length > 0;
  }

  /** Tells of every change, from any tab. Those that are made together are told of once. */
  watch(onChange: () => void, signal: AbortSignal): void {
    this.#onChange = () => signal.aborted || onChange();
    const isOwn = (key: string | null): boolean =>
      this.#prefix !== undefined && (key === null || key.startsWith(this.#prefix));
    addEventListener("storage", ({ key }) => isOwn(key) && this.#noteChange(), { signal });
  }

  #all<Kind extends "unsent" | "seen">(kind: Kind): Values[`${Kind} ${string}`][] {
    const prefix = this.#prefix;
    const stored = storedKeys().flatMap((key) =>
      prefix && key.startsWith(prefix) ? [key.slice(prefix.length)] : [],
    );
    return [...new Set([...stored, ...this.#unstored.keys()])]
      .filter((name): name is `${Kind} ${string}` => name.startsWith(`${kind} `))
      .map((name) => this.get(name))
      .filter((value) => value !== undefined);
  }

  #noteChange(): void {
    if (this.#isChangeDue) return;
    this.#isChangeDue = true;
    queueMicrotask(() => {
      this.#isChangeDue = false;
      this.#onChange?.();
    });
  }
}

/** `crypto.randomUUID` is missing from pages that are not served over HTTPS. */
export const randomId = (): string => crypto.getRandomValues(new Uint32Array(4)).join("-");
