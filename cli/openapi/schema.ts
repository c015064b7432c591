// Turns a document's schema into one for a tool. That may allow more than the original, since the
// service checks each request too, but it must never refuse what the original allows.

import { isObject, type Json, type JsonObject } from "../../src/util/json.ts";
import { keywordsOf } from "./keywords.ts";
import { objectAt, objectsAt, requireResolved, type Warn } from "./operations.ts";

/** Schemas that share parts can unfold into a tree that doubles at each level, so both are bounded. */
const DEEPEST = 16;
const MOST_SCHEMAS = 2000;

const HOLDS_VALUES = ["items", "prefixItems", "additionalProperties", "unevaluatedProperties"];

/** One attempt to unfold a schema to some depth. */
interface Walk {
  /** The document's named schemas. */
  named: JsonObject;
  deepest: number;
  count: number;
  problems: Set<string>;
}

/** Where a schema stands. */
interface Position {
  above: JsonObject[];
  /** Those of the schemas above that describe the same value. */
  within: JsonObject[];
  /** All the other schemas that are in force for that value. */
  beside: JsonObject[];
}

/** A schema as plain JSON Schema. Where it contains itself, or is too large, it takes any value. */
export function plainSchema(schema: JsonObject, named: JsonObject, warn: Warn): JsonObject {
  for (let deepest = DEEPEST; ; deepest--) {
    const walk: Walk = { named, deepest, count: 0, problems: new Set() };
    const plain = unfold(schema, { above: [], within: [], beside: [] }, walk);
    if (walk.count > MOST_SCHEMAS && deepest > 1) continue;
    for (const problem of walk.problems) warn(problem);
    return plain;
  }
}

/** A schema with all that it includes through `allOf`, or also through unions. */
export function partsOf(schema: JsonObject, keys = ["allOf", "anyOf", "oneOf"]): JsonObject[] {
  const found = new Set([schema]);
  for (const each of found) {
    for (const part of keys.flatMap((key) => objectsAt(each[key]))) found.add(part);
  }
  return [...found];
}

const STRUCTURE = ["properties", "items", "additionalProperties", "allOf", "anyOf", "oneOf"];

/** A resolved reference is a shallow copy of its target, so the two are known by what they share. */
const isSame = (one: JsonObject, other: JsonObject): boolean =>
  one === other ||
  (STRUCTURE.some((key) => typeof one[key] === "object") &&
    STRUCTURE.every((key) => one[key] === other[key]));

function unfold(schema: JsonObject, position: Position, walk: Walk): JsonObject {
  requireResolved(schema);
  const { above, within, beside } = position;
  const hasInside = STRUCTURE.some((key) => typeof schema[key] === "object");
  const isRepeat = above.some((each) => isSame(each, schema));
  walk.count++;
  // An attempt that has grown too large is thrown away, so it ends as soon as it can.
  const isTooDeep = above.length > walk.deepest || (walk.count > MOST_SCHEMAS && walk.deepest > 1);
  if (hasInside && (isRepeat || isTooDeep)) {
    walk.problems.add(
      isRepeat
        ? "contains itself, and takes any value where it does"
        : "is too large to describe in full, so its deepest parts take any value",
    );
    // Without this, the keys that it stands for would be refused as undeclared.
    return { additionalProperties: true };
  }

  const subtypes = subtypesOf(schema, within, walk.named);
  if (subtypes.length > 0) {
    // A subtype includes this schema again, which is no recursion, and the schema may also stand alone.
    const itself = unfold({ ...schema, discriminator: null }, position, walk);
    const forms = subtypes.map((each) => unfold(each, position, walk));
    return { anyOf: [itself, ...forms] };
  }

  const family = [...beside, ...partsOf(schema, ["allOf"])];
  const inside = (value: Json): Json => {
    if (Array.isArray(value)) return value.map(inside);
    return isObject(value)
      ? unfold(value, { above: [...above, schema], within: [], beside: [] }, walk)
      : value;
  };
  const alongside = (part: JsonObject): JsonObject =>
    unfold(
      part,
      {
        above: [...above, schema],
        within: [...within, schema],
        beside: [...beside, schema, ...siblings(part)],
      },
      walk,
    );
  const siblings = (part: JsonObject): JsonObject[] =>
    objectsAt(schema.allOf)
      .filter((each) => each !== part)
      .flatMap((each) => partsOf(each, ["allOf"]));

  const plain = keywordsOf(schema, (problem) => walk.problems.add(problem));
  for (const key of HOLDS_VALUES) {
    if (schema[key] !== undefined) plain[key] = inside(schema[key]);
  }
  Object.assign(plain, membersOf(schema, family, inside));
  // Each part would refuse the keys of the others. A key that none declares is refused anyway.
  const others = [...beside, ...partsOf(schema).slice(1)];
  if (others.some((each) => each.properties)) {
    if (plain.additionalProperties === false) delete plain.additionalProperties;
    if (plain.unevaluatedProperties === false) delete plain.unevaluatedProperties;
  }
  return withNull({ ...plain, ...combinersOf(schema, position, alongside) }, schema);
}

