// Chooses how each parameter, and each field of a form, is written.

import { type Place, type Style, stylingSchema } from "../../src/harness/styles.ts";
import { type JsonObject, mapValues } from "../../src/util/json.ts";
import type { Draft } from "./draft.ts";
import { objectAt } from "./operations.ts";
import { partsOf } from "./schema.ts";

/** One value of a request, with what the document says of how it is written. */
export interface Field {
  /** How a warning names it. */
  what: string;
  place: Place;
  name: string;
  schema: JsonObject;
  /** A Parameter Object or an Encoding Object. */
  settings: JsonObject;
  mediaType?: string;
}

export const isJsonType = (type: string): boolean => /^[^;]*[/+]json\s*(;|$)/i.test(type);

const mayBe = (type: string, keyword: string) => (schema: JsonObject) =>
  partsOf(schema).some((each) => (each.type ? [each.type].flat().includes(type) : keyword in each));
const mayBeList = mayBe("array", "items");
const mayBeMap = mayBe("object", "properties");
export const mayNest = (schema: JsonObject): boolean => mayBeList(schema) || mayBeMap(schema);

export function addStyle(field: Field, draft: Draft): void {
  const { what, place, name, schema, settings } = field;
  const style = styleOf(field, draft);
  if (style || mayNest(schema)) draft.styles.push({ place, name, style });
  if (settings.allowReserved) {
    draft.warn(`${what} has its reserved characters percent-encoded, despite allowReserved`);
  }
  const members = partsOf(schema)
    .flatMap((each) => [each.items, ...Object.values(objectAt(each.properties))])
    .map(objectAt);
  const isDefined = style?.style === "deepObject" || style?.style === "json";
  if (!isDefined && (style || place !== "body") && members.some(mayNest)) {
    draft.warn(
      `${what} nests deeper than its style provides for, so its inner parts are sent as JSON`,
    );
  }
}

/** It has none where a tool's plain way of writing is already right. */
function styleOf(field: Field, { warn }: Draft): Style | undefined {
  const { what, place, name, schema, settings, mediaType } = field;
  const isInFields = place === "query" || place === "body";
  const isStated = settings.style !== undefined || settings.explode !== undefined;
  if (!isStated && mediaType && isJsonType(mediaType)) return { style: "json" };
  if (!isStated && (mediaType || place === "body")) {
    // OpenAPI too sends a form's map as JSON, unless the field has a style.
    if (mediaType && mayBeMap(schema)) warn(`${what} is sent as JSON, and not as ${mediaType}`);
    return undefined;
  }

  const usual = isInFields ? "form" : "simple";
  const wanted = { [place]: { [name]: { style: settings.style ?? usual } } };
  const isAllowed = stylingSchema.safeParse({ styles: wanted }).success;
  const style = (isAllowed ? (settings.style ?? usual) : usual) as Style["style"];
  const isUntyped = partsOf(schema).every((each) => !each.type && !each.enum);
  const isScalar = !mayNest(schema) && !(isUntyped && isStated);
  if (isScalar && style !== "label" && style !== "matrix") return undefined;
  if (!isAllowed) warn(`${what} cannot have the style ${settings.style} there, so it has ${usual}`);
  if (style === "deepObject") return { style };

  const explode =
    settings.explode === undefined ? style === "form" : `${settings.explode}` === "true";
  if (isInFields && explode && !mayBeMap(schema)) return undefined;
  return explode === (style === "form") ? { style } : { style, explode };
}

/** The settings `nested` and `styles` of a tool. The first is shorter, where it says the same. */
export function stylingOf({ styles }: Draft): JsonObject {
  const inFields = styles.filter(({ place }) => place === "query" || place === "body");
  const isNested =
    inFields.length > 0 && inFields.every(({ style }) => style?.style === "deepObject");
  const stated = styles.filter((each) => each.style && !(isNested && inFields.includes(each)));
  const byPlace = mapValues(
    Object.groupBy(stated, ({ place }) => place),
    (same) => Object.fromEntries(same.map(({ name, style }) => [name, { ...style }])),
  );
  return { ...(isNested && { nested: "brackets" }), ...(stated.length > 0 && { styles: byPlace }) };
}
