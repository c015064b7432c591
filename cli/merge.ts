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
