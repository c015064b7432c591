import { z } from "zod";
import { catching, isObject, type Json, type JsonObject, mapValues } from "../util/json.ts";

/**
 * Accepts any value without walking it, since values reach zod already parsed and bounded in depth.
 */
export const jsonValue = z.unknown().refine((value) => value !== undefined, {
  error: "a value is required",
}) as z.ZodType<Json, Json>;
export const jsonObject = z.record(z.string(), jsonValue);

const HOLDS_SCHEMAS_BY_NAME = [
  "properties",
  "$defs",
  "definitions",
  "patternProperties",
  "dependentSchemas",
  "dependencies",
];
export const HOLDS_SCHEMAS = [
  "items",
  "prefixItems",
  "additionalItems",
  "unevaluatedItems",
  "contains",
  "additionalProperties",
  "unevaluatedProperties",
  "propertyNames",
  "allOf",
  "anyOf",
  "oneOf",
  "not",
  "if",
  "then",
  "else",
];

/** Rebuilds a JSON Schema from the inside out. */
export function mapSchema(
  schema: JsonObject,
  change: (schema: JsonObject, path: string[]) => JsonObject,
  path: string[] = [],
): JsonObject {
  const descend = (inner: Json, at: string[]): Json => {
    if (Array.isArray(inner)) return inner.map((each, index) => descend(each, [...at, `${index}`]));
    return isObject(inner) ? mapSchema(inner, change, at) : inner;
  };
  const rebuilt = mapValues(schema, (value, key) => {
    if (HOLDS_SCHEMAS.includes(key)) return descend(value, [...path, key]);
    if (!HOLDS_SCHEMAS_BY_NAME.includes(key) || !isObject(value)) return value;
    return mapValues(value, (inner, name) => descend(inner, [...path, key, name]));
  });
  return change(rebuilt, path);
}

/** The schema at a pointer such as `#/$defs/order`. One that leads nowhere allows anything. */
export function schemaAt(pointer: string, root: JsonObject): JsonObject {
  let found: Json | undefined = root;
  const decoded = catching(() => decodeURIComponent(pointer));
  for (const step of (decoded.ok ? decoded.value : pointer).split("/").slice(1)) {
    const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
    if (Array.isArray(found)) found = found[Number(key)];
    else found = isObject(found) ? found[key] : undefined;
  }
  return isObject(found) ? found : {};
}

/**
 * Rewrites one schema's keywords from older drafts and OpenAPI 3.0 into draft 2020-12. The schemas
 * inside it must have been rewritten already, as they are under `mapSchema`.
 */
export function inLatestDraft({ nullable, ...schema }: JsonObject): JsonObject {
  for (const [bound, exclusive] of EXCLUSIVE_BOUNDS) {
    if (typeof schema[exclusive] !== "boolean") continue;
    const limit = schema[exclusive] ? schema[bound] : undefined;
    delete schema[exclusive];
    if (limit === undefined) continue;
    schema[exclusive] = limit;
    delete schema[bound];
  }
  if (schema.type === "any") delete schema.type;
  if (nullable === true && schema.type) {
    schema.type = [...new Set([schema.type, "null"].flat())];
    if (Array.isArray(schema.enum)) schema.enum = [...new Set([...schema.enum, null])];
  }
  return isObject(schema.properties) ? withRequiredList(schema, schema.properties) : schema;
}

const EXCLUSIVE_BOUNDS = [
  ["minimum", "exclusiveMinimum"],
  ["maximum", "exclusiveMaximum"],
] as const;

/** In draft 3, each property says for itself whether it is required. */
function withRequiredList(schema: JsonObject, properties: JsonObject): JsonObject {
  const names = Array.isArray(schema.required) ? [...schema.required] : [];
  const plain = mapValues(properties, (property, name) => {
    if (!isObject(property) || typeof property.required !== "boolean") return property;
    const { required, ...rest } = property;
    if (required && !names.includes(name)) names.push(name);
    return rest;
  });
  // This schema's own `required` is still the flag that its parent will read, so the list of its
  // required properties goes under `allOf`.
  if (typeof schema.required === "boolean" && names.length > 0) {
    return {
      ...schema,
      properties: plain,
      allOf: [schema.allOf ?? [], { required: names }].flat(),
    };
  }
  return { ...schema, properties: plain, ...(names.length > 0 && { required: names }) };
}
