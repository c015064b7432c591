import { Buffer } from "node:buffer";
import { hash } from "node:crypto";
import type { Json } from "./json.ts";

/** A value as a model or a person reads it: text as it is, anything else as JSON. */
export const textOf = (value: Json): string =>
  typeof value === "string" ? value : JSON.stringify(value);

export const jsonBytes = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/** Returns the first 128 bits of the text's SHA-256, as 32 hex digits. */
export const digest = (text: string): string => hash("sha256", text).slice(0, 32);

/** The longest beginning of `text` that takes about `maxBytes` as JSON, and never more. */
export function head(text: string, maxBytes: number): string {
  let kept = text.slice(0, Math.max(0, maxBytes));
  for (;;) {
    const bytes = jsonBytes(kept) - '""'.length;
    if (bytes <= maxBytes || kept === "") return kept.replace(/[\uD800-\uDBFF]$/, "");
    kept = kept.slice(0, Math.floor((kept.length * maxBytes) / bytes));
  }
}

/** Shortens text as `head` does, and ends it with an ellipsis if anything was cut. */
export function clip(text: string, maxBytes: number): string {
  if (head(text, maxBytes) === text) return text;
  return maxBytes < 3 ? "" : `${head(text, maxBytes - 3)}…`;
}

/** Joins the parts that are there, as paragraphs. */
export const paragraphs = (...parts: (string | false | undefined)[]): string =>
  parts.filter(Boolean).join("\n\n");

/** A digest begins with one of these, by which some services are spread over sixteen objects. */
export const HEX_DIGITS = "0123456789abcdef";
