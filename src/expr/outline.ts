// Which keys a JSON Schema declares at one place in a value. Several of its parts may speak of that
// place, through references, combiners and conditions.

import { isObject, type Json, type JsonObject } from "../util/json.ts";
import { memo } from "../util/memo.ts";

/** Says which parts of a schema are in force at one place. */
export interface Selector {
  targetOf(schema: JsonObject): Json | undefined;
  /** Picks among the branches of an `anyOf` or a `oneOf`. */
  branches(union: Json[]): Json[];
  /** Picks among the schemas under `then`, `else` and `dependentSchemas`. */
  consequences(schema: JsonObject): Json[];
}

export interface Outline {
  /** Every schema that is in force here. */
  schemas: JsonObject[];
  /** Properties are listed here, and nothing allows other keys. */
  isClosed: boolean;
}

export const listIn = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);
export const mapIn = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});

/** Gathers all that is in force at a place, from the schemas that were written for it. */
export function outlineOf(written: Json[], selector: Selector): Outline {
  const listing = new Map<JsonObject, boolean>();

  /** Takes a schema in, and returns whether it lists properties, itself or through its parts. */
  function take(schema: Json | undefined): boolean {
    if (!isObject(schema)) return false;
    const known = listing.get(schema);
    if (known !== undefined) return known;
    // A reference may lead back to this schema.
    listing.set(schema, false);
    const parts = [selector.targetOf(schema), ...listIn(schema.allOf)];
    const lists = [
      Object.keys(mapIn(schema.properties)).length > 0,
      ...[...parts, ...selector.consequences(schema)].map(take),
      ...[schema.anyOf, schema.oneOf].filter(Array.isArray).map(takeUnion),
    ].includes(true);
    listing.set(schema, lists);
    return lists;
  }

  /** One branch that lists nothing is enough to allow any key. */
  function takeUnion(union: Json[]): boolean {
    const lists = selector.branches(union).map(take);
    return lists.length > 0 && !lists.includes(false);
  }

  const lists = written.map(take).includes(true);
  const schemas = [...listing.keys()];
  return { schemas, isClosed: lists && !schemas.some(allowsOthers) };
}

const allowsOthers = ({ additionalProperties, unevaluatedProperties }: JsonObject): boolean =>
  Boolean(additionalProperties || unevaluatedProperties);

/** The keys that are declared by name. A key that a schema demands or tests is one that it expects. */
export function namesIn({ schemas }: Outline): Set<string> {
  const names = schemas.flatMap((schema) => [
    ...Object.keys(mapIn(schema.properties)),
    ...listIn(schema.required),
    ...Object.keys(mapIn(mapIn(schema.if).properties)),
    ...listIn(mapIn(schema.if).required),
    ...[schema.dependentRequired, schema.dependentSchemas, schema.dependencies]
      .flatMap((dependents) => Object.entries(mapIn(dependents)))
      .flatMap(([name, others]) => [name, ...listIn(others)]),
  ]);
  return new Set(names.filter((name) => typeof name === "string"));
}

/** The schemas that were written for the value under a key. */
export function schemasOfKey({ schemas }: Outline, key: string): Json[] {
  const found = schemas.flatMap((schema) => {
    const properties = mapIn(schema.properties);
    const own = Object.entries(mapIn(schema.patternProperties))
      .filter(([pattern]) => keyPattern(pattern).test(key))
      .map(([, inner]) => inner);
    if (Object.hasOwn(properties, key)) own.push(properties[key] ?? true);
    return own.length > 0 ? own : (schema.additionalProperties ?? []);
  });
  return found.length > 0 ? found : schemas.flatMap((each) => each.unevaluatedProperties ?? []);
}

/** The validator reads these patterns in this way, and the two must agree on what matches. */
const keyPattern = memo(200, (pattern) => new RegExp(pattern, "u"));

/** The schemas that were written for one item of a list, in the latest draft or an older one. */
export function schemasOfItem({ schemas }: Outline, index: number): Json[] {
  const found = schemas.flatMap(({ prefixItems, items, additionalItems }) => {
    const rest = Array.isArray(items) ? additionalItems : items;
    return listIn(prefixItems ?? items)[index] ?? rest ?? [];
  });
  return found.length > 0 ? found : schemas.flatMap((each) => each.unevaluatedItems ?? []);
}
