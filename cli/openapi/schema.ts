import { compilePattern } from "../../src/expr/pattern.ts";
import { HOLDS_SCHEMAS, inLatestDraft } from "../../src/expr/schema.ts";
import { isObject, type Json, type JsonObject, mapValues } from "../../src/util/json.ts";
import { fail } from "../output.ts";
import { objectAt } from "./operations.ts";

/** These keywords cost a model tokens, and tell it nothing that it needs. */
const NOT_FOR_MODELS =
  /^(x-.*|\$.*|examples?|xml|externalDocs|discriminator|title|deprecated|readOnly|writeOnly)$/;
/** Schemas that share parts can unfold into a tree that doubles at each level. */
const DEEPEST = 8;

export function requireResolved(value: JsonObject): void {
  if (typeof value.$ref === "string")
    fail(
      `The reference ${value.$ref} leads nowhere in this file. Bundle the document into one file first.`,
    );
}

/** A schema as plain JSON Schema. Where it contains itself, it takes any value. */
export function plainSchema(schema: JsonObject, above: JsonObject[] = []): JsonObject {
  requireResolved(schema);
  if (above.includes(schema) || above.length > DEEPEST) return {};
  const descend = (inner: Json): Json => {
    if (Array.isArray(inner)) return inner.map(descend);
    return isObject(inner) ? plainSchema(inner, [...above, schema]) : inner;
  };
  const isSent = (name: Json): boolean =>
    !objectAt(objectAt(schema.properties)[String(name)]).readOnly;
  // The service checks its own patterns, so one that RE2 cannot run is left to it.
  const isUsable = (key: string): boolean =>
    !NOT_FOR_MODELS.test(key) && (key !== "pattern" || compilePattern(String(schema.pattern)).ok);
  const kept = Object.fromEntries(Object.entries(schema).filter(([key]) => isUsable(key)));
  return inLatestDraft(
    mapValues(kept, (value, key) => {
      if (key === "required" && Array.isArray(value)) return value.filter(isSent);
      if (key === "patternProperties") return mapValues(objectAt(value), descend);
      if (key !== "properties") return HOLDS_SCHEMAS.includes(key) ? descend(value) : value;
      return mapValues(
        Object.fromEntries(Object.entries(objectAt(value)).filter(([name]) => isSent(name))),
        descend,
      );
    }),
  );
}
