import { compilePattern } from "../expr/pattern.ts";
import { isObject, type Json } from "../util/json.ts";
import type { Redaction } from "./config.ts";

// Every repetition in these is bounded, so each scans in linear time.
const EMAIL = /[\p{L}\d._%+'-]{1,64}@[\p{L}\d-]{1,63}(?:\.[\p{L}\d-]{1,63}){1,8}/gu;
const DIGIT_GROUPS = /(?<!\d)\d{3,19}(?!\d)(?:[ -]\d{1,19}(?!\d)){0,40}/g;
const PHONE =
  /(?<![\w+-])(?:\+\d(?:[ .()-]{0,2}\d){7,14}|(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}|1[3-9]\d{9})(?![\w-])/g;

const BUILT_IN = {
  email: (text: string) => (text.includes("@") ? text.replace(EMAIL, "[email]") : text),
  card: (text: string) => text.replace(DIGIT_GROUPS, maskCards),
  phone: (text: string) => text.replace(PHONE, "[phone]"),
};

export function redactText(text: string, secrets: string[], rules: Redaction[] = []): string {
  let masked = text;
  for (const secret of secrets) {
    masked = masked.replaceAll(secret, "[secret]");
    masked = masked.replaceAll(encodeURIComponent(secret), "[secret]");
  }
  for (const rule of rules) {
    masked = typeof rule === "string" ? BUILT_IN[rule](masked) : maskPattern(masked, rule.pattern);
  }
  return masked;
}

/** Masks keys, strings and numbers alike. */
export function redact(value: Json, secrets: string[], rules: Redaction[]): Json {
  if (secrets.length + rules.length === 0) return value;
  const mask = (text: string): string => redactText(text, secrets, rules);
  const walk = (each: Json): Json => {
    if (Array.isArray(each)) return each.map(walk);
    if (isObject(each)) {
      return Object.fromEntries(Object.entries(each).map(([key, item]) => [mask(key), walk(item)]));
    }
    if (typeof each !== "string" && typeof each !== "number") return each;
    const masked = mask(String(each));
    return masked === String(each) ? each : masked;
  };
  return walk(value);
}

function maskPattern(text: string, source: string): string {
  const pattern = compilePattern(source);
  return pattern.ok ? pattern.value.matcher(text).replaceAll("[redacted]") : "[redacted]";
}

/** A card's number may have other numbers beside it, such as its expiry. */
function maskCards(run: string): string {
  const groups = [...run.matchAll(/\d+/g)];
  for (const [from, first] of groups.entries()) {
    let digits = "";
    let end: number | undefined;
    for (const group of groups.slice(from, from + 6)) {
      digits += group[0];
      if (isCard(digits)) end = group.index + group[0].length;
    }
    if (end) return `${run.slice(0, first.index)}[card]${maskCards(run.slice(end))}`;
  }
  return run;
}

function isCard(digits: string): boolean {
  if (!/^[2-6]\d{12,18}$/.test(digits)) return false;
  const luhnSum = [...digits].reverse().reduce((sum, digit, place) => {
    const weighted = Number(digit) * (1 + (place % 2));
    return sum + (weighted > 9 ? weighted - 9 : weighted);
  }, 0);
  return luhnSum % 10 === 0;
}
