import type { Result } from "../api/client.ts";
import type { Json, JsonObject } from "../api/shapes.ts";

/** Whether a value of this schema is typed as JSON, and not as plain text. */
export const takesJson = (schema: Json | undefined): boolean =>
  schema !== undefined && schema !== null && (schema as JsonObject).type !== "string";

export function readInput(text: string, isJson: boolean): Result<Json> {
  if (!isJson) return { ok: true, value: text };
  try {
    return { ok: true, value: JSON.parse(text) };
  } catch (thrown) {
    return { ok: false, message: `That is not valid JSON. ${(thrown as Error).message}` };
  }
}

/** A value in a schema's shape, for a person to fill in. */
export function blankOf(schema: Json | undefined): Json {
  const { type, properties, format, minimum, enum: choices } = (schema ?? {}) as JsonObject;
  if (Array.isArray(choices)) return choices[0] ?? null;
  if (format === "date") return new Date().toISOString().slice(0, 10);
  if (type === "number" || type === "integer") return minimum ?? 0;
  if (type === "boolean") return false;
  if (type === "array") return [];
  if (type !== "object") return "";
  const fields = Object.entries(properties ?? {});
  return Object.fromEntries(fields.map(([name, field]) => [name, blankOf(field)]));
}
