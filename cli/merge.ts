import { isSame, keysOf, mapOf, type Setting, settingAt } from "../src/config/changes.ts";
import { isObject, type Json, type JsonObject } from "../src/util/json.ts";

/** JSON Merge Patch: maps are merged, null removes a key, and anything else replaces what was there. */
export function merged(base: Json | undefined, changes: JsonObject): JsonObject {
  const entries = new Map(isObject(base) ? Object.entries(base) : []);
  for (const [key, change] of Object.entries(changes)) {
    if (change === null) entries.delete(key);
    else entries.set(key, isObject(change) ? merged(entries.get(key), change) : change);
  }
  return Object.fromEntries(entries);
}

/**
 * The changes that `merged` turns `base` into `wanted` with. What `earlier` set is set again even
 * where `base` agrees, since its author may want it to stay when `base` changes.
 */
export function patchBetween(base: Setting, wanted: JsonObject, earlier: Setting): JsonObject {
  return mapOf(keysOf(earlier, wanted, base), (key) => {
    const [from, to, own] = [base, wanted, earlier].map((each) => settingAt(each, key));
    if (to === undefined) return from === undefined ? undefined : null;
    if (own === undefined && isSame(from, to)) return undefined;
    return isObject(to) ? patchBetween(from, to, own) : to;
  });
}
