import { LIMITS } from "./limits.ts";
import { isTooLong, parseNumbersWith } from "./numbers.ts";

export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

/** A failure that is expected is a value. Its message is meant for a person or a model. */
export type Result<T> = { ok: true; value: T } | { ok: false; message: string };

export const ok = <T>(value: T): Result<T> => ({ ok: true, value });
export const error = (message: string): Result<never> => ({ ok: false, message });

export const messageOf = (thrown: unknown): string =>
  thrown instanceof Error ? thrown.message : String(thrown);

/** For libraries that report bad input by throwing. */
export function catching<T>(action: () => T): Result<T> {
  try {
    return ok(action());
  } catch (thrown) {
    return error(messageOf(thrown));
  }
}

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export function isTooDeep(value: unknown, levels: number = LIMITS.jsonDepth): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((item) => isTooDeep(item, levels - 1));
}

/** The values of some results, or the first failure among them. */
export function allOk<T>(results: Result<T>[]): Result<T[]> {
  const values: T[] = [];
  for (const result of results) {
    if (!result.ok) return result;
    values.push(result.value);
  }
  return ok(values);
}

/** Like `JSON.parse`, but a number that is too long for a double becomes text, and keeps its digits. */
export const parseExactly = <T = Json>(text: string): T =>
  parseNumbersWith(text, (value, written) => (isTooLong(value, written) ? written : value));

/** The way in for JSON from outside. `parse` is for a caller that treats long numbers in its own way. */
export function parseJson(
  text: string,
  parse: (text: string) => Json = parseExactly,
): Result<Json> {
  const parsed = catching(() => parse(text));
  if (!parsed.ok || !isTooDeep(parsed.value)) return parsed;
  return error(`nested deeper than ${LIMITS.jsonDepth} levels`);
}

/** A copy of a value as JSON has it, for one whose type does not say that it is JSON. */
export const toJson = (value: unknown): Json => JSON.parse(JSON.stringify(value ?? null));

/** Copies plain data as a trip through JSON would, in a fraction of the time. */
export function plainCopy<T>(value: T): T {
  if (typeof value === "number") return (Number.isFinite(value) ? value + 0 : null) as T;
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return Array.from(value, (item) => plainCopy(item ?? null)) as T;
  // Assigning to this key would change the copy's prototype.
  if (Object.hasOwn(value, "__proto__")) return toJson(value) as T;
  const copy = {} as T;
  for (const key in value) if (value[key] !== undefined) copy[key] = plainCopy(value[key]);
  return copy;
}

/** JSON with sorted keys, so that equal values have equal text. */
export const canonical = (value: unknown): string =>
  JSON.stringify(value, (_key, item: unknown) =>
    isObject(item)
      ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
      : item,
  );

/** Every key, string and number within a value, in order. */
export function* wordsIn(value: Json): Generator<string> {
  if (Array.isArray(value)) {
    for (const item of value) yield* wordsIn(item);
  } else if (isObject(value)) {
    for (const [key, item] of Object.entries(value)) {
      yield key;
      yield* wordsIn(item);
    }
  } else if (value !== null) {
    yield String(value);
  }
}

/** A record with no prototype, so that `constructor` is a name like any other. */
export const dictionary = <T>(...parts: Record<string, T>[]): Record<string, T> =>
  Object.assign(Object.create(null), ...parts);

export const mapValues = <T, U>(
  record: Record<string, T>,
  change: (value: T, key: string) => U,
): Record<string, U> =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));

/** A list, or nothing if it is empty, for a field that is left out then. */
export const unlessEmpty = <Item>(items: Item[] | undefined): Item[] | undefined =>
  items?.length ? items : undefined;
