import { error, isObject, type Json, mapValues, ok, type Result } from "../util/json.ts";
import { memo } from "../util/memo.ts";
import { textOf } from "../util/text.ts";
import { evaluate, type Scope } from "./expression.ts";

export type TemplatePart = { text: string } | { expression: string };

/** Fills a template. Values are put in as they are, and never read as templates themselves. */
export function render(template: Json, scope: Scope): Result<Json> {
  if (typeof template === "string") {
    const parts = splitTemplate(template);
    const only = parts.ok && parts.value.length === 1 ? parts.value[0] : undefined;
    if (only && "expression" in only) return evaluate(only.expression, scope);
    return renderText(template, scope);
  }
  if (typeof template !== "object" || template === null) return ok(template);
  const entries: [string, Json][] = [];
  for (const [key, item] of Object.entries(template)) {
    const rendered = render(item, scope);
    if (!rendered.ok) return rendered;
    entries.push([key, rendered.value]);
  }
  return ok(isObject(template) ? Object.fromEntries(entries) : entries.map(([, item]) => item));
}

/** Whether a template is one `${…}` and nothing else, and so keeps the type of its value. */
export function isWholeValue(template: string): boolean {
  const parts = splitTemplate(template);
  return parts.ok && parts.value.length === 1 && parts.value.every((part) => "expression" in part);
}

export function renderText(template: string, scope: Scope): Result<string> {
  const parts = splitTemplate(template);
  if (!parts.ok) return parts;
  let text = "";
  for (const part of parts.value) {
    const value = "text" in part ? ok(part.text) : evaluate(part.expression, scope);
    if (!value.ok) return value;
    text += textOf(value.value);
  }
  return ok(text);
}

export const splitTemplate: (template: string) => Result<TemplatePart[]> = memo(
  2000,
  (template) => {
    const parts: TemplatePart[] = [];
    let from = 0;
    for (let open = template.indexOf("${"); open >= 0; open = template.indexOf("${", from)) {
      if (open > from && template[open - 1] === "$") {
        parts.push({ text: `${template.slice(from, open)}{` });
        from = open + 2;
        continue;
      }
      const close = closingBrace(template, open + 2);
      if (close < 0) return error('a "${" is never closed; write "$${" for a literal one');
      if (open > from) parts.push({ text: template.slice(from, open) });
      parts.push({ expression: template.slice(open + 2, close) });
      from = close + 1;
    }
    if (from < template.length) parts.push({ text: template.slice(from) });
    return ok(parts);
  },
);

/** An expression may hold braces of its own, in maps and in strings. */
function closingBrace(template: string, from: number): number {
  let depth = 0;
  let quote: string | undefined;
  for (let at = from; at < template.length; at++) {
    const character = template[at];
    if (quote) {
      if (character === "\\") at++;
      else if (character === quote) quote = undefined;
    } else if (character === '"' || character === "'") quote = character;
    else if (character === "{") depth++;
    else if (character === "}" && depth-- === 0) return at;
  }
  return -1;
}

/** Every expression within a template. */
export function expressionsIn(template: Json): string[] {
  if (typeof template === "object") return Object.values(template ?? {}).flatMap(expressionsIn);
  const parts = splitTemplate(String(template));
  return parts.ok ? parts.value.flatMap((part) => ("text" in part ? [] : part.expression)) : [];
}

/** A template that gives this value, whatever its text holds. */
export function literal(value: Json): Json {
  if (typeof value === "string") return value.replaceAll("${", () => "$${");
  if (Array.isArray(value)) return value.map(literal);
  return isObject(value) ? mapValues(value, literal) : value;
}
