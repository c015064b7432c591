import { isObject, type Json, type JsonObject } from "../util/json.ts";
import { mismatch } from "./validate.ts";

/** A value with the defaults of its JSON Schema filled in, at any depth. */
export function withDefaultsOf(root: JsonObject, value: Json): Json {
  const fits = (schema: JsonObject, each: Json): boolean => !mismatch(schema, each, root);

  /** The schemas whose defaults are being filled in. A default that leads back to one stays as written. */
  const defaulting = new Set<JsonObject>();

  /** `applied` are the schemas that have been applied to this value, which a `$ref` may lead back to. */
  function fill(schema: Json | undefined, given: Json, applied: Json[] = []): Json {
    if (!isObject(schema) || typeof given !== "object" || applied.includes(schema)) return given;
    if (defaulting.has(schema)) return given;
    const branch = listOf(schema.anyOf ?? schema.oneOf).find(
      (each) => isObject(each) && fits(each, given),
    );
    return [targetOf(schema), ...listOf(schema.allOf), branch].reduce<Json>(
      (filled, each) => fill(each, filled, [...applied, schema]),
      fillInside(schema, given),
    );
  }

  function fillInside(schema: JsonObject, given: Json): Json {
    if (Array.isArray(given)) {
      const first = listOf(schema.prefixItems ?? schema.items);
      return given.map((item, index) => fill(first[index] ?? schema.items, item));
    }
    if (!isObject(given)) return given;
    const properties = new Map(
      isObject(schema.properties) ? Object.entries(schema.properties) : [],
    );
    const entries = Object.entries(given).map(([key, item]): [string, Json] => [
      key,
      fill(properties.get(key) ?? schema.additionalProperties, item),
    ]);
    defaulting.add(schema);
    for (const [key, property] of properties) {
      const fallback = Object.hasOwn(given, key) ? undefined : defaultOf(property);
      if (fallback !== undefined) entries.push([key, fill(property, fallback)]);
    }
    defaulting.delete(schema);
    return Object.fromEntries(entries);
  }

  /** Generated schemas often give text the default null, which they would then refuse. */
  function defaultOf(schema: Json): Json | undefined {
    if (!isObject(schema)) return undefined;
    const fallback = "default" in schema ? schema.default : targetOf(schema)?.default;
    return fallback !== undefined && fits(schema, fallback) ? fallback : undefined;
  }

  /** The schema that a `$ref` within the same document names. */
  function targetOf({ $ref }: JsonObject): JsonObject | undefined {
    if (typeof $ref !== "string" || !$ref.startsWith("#")) return undefined;
    const target = $ref
      .split("/")
      .slice(1)
      .reduce<Json | undefined>((at, key) => (isObject(at) ? at[key] : undefined), root);
    return isObject(target) ? target : undefined;
  }

  return hasDefaults(root) ? fill(root, value) : value;
}

const listOf = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);

const hasDefaults = (schema: Json): boolean =>
  typeof schema === "object" &&
  Object.entries(schema ?? {}).some(([key, inner]) => key === "default" || hasDefaults(inner));
