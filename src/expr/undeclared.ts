// JSON Schema allows any key that it does not forbid. No rule or approval looks at such a key, though
// a service may act on it, so a tool's arguments may have only the keys that their schema declares.

import { isObject, type Json, type JsonObject } from "../util/json.ts";
import { clip } from "../util/text.ts";
import { suggest } from "./checker.ts";
import {
  mapIn,
  namesIn,
  outlineOf,
  type Selector,
  schemasOfItem,
  schemasOfKey,
} from "./outline.ts";
import { type Parts, partsOf } from "./validate.ts";

const MOST_NAMED = 10;
const NAME_BYTES = 200;
/** A branch that has not failed after following this many references is a likely one. */
const GLANCE_VISITS = 4;

/** Names the keys of a value that its schema does not declare. The value must match the schema. */
export function undeclaredKeys(schema: JsonObject, value: Json): string | undefined {
  const parts = partsOf(schema);
  const problems: string[] = [];

  function visit(written: Json[], each: Json, path: string): void {
    if (typeof each !== "object" || each === null || written.length === 0) return;
    const outline = outlineOf(written, selectorFor(each, parts));
    if (Array.isArray(each)) {
      for (const [index, item] of each.entries()) {
        visit(schemasOfItem(outline, index), item, `${path}${index}.`);
      }
      return;
    }
    const names = namesIn(outline);
    for (const [key, item] of Object.entries(each)) {
      if (problems.length >= MOST_NAMED) return;
      const inner = schemasOfKey(outline, key);
      if (!outline.isClosed || names.has(key) || inner.some(Boolean)) {
        visit(inner, item, `${path}${key}.`);
      } else {
        const name = clip(path + key, NAME_BYTES);
        problems.push(`There is no parameter "${name}".${suggest(key, [...names])}`);
      }
    }
  }

  visit([parts.root], value, "");
  return problems.join(" ") || undefined;
}

const selectorFor = (value: Json, { targetOf, fits }: Parts): Selector => ({
  targetOf,

  // The union is known to hold, so a branch that is left alone need not be checked to its depths.
  // Doing that at each level of a recursive schema would check the deepest values many times.
  branches(union) {
    const likely = union.filter((branch) => fits(branch, value, GLANCE_VISITS) !== false);
    return likely.length > 1 ? likely.filter((branch) => fits(branch, value)) : likely;
  },

  consequences(schema) {
    const dependents = [schema.dependentSchemas, schema.dependencies]
      .flatMap((each) => Object.entries(mapIn(each)))
      .filter(([key]) => isObject(value) && Object.hasOwn(value, key))
      .map(([, dependent]) => dependent);
    if (schema.if === undefined) return dependents;
    return [...dependents, (fits(schema.if, value) ? schema.then : schema.else) ?? true];
  },
});
