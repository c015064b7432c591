import { format, type OutputUnit, Validator } from "@cfworker/json-schema";
import { z } from "zod";
import { catching, isObject, type Json, type JsonObject, mapValues } from "../util/json.ts";
import { compilePattern } from "./pattern.ts";

/**
 * Accepts any value without walking it, since values reach zod already parsed and bounded in depth.
 */
export const jsonValue = z.unknown().refine((value) => value !== undefined, {
  error: "a value is required",
}) as z.ZodType<Json>;
export const jsonObject = z.record(z.string(), jsonValue);

const HOLDS_SCHEMAS_BY_NAME = [
  "properties",
  "$defs",
  "definitions",
  "patternProperties",
  "dependentSchemas",
  "dependencies",
];
const HOLDS_SCHEMAS = [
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

// The library's expression for this format backtracks badly.
format.url = (text) => URL.canParse(text);

/** The library would run `pattern` on a backtracking engine, so each becomes a format on RE2. */
function withLinearPattern({ pattern, ...schema }: JsonObject): JsonObject {
  const compiled = typeof pattern === "string" ? compilePattern(pattern) : undefined;
  if (!compiled?.ok) return schema;
  const name = `/${pattern}/`;
  format[name] = (text) => compiled.value.matcher(text).find();
  const others = Array.isArray(schema.allOf) ? schema.allOf : [];
  return { ...schema, allOf: [...others, { format: name }] };
}

const validators = new WeakMap<JsonObject, Validator>();

/** How a value differs from a JSON Schema, in words that say what to change. `root` is the schema that this is a part of. */
export function mismatch(
  schema: JsonObject | undefined,
  value: Json,
  root = schema,
): string | undefined {
  if (!schema) return undefined;
  const result = catching(() => {
    const validator =
      validators.get(schema) ??
      new Validator(
        mapSchema({ ...definitionsIn(root), ...schema }, (each) =>
          withLinearPattern(inLatestDraft(each)),
        ),
        "2020-12",
        false,
      );
    validators.set(schema, validator);
    return validator.validate(value).errors;
  });
  if (!result.ok) return `the schema cannot be applied: ${result.message.split("\n", 1)[0]}`;
  return result.value.length > 0 ? describe(result.value) : undefined;
}

const definitionsIn = ({ $defs = {}, definitions = {} }: JsonObject = {}): JsonObject => ({
  $defs,
  definitions,
});

/**
 * An error under one of these keywords only says that something inside failed, and that has an
 * error of its own.
 */
const WRAPPERS = new Set([...HOLDS_SCHEMAS, "properties", "$ref"]);

function describe(errors: OutputUnit[]): string {
  const causes = errors.filter(({ keyword }) => !WRAPPERS.has(keyword)).slice(0, 10);
  // The library also reports a property that failed its own schema as an additional one.
  const explained = (at: string): boolean =>
    causes.some((each) => each.keyword !== "false" && `${each.instanceLocation}/`.startsWith(at));
  return (causes.length > 0 ? causes : errors.slice(0, 10))
    .filter((each) => each.keyword !== "false" || !explained(`${each.instanceLocation}/`))
    .map(({ instanceLocation, keyword, error }) => {
      const place = decodeURI(instanceLocation).slice(2).replaceAll("/", ".");
      const problem = keyword === "false" ? "This is not allowed." : error;
      return place ? `${place}: ${problem}` : problem;
    })
    .join(" ");
}
