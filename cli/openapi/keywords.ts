// Picks the keywords of one schema that hold no other schemas.

import { compilePattern } from "../../src/expr/pattern.ts";
import { inLatestDraft } from "../../src/expr/schema.ts";
import { catching, type Json, type JsonObject } from "../../src/util/json.ts";
import { textOf } from "../../src/util/text.ts";
import type { Warn } from "./operations.ts";

/** Any keyword but these would cost a model tokens, and tell it nothing that it needs. */
const KEPT = /^(type|format|enum|const|pattern|uniqueItems|dependentRequired)$/;
const BOUNDS = /^(multipleOf|(exclusiveM|m)(in|ax)imum|(min|max)(Length|Items|Properties))$/;
const TYPES = ["string", "number", "integer", "boolean", "array", "object", "null"];

export function keywordsOf(schema: JsonObject, warn: Warn): JsonObject {
  const kept = Object.entries(schema).flatMap(([key, value]): [string, Json][] => {
    if (value === null && key !== "const") return [];
    if (!BOUNDS.test(key)) return KEPT.test(key) ? [[key, value]] : [];
    const bound = typeof value === "string" && value.trim() ? Number(value) : value;
    if (typeof bound === "boolean" || Number.isFinite(bound)) return [[key, bound]];
    warn(`has a ${key} that is not a number, which is left out`);
    return [];
  });
  const { type, pattern, enum: choices, ...plain } = inLatestDraft(Object.fromEntries(kept));
  // YAML reads an unquoted null in a list of types as a value.
  const types = [type ?? []].flat().map((each) => String(each).trim().toLowerCase());
  const unknown = types.find((each) => !TYPES.includes(each));
  if (unknown !== undefined) warn(`has the unknown type "${unknown}", and takes any value there`);
  const isKnown = types.length > 0 && unknown === undefined;
  // The service checks its own patterns, so one that RE2 cannot run, or that has the slashes of a
  // literal in JavaScript around it, is left to it.
  const isUsable =
    typeof pattern === "string" && !/^\/\^.*\/[a-z]*$/.test(pattern) && compilePattern(pattern).ok;
  const description = descriptionOf(schema);
  return {
    ...(isKnown && { type: Array.isArray(type) ? types : types.join() }),
    ...(description && { description }),
    ...(isUsable && { pattern }),
    ...(Array.isArray(choices) && choicesOf(choices, types)),
    ...plain,
  };
}

/** A default says what the service assumes. As a keyword, it would be filled in and sent. */
function descriptionOf({ description, default: fallback = null }: JsonObject): string {
  const text = typeof description === "string" ? description.trim() : "";
  const written = catching(() => JSON.stringify(fallback));
  return fallback === null || !written.ok ? text : `${text} Default: ${written.value}.`.trim();
}

/** Documents often list choices of another type than their own, and then no value would be valid. */
function choicesOf(choices: Json[], types: string[]): JsonObject {
  const [type, other] = types.filter((each) => each !== "null");
  if (choices.length === 0 || (type === "array" && !choices.some(Array.isArray))) return {};
  const converted = (choice: Json): Json => {
    if (choice === null || other) return choice;
    if (type === "string") return textOf(choice);
    if (typeof choice !== "string") return choice;
    if (type === "boolean") return choice === "true";
    const isNumber = (type === "integer" || type === "number") && Number.isFinite(Number(choice));
    return isNumber ? Number(choice) : choice;
  };
  return { enum: [...new Set(choices.map(converted))] };
}