/** A schema's properties, less those that only the service may set. */
function membersOf(
  schema: JsonObject,
  family: JsonObject[],
  inside: (value: Json) => Json,
): JsonObject {
  const isSent = (name: Json): boolean =>
    !family
      .flatMap((each) => partsOf(objectAt(objectAt(each.properties)[String(name)]), ["allOf"]))
      .some((each) => each.readOnly === true);
  const members: JsonObject = {};
  const properties = Object.entries(objectAt(schema.properties))
    .filter(([name]) => isSent(name))
    .map(([name, value]): [string, Json] => [name, inside(value ?? {})]);
  const { propertyName: tag } = objectAt(schema.discriminator);
  const declaresTag = (each: JsonObject): boolean => `${tag}` in objectAt(each.properties);
  if (typeof tag === "string" && !partsOf(schema).some(declaresTag)) {
    properties.push([tag, { type: "string" }]);
  }
  if (schema.properties || properties.length > 0)
    members.properties = Object.fromEntries(properties);

  const required = Array.isArray(schema.required) ? schema.required.filter(isSent) : [];
  if (required.length > 0) members.required = [...new Set(required.map(String))];
  // The service checks the keys, with patterns that JavaScript may not be able to read.
  if (isObject(schema.patternProperties)) members.additionalProperties = true;
  return members;
}

/**
 * Each `oneOf` becomes an `anyOf`. Its branches often overlap, or differ only in a discriminator or a
 * read-only property, and a value that fitted two of them would be refused. What a condition brings
 * is declared and not demanded, for a like reason.
 */
function combinersOf(
  schema: JsonObject,
  { within, beside }: Position,
  alongside: (part: JsonObject) => JsonObject,
): JsonObject {
  // A subtype that is already being unfolded has been chosen from the union of its parent.
  const isChosen = (branch: JsonObject): boolean => within.some((each) => isSame(each, branch));
  const [union, ...others] = [objectsAt(schema.oneOf), objectsAt(schema.anyOf)]
    .filter((branches) => branches.length > 0 && !branches.some(isChosen))
    .map((branches) => ({ anyOf: branches.map(alongside) }));
  // The union of a parent has this schema as a branch, and this schema has the parent as a part.
  const parts = objectsAt(schema.allOf).filter((part) => !isChosen(part));
  const conditions = objectsAt([
    schema.if ?? null,
    schema.then ?? null,
    schema.else ?? null,
    ...Object.values(objectAt(schema.dependentSchemas)),
  ]);
  const known = [...beside, ...partsOf(schema, ["allOf"])].flatMap(ownKeysOf);
  const loose = [
    ...conditions.flatMap(keysOf),
    ...[union, ...others].flatMap((each) => unsharedKeysOf(each?.anyOf ?? [])),
  ].filter((name) => !known.includes(name));
  const declared = { properties: Object.fromEntries(loose.map((name) => [name, {}])) };
  const allOf = [...parts.map(alongside), ...others, ...(loose.length > 0 ? [declared] : [])];
  return { ...(allOf.length > 0 && { allOf }), ...union };
}

const ownKeysOf = ({ properties }: JsonObject): string[] => Object.keys(objectAt(properties));
const keysOf = (schema: JsonObject): string[] => partsOf(schema).flatMap(ownKeysOf);

/** A value may fit one branch and also have a key of another, which would be refused as undeclared. */
function unsharedKeysOf(branches: JsonObject[]): string[] {
  const ofMaps = branches.filter(({ type = "object" }) => [type].flat().includes("object"));
  const lists = ofMaps.map(keysOf);
  // A branch that lists no keys allows any, and would no longer if some were listed beside it.
  if (lists.some((keys) => keys.length === 0)) return [];
  return lists.flat().filter((key) => !lists.every((keys) => keys.includes(key)));
}

/** The named schemas that may stand in for one which has a discriminator and no union. */
function subtypesOf(schema: JsonObject, within: JsonObject[], named: JsonObject): JsonObject[] {
  if (!isObject(schema.discriminator) || schema.oneOf || schema.anyOf) return [];
  const mapped = Object.values(objectAt(schema.discriminator.mapping)).map(
    (target) => named[String(target).replace(/^.*\//, "")],
  );
  const subtypes = objectsAt(Object.values(named)).filter(
    (each) =>
      !isSame(each, schema) &&
      (mapped.includes(each) || partsOf(each, ["allOf"]).some((part) => isSame(part, schema))),
  );
  const isChosen = within.some((one) => subtypes.some((other) => isSame(one, other)));
  return isChosen ? [] : subtypes;
}

/** OpenAPI 3.0 has `nullable` for this, and documents put it beside references and unions too. */
function withNull(plain: JsonObject, { nullable }: JsonObject): JsonObject {
  if (nullable !== true) return plain;
  if (plain.allOf || plain.anyOf || "const" in plain) {
    const { description, ...rest } = plain;
    const forms = Object.keys(rest).join() === "anyOf" ? objectsAt(rest.anyOf) : [rest];
    return { ...(description && { description }), anyOf: [...forms, { type: "null" }] };
  }
  return {
    ...plain,
    ...(plain.type && { type: [...new Set([plain.type, "null"].flat())] }),
    ...(Array.isArray(plain.enum) && { enum: [...new Set([...plain.enum, null])] }),
  };
}
