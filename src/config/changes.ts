// Two sides may have changed a config since a common base. Maps are compared key by key, and anything
// else, such as a list, is one value.

import { canonical, isObject, type Json, type JsonObject } from "../util/json.ts";

/** What a config has at some key, which may be nothing. */
export type Setting = Json | undefined;

export const isSame = (one: Setting, other: Setting): boolean =>
  canonical(one) === canonical(other);

export const settingAt = (map: Setting, key: string): Setting =>
  isObject(map) && Object.hasOwn(map, key) ? map[key] : undefined;

export const keysOf = (...maps: Setting[]): string[] => [
  ...new Set(maps.flatMap((map) => (isObject(map) ? Object.keys(map) : []))),
];

/** Makes a map with these keys, less those that get no value. */
export const mapOf = (keys: string[], settingOf: (key: string) => Setting): JsonObject =>
  Object.fromEntries(
    keys.flatMap((key) => {
      const value = settingOf(key);
      return value === undefined ? [] : [[key, value]];
    }),
  );

/** Makes in `live` the changes that lead from `base` to `file`. Where both changed a key, the file wins. */
export function applyChanges(base: Json, live: Json, file: Json): JsonObject {
  return mapOf(keysOf(file, live), (section) => {
    const [before, now, next] = [base, live, file].map((each) => settingAt(each, section));
    if (isObject(next) || !isObject(before) || !isObject(now)) return merge(before, now, next);
    // A file that loses its last tool loses the section too, which is no reason to drop others' tools.
    const left = merge(before, now, {});
    return keysOf(left).length > 0 ? left : next;
  });
}

function merge(base: Setting, live: Setting, file: Setting): Setting {
  // The order of keys can matter, as in a route's split, so a new order counts as a change.
  if (JSON.stringify(base) === JSON.stringify(file)) return live;
  if (!isObject(file)) return isSame(base, file) ? live : file;
  const result = mapOf(keysOf(file, live), (key) =>
    merge(settingAt(base, key), settingAt(live, key), settingAt(file, key)),
  );
  // A map that `live` has removed comes back only if the file has something new to put in it.
  const isStillRemoved = isObject(base) && !isObject(live) && keysOf(result).length === 0;
  return isStillRemoved ? live : result;
}

/** The paths of the changes from `base` to `changed` that `result` does not have. */
export function lostChanges(
  base: Setting,
  changed: Setting,
  result: Setting,
  path: string[] = [],
): string[] {
  if (isSame(base, changed) || isSame(changed, result)) return [];
  const isSection = path.length === 1 && !changed;
  const isByKey = (isObject(changed) || isSection) && (isObject(base) || isObject(result));
  if (!isByKey) return [path.join(".")];
  return keysOf(changed, base).flatMap((key) =>
    lostChanges(settingAt(base, key), settingAt(changed, key), settingAt(result, key), [
      ...path,
      key,
    ]),
  );
}

/** The paths at which `changed` differs from `base`. */
export const changedPaths = (base: Json, changed: Json): string[] =>
  lostChanges(base, changed, base);
