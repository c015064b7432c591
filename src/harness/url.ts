// How a value goes into a URL or a form: encoded, in its own place, or not at all.

import { evaluate, type Scope } from "../expr/expression.ts";
import { isAbsentArgument, referencesOf } from "../expr/references.ts";
import {
  expressionsIn,
  isWholeValue,
  render,
  splitTemplate,
  type TemplatePart,
} from "../expr/template.ts";
import {
  allOk,
  error,
  isObject,
  type Json,
  type JsonObject,
  ok,
  type Result,
} from "../util/json.ts";
import { textOf } from "../util/text.ts";
import { hasGap, type Style, type Styling, styled, styleOf } from "./styles.ts";

export const PAST_ORIGIN = /^https?:\/\/[^/?#\\]+[/?#]/i;

export const isFromEnv = (expression: string): boolean =>
  referencesOf(expression).paths.every(([name]) => name === "env");

/** What a template is filled from. */
export interface Filling extends Styling {
  scope: Scope;
  /** The request may change something, so it must not lose a filter that its caller gave. */
  isWrite?: boolean;
  /** The fields are those of a form, and not of a query. */
  isForm?: boolean;
  /** The names of other parameters that the query or the form has, or may have. */
  taken?: string[];
}

const placeOf = ({ isForm }: Filling): "body" | "query" => (isForm ? "body" : "query");

/** Fills a URL. Only `env` may shape it: any other value is encoded, and stays in its place. */
export function renderUrl(template: string, filling: Filling): Result<URL> {
  const parts = withEnvWrittenOut(template, filling.scope);
  if (!parts.ok) return parts;
  const [first, second] = parts.value;
  if (second && "expression" in second && !PAST_ORIGIN.test(textIn(first))) {
    return error(`${second.expression} may not be part of the URL's host`);
  }

  const [address = []] = splitAt("#", parts.value);
  const [path = [], query] = splitAt("?", address, 2);
  const segments = allOk(splitAt("/", path).map((each) => renderSegment(each, filling)));
  if (!segments.ok) return segments;
  const url = URL.parse(segments.value.join("/"));
  if (!url || !/^https?:$/.test(url.protocol)) return error("the URL is not an http or https one");
  const search = renderParameters(query ?? [], filling);
  if (!search.ok) return search;
  url.search = search.value && `?${search.value}`;
  return ok(url);
}

/** Fills a query or a form that is written as `a=…&b=…`. */
export function renderParameters(parts: TemplatePart[], filling: Filling): Result<string> {
  const written = splitAt("&", parts);
  const taken = written.map(nameIn);
  const parameters = allOk(written.map((each) => renderParameter(each, { ...filling, taken })));
  return parameters.ok ? ok(parameters.value.flat().join("&")) : parameters;
}

const nameIn = ([first]: TemplatePart[]): string =>
  [...new URLSearchParams(textIn(first)).keys()].join();

/** Fills a query or a form that is written as a map of templates. */
export function renderFields(fields: JsonObject, filling: Filling): Result<string> {
  const values = renderEach(fields, (template, name) =>
    renderField(template, filling.scope, isSpread(styleOf(filling, placeOf(filling), name))),
  );
  const taken = [...Object.keys(fields), ...(filling.taken ?? [])];
  return values.ok ? encodeFields(values.value, { ...filling, taken }) : values;
}

/** Whether a style writes a value's parts one by one, so that a part with no value would vanish. */
const isSpread = (style: Style | undefined): boolean => Boolean(style && style.style !== "json");

/** Fills each template of a map, and leaves out those that have no value. */
function renderEach(
  fields: JsonObject,
  fill: (template: Json, name: string) => Result<Json>,
): Result<JsonObject> {
  const entries: [string, Json][] = [];
  for (const [name, template] of Object.entries(fields)) {
    const value = fill(template, name);
    if (!value.ok) return value;
    if (value.value !== null) entries.push([name, value.value]);
  }
  return ok(Object.fromEntries(entries));
}

/** A field with anything beside its value, such as the user's id or a fixed filter, is never left out. */
function renderField(template: Json, scope: Scope, isDeep: boolean): Result<Json> {
  const inner = (each: Json): Result<Json> => renderField(each, scope, isDeep);
  if (Array.isArray(template)) {
    return allOk(
      template.map((item) =>
        isDeep && typeof item === "object" ? inner(item) : renderFull(item, scope),
      ),
    );
  }
  if (isDeep && isObject(template)) {
    const map = renderEach(template, inner);
    return map.ok && Object.keys(map.value).length === 0 ? ok(null) : map;
  }
  const only = wholeExpressionOf(template);
  return only === undefined ? renderFull(template, scope) : parameterValue(only, scope, isDeep);
}

/** The expression of a template that is one `${…}` and nothing else. */
export const wholeExpressionOf = (template: Json): string | undefined =>
  typeof template === "string" && isWholeValue(template) ? expressionsIn(template)[0] : undefined;

/** Fills a template in whose text no value may be null, since that would be sent as a word. */
export function renderFull(template: Json, scope: Scope): Result<Json> {
  const expressions = typeof template === "string" ? expressionsIn(template) : [];
  const values = allOk(expressions.map((each) => requiredValue(each, scope)));
  return values.ok ? render(template, scope) : values;
}

function requiredValue(expression: string, scope: Scope): Result<Json> {
  const value = evaluate(expression, scope);
  return value.ok && value.value === null ? error(`${expression} is null`) : value;
}

/**
 * The one value of a parameter, or null to leave the parameter out. Only an argument can do that: a
 * claim that is null or an empty list must not lift the filter that it was to be.
 */
function parameterValue(expression: string, scope: Scope, isDeep: boolean): Result<Json> {
  if (isAbsentArgument(expression, scope)) return ok(null);
  const readsArguments = referencesOf(expression).paths.some(([name]) => name === "args");
  if (readsArguments) return evaluate(expression, scope);
  const value = requiredValue(expression, scope);
  const isEmpty = value.ok && Array.isArray(value.value) && value.value.length === 0;
  if (isEmpty) return error(`${expression} is an empty list`);
  return isDeep && value.ok && hasGap(value.value) ? gapIn(expression) : value;
}

const gapIn = (name: string): Result<never> =>
  error(`${name} has null, an empty list or an empty map, which would be left out`);

/** Null leaves a field out. Unless the field has a style, a list repeats its key. */
export function encodeFields(fields: JsonObject, filling: Filling): Result<string> {
  const taken = [...Object.keys(fields), ...(filling.taken ?? [])];
  const pairs = allOk(
    Object.entries(fields).map(([name, value]): Result<string> => {
      const style = styleOf(filling, placeOf(filling), name);
      if (style) return encodeStyled(name, value, style, { ...filling, taken });
      const key = sendableText("a parameter's name", name);
      const texts = key.ok ? textsOf(name, value, filling) : key;
      if (!texts.ok) return texts;
      return ok(new URLSearchParams(texts.value.map((text) => [name, text])).toString());
    }),
  );
  return pairs.ok ? ok(pairs.value.filter(Boolean).join("&")) : pairs;
}

function encodeStyled(name: string, value: Json, style: Style, filling: Filling): Result<string> {
  if (value === null) return ok("");
  if ((filling.isWrite || filling.isForm) && isSpread(style) && hasGap(value)) return gapIn(name);
  const text = styled(name, value, style, placeOf(filling));
  if (!text.ok || !isObject(value)) return text;
  // The keys of an exploded map become parameters, so one could pass for the user's id or a fixed filter.
  const keys = [...new URLSearchParams(text.value).keys()];
  const clash = filling.taken?.find(
    (other) => other !== name && keys.some((key) => key === other || key.startsWith(`${other}[`)),
  );
  return clash ? error(`${name} would also set the parameter ${clash}`) : text;
}

/** A value as text that can be sent. UTF-8 has no form for half of a surrogate pair. */
export function sendableText(name: string, value: Json): Result<string> {
  const text = textOf(value);
  return text.isWellFormed() ? ok(text) : error(`${name} has half of a character in it`);
}

/** The parts of a template, in which text and expressions alternate, and text comes first. */
function withEnvWrittenOut(template: string, scope: Scope): Result<TemplatePart[]> {
  const written = splitTemplate(template);
  if (!written.ok) return written;
  const parts: TemplatePart[] = [];
  let text = "";
  for (const part of written.value) {
    if ("text" in part || isFromEnv(part.expression)) {
      const value = "text" in part ? ok(part.text) : evaluate(part.expression, scope);
      if (!value.ok) return value;
      text += textOf(value.value);
    } else {
      parts.push({ text }, part);
      text = "";
    }
  }
  return ok([...parts, { text }]);
}

const textIn = (part: TemplatePart | undefined): string =>
  part && "text" in part ? part.text : "";

/** Splits a template wherever its own text has the separator, into at most so many pieces. */
function splitAt(separator: string, parts: TemplatePart[], most = Infinity): TemplatePart[][] {
  const pieces: TemplatePart[][] = [[]];
  for (const part of parts) {
    if ("expression" in part) pieces.at(-1)?.push(part);
    for (const [index, text] of "text" in part ? part.text.split(separator).entries() : []) {
      if (index > 0 && pieces.length < most) pieces.push([]);
      else if (index > 0) pieces.at(-1)?.push({ text: separator });
      if (text) pieces.at(-1)?.push({ text });
    }
  }
  return pieces;
}

/** A segment that vanished or climbed would name another resource, such as the whole collection. */
function renderSegment(parts: TemplatePart[], filling: Filling): Result<string> {
  const texts = allOk(parts.map((part) => encodeInPath(part, filling)));
  if (!texts.ok) return texts;
  const segment = texts.value.join("");
  if (/^(\.|%2e){1,2}$/i.test(segment)) {
    return error('"." and ".." cannot be used as a part of the URL\'s path');
  }
  // What follows an empty value may be a mere suffix, as in `.json` or `:cancel`.
  const [first] = parts;
  if (first && "expression" in first && texts.value[0] === "" && !/^[\w%]/.test(segment)) {
    return error(`${first.expression} is empty, and a part of the URL's path cannot be`);
  }
  return ok(segment);
}

/** A value in a path goes by the last name in its expression, as `ids` in `args.ids`. */
export const nameInPath = (expression: string): string =>
  referencesOf(expression).paths[0]?.at(-1) ?? "";

function encodeInPath(part: TemplatePart, filling: Filling): Result<string> {
  if ("text" in part) return ok(part.text);
  const name = nameInPath(part.expression);
  const style = styleOf(filling, "path", name);
  if (!style) return encodePart(part, filling.scope);
  return renderStyled(part.expression, filling.scope, { name, style, place: "path" });
}

/** Fills a place that cannot be left out, which is a part of a path or a header. */
export function renderStyled(
  expression: string,
  scope: Scope,
  { name, style, place }: { name: string; style: Style; place: "path" | "headers" },
): Result<string> {
  const value = requiredValue(expression, scope);
  if (!value.ok) return value;
  if (isSpread(style) && hasGap(value.value)) return gapIn(expression);
  return styled(name, value.value, style, place);
}

function encodePart(part: TemplatePart, scope: Scope): Result<string> {
  if ("text" in part) return ok(part.text);
  const value = requiredValue(part.expression, scope);
  if (!value.ok) return value;
  const text = sendableText(part.expression, value.value);
  return text.ok ? ok(encodeURIComponent(text.value)) : text;
}

/** One parameter as it was written, which may come out once, several times or not at all. */
function renderParameter(parts: TemplatePart[], filling: Filling): Result<string[]> {
  const [only, ...others] = parts.filter((part) => "expression" in part);
  if (!only || others.length > 0) {
    const texts = allOk(parts.map((part) => encodePart(part, filling.scope)));
    return texts.ok ? ok([texts.value.join("")].filter(Boolean)) : texts;
  }
  const isAlone = parts.at(-1) === only && /^[^=]*=?$/.test(parts.map(textIn).join(""));
  const name = nameIn(parts);
  const style = isAlone && name ? styleOf(filling, placeOf(filling), name) : undefined;
  const value = parameterValue(only.expression, filling.scope, isSpread(style));
  if (!value.ok) return value;
  if (style) {
    const text = encodeStyled(name, value.value, style, filling);
    return text.ok ? ok([text.value].filter(Boolean)) : text;
  }
  const texts = textsOf(only.expression, value.value, filling);
  if (!texts.ok) return texts;
  if (texts.value.length === 0 && !isAlone) {
    return error(`${only.expression} has no value, and its parameter has other text too`);
  }
  const filledWith = (text: string): string =>
    parts.map((part) => (part === only ? encodeURIComponent(text) : textIn(part))).join("");
  return ok(texts.value.map(filledWith));
}

function textsOf(name: string, value: Json, { isWrite }: Filling): Result<string[]> {
  if (value === null) return ok([]);
  const items = Array.isArray(value) ? value : [value];
  if (isWrite && items.length === 0) {
    return error(`${name} is an empty list, which would leave its parameter out`);
  }
  return allOk(items.map((item) => sendableText(name, item)));
}
