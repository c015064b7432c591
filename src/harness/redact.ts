import { compilePattern } from "../expr/pattern.ts";
import { isObject, type Json, wordsIn } from "../util/json.ts";
import type { Redaction } from "./config.ts";
import { MASKS } from "./masks.ts";

/**
 * Masks secrets and whatever the rules name, in keys, strings and numbers alike. Mask a value before
 * it is turned into text, since escaping changes what the masks would see.
 */
export function redact(value: Json, secrets: string[], rules: Redaction[]): Json {
  if (secrets.length + rules.length === 0) return value;
  const mask = maskerOf(secrets, rules);
  const walk = (each: Json): Json => {
    if (Array.isArray(each)) return each.map(walk);
    if (isObject(each)) {
      const entries = Object.entries(each).map(([key, item], index): [string, Json] => {
        const masked = mask(key);
        // Two keys that are masked alike would overwrite each other, so each keeps its place.
        return [masked === key || index === 0 ? masked : `${masked} ${index + 1}`, walk(item)];
      });
      return Object.fromEntries(entries);
    }
    if (typeof each !== "string" && typeof each !== "number") return each;
    const masked = mask(String(each));
    return masked === String(each) ? each : masked;
  };
  return walk(value);
}

export const redactText = (text: string, secrets: string[], rules: Redaction[] = []): string =>
  maskerOf(secrets, rules)(text);

function maskerOf(secrets: string[], rules: Redaction[]): (text: string) => string {
  // The longest goes first, so that a secret within another leaves no rest behind.
  const forms = [...new Set(secrets.flatMap(formsOf))].sort((a, b) => b.length - a.length);
  return (text) => {
    let masked = text;
    for (const form of forms) masked = masked.replaceAll(form, "[secret]");
    for (const rule of rules) {
      masked = typeof rule === "string" ? MASKS[rule](masked) : maskPattern(masked, rule.pattern);
    }
    return masked;
  };
}

/** A service may echo a secret as it was sent in a URL, or within JSON or a page of its own. */
function formsOf(secret: string): string[] {
  const inJson = JSON.stringify(secret).slice(1, -1);
  const inPage = secret.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return [
    secret,
    encodeURIComponent(secret),
    new URLSearchParams([["", secret]]).toString().slice(1),
    new URL(`http://host?${secret}`).href.slice("http://host/?".length),
    inJson,
    inJson.replaceAll("/", "\\/"),
    inPage,
    inPage.replaceAll('"', "&quot;").replaceAll("'", "&#39;"),
  ];
}

function maskPattern(text: string, source: string): string {
  const pattern = compilePattern(source);
  return pattern.ok ? pattern.value.matcher(text).replaceAll("[redacted]") : "[redacted]";
}

const MARK = /\[(?:secret|redacted|email|card|phone)\]/;

/**
 * Says why a write cannot have these arguments, if one of them is only the mark that a mask left. The
 * service would get the mark in place of the id. With `anywhere`, a mark within a longer text counts too.
 */
export function maskedValueIn(args: Json, anywhere = false): string | undefined {
  for (const text of wordsIn(args)) {
    const [mark] = MARK.exec(text) ?? [];
    if (mark && (anywhere || mark === text))
      return `It would send ${mark}, which stands for a value that was masked.`;
  }
  return undefined;
}
