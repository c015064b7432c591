import { isObject, type Json } from "../../util/json.ts";
import { clip, head, jsonBytes, textOf } from "../../util/text.ts";
import { identifiersIn, listWithin } from "./identifiers.ts";

export const READ_RESULT = "read_result";

/**
 * Shortens a value that is too large for a prompt to its beginning, its outline and the identifiers
 * in the rest.
 */
export function excerpt(value: Json, handle: string | undefined, maxBytes: number): string {
  const text = textOf(value);
  const how = handle ? ` For the rest, call ${READ_RESULT} with the handle ${handle}.` : "";
  const shape = typeof value === "object" ? ` Outline: ${clip(outline(value), maxBytes / 8)}` : "";
  const full = {
    note: `\n[Only the beginning of ${text.length} characters.${how}${shape}`,
    label: "\nIdentifiers further on: ",
  };
  // Where there is very little room, the identifiers matter more than the explanation.
  const { note, label } = jsonBytes(full) < maxBytes * 0.6 ? full : { note: "[…", label: " " };
  const room = maxBytes - jsonBytes(`${note}${label}]`);
  if (room <= 0) return clip(text, maxBytes);

  const surelyShown = head(text, room * 0.5);
  const later = identifiersIn(value, room / 6).filter((word) => !surelyShown.includes(word));
  const identifiers = listWithin(later, room * 0.5);
  return `${head(text, room - identifiers.length)}${note}${identifiers && label + identifiers}]`;
}

function outline(value: Json, depth = 3): string {
  if (Array.isArray(value)) {
    const [first] = value;
    const each = depth > 0 && first !== undefined ? ` of ${outline(first, depth - 1)}` : "";
    return `[${value.length}${each}]`;
  }
  if (!isObject(value)) return value === null ? "null" : typeof value;
  const entries = Object.entries(value);
  if (depth === 0) return `{${entries.length} keys}`;
  const shown = entries.slice(0, 20).map(([key, item]) => `${key}: ${outline(item, depth - 1)}`);
  return `{${shown.join(", ")}${entries.length > shown.length ? ", …" : ""}}`;
}
