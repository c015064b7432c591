import { format, type OutputUnit, Validator } from "@cfworker/json-schema";
import { z } from "zod";
import { attempt, isObject, type Json, type JsonObject, mapValues } from "./json.ts";
import { compilePattern } from "./pattern.ts";

/** Any JSON. Values reach zod already parsed, and bounded in depth. */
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

/** How a value differs from a JSON Schema, in words that say what to change. */
export function mismatch(schema: JsonObject | undefined, value: Json): string | undefined {
  if (!schema) return undefined;
  const result = attempt(() => {
    const validator =
      validators.get(schema) ??
      new Validator(mapSchema(schema, withLinearPattern), "2020-12", false);
    validators.set(schema, validator);
    return validator.validate(value).errors;
  });
  if (!result.ok) return `the schema cannot be applied: ${result.message.split("\n", 1)[0]}`;
  return result.value.length > 0 ? describe(result.value) : undefined;
}

/** These only say that something inside them failed, which has its own line. */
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
