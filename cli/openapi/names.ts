// Turns a document's names, which may be in any script, into those that a config allows.

import anyAscii from "any-ascii";

const LONGEST = 64;

const words = (text: string): string =>
  anyAscii(text)
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/[^a-z\d]+/gi, "_")
    .replace(/^_|_$/g, "");

export const configNameOf = (text: string): string =>
  words(text)
    .toLowerCase()
    .replace(/^(?![a-z])/, "op_")
    .slice(0, LONGEST);

export const variableNameOf = (text: string): string =>
  words(text)
    .toUpperCase()
    .replace(/^(?=\d|TROIKA_|$)/, "API_");

/** A distinct name for each operation. One whose id has no letters is named after its method and path. */
export function toolNamesOf(operations: { id: string; method: string; path: string }[]): string[] {
  const wanted = operations.map(({ id, method, path }) =>
    configNameOf(/\p{L}/u.test(id) && words(id) ? id : `${method} ${path}`),
  );
  const taken = new Set(wanted);
  return wanted.map((name, index) => {
    if (wanted.indexOf(name) === index) return name;
    let free = name;
    for (let count = 2; taken.has(free); count++) {
      free = `${name.slice(0, LONGEST - `_${count}`.length)}_${count}`;
    }
    taken.add(free);
    return free;
  });
}
