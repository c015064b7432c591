// How a value goes into a request's body: escaped for the body's content type, or not at all.

import { evaluate, type Scope } from "../../expr/expression.ts";
import { isAbsentArgument } from "../../expr/references.ts";
import { isWholeValue, render, splitTemplate, type TemplatePart } from "../../expr/template.ts";
import { error, isObject, type Json, ok, parseJson, type Result } from "../../util/json.ts";
import { textOf } from "../../util/text.ts";
import {
  encodeFields,
  type Filling,
  renderFields,
  renderParameters,
  sendableText,
  wholeExpressionOf,
} from "../url.ts";

const FORM = /x-www-form-urlencoded/i;
const XML = /xml|html/i;
const JSON_TYPE = /json/i;

/** A body is left out if it is null, or if it is nothing but an argument that was not given. */
export function isNoBody(template: Json, scope: Scope): boolean {
  const only = wholeExpressionOf(template);
  return template === null || (only !== undefined && isAbsentArgument(only, scope));
}

/** Fills a body. `type` is the value of its Content-Type header. */
export function renderBody(template: Json, type: string, filling: Filling): Result<string> {
  const { scope } = filling;
  if (typeof template === "string" && !isWholeValue(template)) {
    const parts = splitTemplate(template);
    return parts.ok ? renderWrittenOut(parts.value, type, filling) : parts;
  }
  if (FORM.test(type) && isObject(template)) return renderFields(template, filling);
  const value = render(template, scope);
  if (!value.ok) return value;
  if (FORM.test(type) && isObject(value.value)) return encodeFields(value.value, filling);
  return JSON_TYPE.test(type)
    ? ok(JSON.stringify(value.value))
    : sendableText("the body", value.value);
}

/** Whether a body that is written as text is meant as JSON with holes. */
export const looksLikeJson = ([first]: TemplatePart[]): boolean =>
  Boolean(first && "text" in first && /^\s*[[{]/.test(first.text));

/** A zero is valid both within a string and as a value, so it can stand in for any hole. */
export const isValidJsonWithHoles = (parts: TemplatePart[]): boolean =>
  parseJson(parts.map((part) => ("text" in part ? part.text : "0")).join("")).ok;

function renderWrittenOut(parts: TemplatePart[], type: string, filling: Filling): Result<string> {
  const { scope } = filling;
  if (looksLikeJson(parts) && (JSON_TYPE.test(type) || isValidJsonWithHoles(parts))) {
    return fill(parts, scope, forJson);
  }
  if (FORM.test(type)) return renderParameters(parts, filling);
  if (XML.test(type)) return fill(parts, scope, forXml);
  const text = fill(parts, scope, forText(/boundary="?([^";]+)/i.exec(type)?.[1]));
  return text.ok && JSON_TYPE.test(type) ? ok(JSON.stringify(text.value)) : text;
}

/** `before` is the template's own text up to the hole, which says what kind of place that is. */
type Escape = (value: Json, hole: { name: string; before: string }) => Result<string>;

function fill(parts: TemplatePart[], scope: Scope, escapeValue: Escape): Result<string> {
  let before = "";
  let body = "";
  for (const part of parts) {
    if ("text" in part) {
      before += part.text;
      body += part.text;
      continue;
    }
    const value = evaluate(part.expression, scope);
    const text = value.ok ? escapeValue(value.value, { name: part.expression, before }) : value;
    if (!text.ok) return text;
    body += text.value;
  }
  return ok(body);
}

const forJson: Escape = (value, { before }) => {
  const quotes = before.replace(/\\.|[^"]/gs, "").length;
  const isInString = quotes % 2 === 1;
  return ok(isInString ? JSON.stringify(textOf(value)).slice(1, -1) : JSON.stringify(value));
};

const ENTITIES: Record<string, string> = { "&": "amp", "<": "lt", ">": "gt", '"': "quot" };
const NOT_IN_XML = /[^\t\n\r -\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/u;

const forXml: Escape = (value, { name, before }) => {
  const text = textOf(value);
  if (NOT_IN_XML.test(text)) return error(`${name} has a character that XML cannot hold`);
  const isWithin = (open: string, close: string): boolean =>
    before.lastIndexOf(open) > before.lastIndexOf(close);
  const reference = (character: string): string =>
    `&${ENTITIES[character] ?? `#${character.charCodeAt(0)}`};`;
  if (isWithin("<![CDATA[", "]]>")) {
    // Nothing can be escaped within such a section, so it is closed around whatever could end it.
    return ok(text.replace(/[\]\r]|(?<=^|\])>/g, (each) => `]]>${reference(each)}<![CDATA[`));
  }
  // A parser turns a return into a line feed, and in an attribute any white space into a space.
  return ok(text.replace(isWithin("<", ">") ? /[&<>"'\r\n\t]/g : /[&<>"'\r]/g, reference));
};

const forText =
  (boundary: string | undefined): Escape =>
  (value, { name, before }) => {
    if (!boundary) return sendableText(name, value);
    const text = textOf(value);
    if (text.includes(`--${boundary}`))
      return error(`${name} has the body's multipart boundary in it`);
    const isInHeaders = !/\n\r?\n/.test(before.slice(before.lastIndexOf(`--${boundary}`)));
    return isInHeaders && /["\\\r\n]/.test(text)
      ? error(`${name} has a quote or a line break, and stands in the headers of a part`)
      : sendableText(name, value);
  };
