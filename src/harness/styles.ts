// How a list or a map is written in a path, a query, a header or a form, in the styles of OpenAPI.

import { z } from "zod";
import { error, isObject, type Json, ok, type Result, wordsIn } from "../util/json.ts";
import { textOf } from "../util/text.ts";

const IN_FIELDS = ["form", "spaceDelimited", "pipeDelimited", "deepObject", "json"] as const;

const stylesAmong = <const Name extends string>(names: readonly Name[]) =>
  z
    .record(z.string(), z.strictObject({ style: z.enum(names), explode: z.boolean().optional() }))
    .optional();

export const stylingSchema = z.object({
  nested: z
    .literal("brackets")
    .optional()
    .describe("Writes maps and lists in the query and in a form as items[0][id]=7."),
  styles: z
    .strictObject({
      path: stylesAmong(["simple", "label", "matrix", "json"]),
      query: stylesAmong(IN_FIELDS),
      headers: stylesAmong(["simple", "json"]),
      body: stylesAmong(IN_FIELDS),
    })
    .optional()
    .describe("The style of single parameters, by their names, as in OpenAPI."),
});
export type Styling = z.infer<typeof stylingSchema>;
export type Place = keyof NonNullable<Styling["styles"]>;
export type Style = NonNullable<NonNullable<Styling["styles"]>[Place]>[string];

export function styleOf(
  { nested, styles }: Styling,
  place: Place,
  name: string,
): Style | undefined {
  const own = styles?.[place] ?? {};
  if (Object.hasOwn(own, name)) return own[name];
  return nested && (place === "query" || place === "body") ? { style: "deepObject" } : undefined;
}

/** Whether a value is or holds null, an empty list or an empty map, for which no style has a form. */
export const hasGap = (value: Json): boolean =>
  typeof value === "object" &&
  (Object.keys(value ?? {}).length === 0 || Object.values(value ?? {}).some(hasGap));

/** What a style writes before a value, between its items, and between those of an exploded one. */
const MARKS = {
  simple: { first: "", joined: ",", exploded: "," },
  label: { first: ".", joined: ",", exploded: "." },
  matrix: { first: ";", joined: ",", exploded: ";" },
  form: { first: "", joined: ",", exploded: "&" },
  spaceDelimited: { first: "", joined: "%20", exploded: "&" },
  pipeDelimited: { first: "", joined: "%7C", exploded: "&" },
};

/** A value as it stands in its place, with its name if the style writes that. Null within it is left out. */
export function styled(
  name: string,
  value: Json,
  { style, explode = style === "form" }: Style,
  place: Place,
): Result<string> {
  if (![name, ...wordsIn(value)].every((word) => word.isWellFormed())) {
    return error(`${name} has half of a character in it`);
  }
  if (style === "deepObject") return inBrackets(name, value);
  const encode = (part: Json): string =>
    place === "headers" ? textOf(part) : encodeURIComponent(textOf(part));
  const isNamed = place === "query" || place === "body" || style === "matrix";
  const key = isNamed ? `${encode(name)}=` : "";
  if (style === "json") return ok(key + encode(JSON.stringify(value)));

  const { first, joined, exploded } = MARKS[style];
  if (typeof value !== "object") return ok(first + key + encode(value));
  const items = Object.entries(value ?? {})
    .filter(([, item]) => item !== null)
    .map((entry) => (isObject(value) ? entry : [entry[1]]).map(encode));
  if (items.length === 0) return ok("");
  const between = explode ? exploded : joined;
  if (items.flat().some((text) => text.includes(between))) {
    return error(`an item of ${name} has "${decodeURIComponent(between)}", which separates items`);
  }
  if (!explode) return ok(first + key + items.flat().join(between));
  const pairs = items.map((item) => (isObject(value) ? item.join("=") : key + item));
  return ok(first + pairs.join(between));
}

function inBrackets(name: string, value: Json): Result<string> {
  // The service would read such a key as a place in a list, or as a key of some other map.
  const hasUnsafeKey = (each: Json): boolean =>
    typeof each === "object" &&
    Object.entries(each ?? {}).some(([key, item]) => /^$|[[\]]/.test(key) || hasUnsafeKey(item));
  return hasUnsafeKey(value)
    ? error(`a key within ${name} is empty or has a square bracket`)
    : ok(bracketedPairs(name, value).join("&"));
}

/** The library `qs` does this too, but the test kit cannot load its dependencies on Node 22. */
function bracketedPairs(name: string, value: Json): string[] {
  if (typeof value !== "object")
    return [`${encodeURIComponent(name)}=${encodeURIComponent(value)}`];
  return Object.entries(value ?? {}).flatMap(([key, item]) =>
    bracketedPairs(`${name}[${key}]`, item),
  );
}
