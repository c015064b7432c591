import { Buffer } from "node:buffer";
import { isObject, type Json } from "../util/json.ts";
import { LIMITS } from "../util/limits.ts";
import { digest, jsonBytes } from "../util/text.ts";

declare const brand: unique symbol;

/**
 * A value as events and state hold it. A small value is inline, and a large one is a pointer to the
 * stored copy.
 */
export type Ref<T = Json> = { readonly [brand]: T };

type Pointer = { $stored: string; bytes: number };

/** Values are stored by their content, so `keep` gives the same answer whenever it is called. They must be JSON. */
export interface Values {
  keep<T>(value: T): Ref<T>;
  /** Returns the value behind a reference. The result may be shared, so do not change it. */
  read<T>(ref: Ref<T>): T;
  /** Finds a stored value by its id, which is the handle that a model passes to `read_result`. */
  find(id: string): Json | undefined;
}

export const NOTHING = null as unknown as Ref<null>;

const pointerOf = (ref: unknown): Pointer | undefined =>
  isObject(ref) && "$stored" in ref ? (ref as Pointer) : undefined;

export const storedId = (ref: unknown): string | undefined => pointerOf(ref)?.$stored;
export const bytesOf = (ref: Ref<unknown>): number => pointerOf(ref)?.bytes ?? jsonBytes(ref);

interface Parsed {
  value: Json;
  size: number;
}

/** Keeps new values in memory until they are taken for a commit, and caches those it reads. */
export class ValueStore implements Values {
  readonly #load: (id: string) => string | undefined;
  readonly #unsaved = new Map<string, string>();
  readonly #cache = new Map<string, Parsed>();
  #cacheSize = 0;
  /**
   * A value that would crowd the cache is held only until the next garbage collection. A run that
   * reads it at every step seldom parses it again, and a task that waits does not keep it.
   */
  readonly #large = new Map<string, WeakRef<Parsed>>();

  constructor(load: (id: string) => string | undefined) {
    this.#load = load;
  }

  keep = <T>(value: T): Ref<T> => {
    const text = JSON.stringify(value);
    const bytes = Buffer.byteLength(text);
    // A value that looks like a pointer is stored too, so nobody can forge one.
    if (bytes <= LIMITS.inlineValueBytes && !pointerOf(value)) return JSON.parse(text);
    const id = digest(text);
    if (!this.#cache.has(id)) this.#unsaved.set(id, text);
    return { $stored: id, bytes } satisfies Pointer as unknown as Ref<T>;
  };

  read = <T>(ref: Ref<T>): T => {
    const id = storedId(ref);
    if (id === undefined) return ref as unknown as T;
    const value = this.find(id);
    if (value === undefined) throw new Error(`The stored value ${id} is missing.`);
    return value as T;
  };

  find = (id: string): Json | undefined => {
    const cached = this.#cache.get(id);
    if (cached) {
      this.#cache.delete(id);
      this.#cache.set(id, cached);
      return cached.value;
    }
    const large = this.#large.get(id)?.deref();
    if (large) return large.value;

    const text = this.#unsaved.get(id) ?? this.#load(id);
    if (text === undefined) return undefined;
    const parsed = { value: JSON.parse(text), size: text.length };
    if (parsed.size > LIMITS.valueCacheBytes / 8) {
      this.#large.set(id, new WeakRef(parsed));
    } else {
      this.#makeRoom(parsed.size);
      this.#cache.set(id, parsed);
    }
    return parsed.value;
  };

  takeUnsaved(): [id: string, text: string][] {
    const taken = [...this.#unsaved];
    this.#unsaved.clear();
    return taken;
  }

  #makeRoom(size: number): void {
    this.#cacheSize += size;
    for (const [id, oldest] of this.#cache) {
      if (this.#cacheSize <= LIMITS.valueCacheBytes) return;
      this.#cache.delete(id);
      this.#cacheSize -= oldest.size;
    }
  }
}

/** Adds properties to `base` that read their stored values only when an expression uses them. */
export function lazily<Base extends object>(
  base: Base,
  refs: Iterable<[string, Ref]>,
  values: Pick<Values, "read">,
): Base {
  for (const [key, ref] of refs) {
    const access = storedId(ref) ? { get: () => values.read(ref) } : { value: ref };
    Object.defineProperty(base, key, { enumerable: true, ...access });
  }
  return base;
}
