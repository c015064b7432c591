// Makes the argument `body` of an operation's request body.

import { literal } from "../../src/expr/template.ts";
import type { JsonObject } from "../../src/util/json.ts";
import { type Draft, declare, schemaFor, templateOf } from "./draft.ts";
import { objectAt, requireResolved } from "./operations.ts";
import { partsOf } from "./schema.ts";
import { addStyle, isJsonType, mayNest } from "./styles.ts";

const FORM = /^application\/x-www-form-urlencoded/i;
/** A range of types that has JSON within it. */
const ANY_JSON = /^(\*|application)\/\*/;

export function addBody(body: JsonObject, draft: Draft): void {
  requireResolved(body);
  const content = objectAt(body.content);
  const types = Object.keys(content);
  const schemaOf = (type: string): JsonObject => objectAt(objectAt(content[type]).schema);
  if (types.every((type) => isEmpty(schemaOf(type))) && !body.required) return;
  const { method } = draft.operation;
  if (/GET|HEAD/.test(method)) {
    draft.warn(`its body is left out, since a ${method} has none`);
    return;
  }

  const sendable = types.filter((type) => schemaOf(type).format !== "binary");
  const type =
    sendable.find((each) => /^application\/json\s*(;|$)/i.test(each)) ??
    sendable.find((each) => isJsonType(each) && !each.includes("*")) ??
    sendable.find((each) => ANY_JSON.test(each)) ??
    sendable.find((each) => FORM.test(each)) ??
    sendable.find((each) => isText(each, schemaOf(each)));
  if (!type) {
    const consequence = body.required ? ". It is required, so write http.body yourself" : "";
    const named = types.join(" or ") || "that is not stated";
    draft.warn(`a body of the type ${named} cannot be sent, and is left out${consequence}`);
    return;
  }

  const schema = schemaFor("the body", schemaOf(type), draft);
  const isForm = FORM.test(type);
  if (isForm) addFieldStyles(schema, objectAt(objectAt(content[type]).encoding), draft);
  const described = { ...(body.description && { description: body.description }), ...schema };
  draft.body = templateOf(declare("body", described, body.required === true, draft));
  if (type !== "application/json" && !ANY_JSON.test(type)) {
    draft.headers["Content-Type"] = literal(type);
  }
}

/** Some documents give each operation a body, which may have nothing in it. */
const isEmpty = (schema: JsonObject): boolean =>
  schema.additionalProperties === false &&
  partsOf(schema).every(
    (each) => !each.patternProperties && Object.keys(objectAt(each.properties)).length === 0,
  );

/** Text is sent as it is given. A type with "json" in its name, such as NDJSON, would be quoted. */
const isText = (type: string, schema: JsonObject): boolean =>
  !/json|\*|^multipart/i.test(type) &&
  (schema.type === "string" || (/^text\//i.test(type) && !mayNest(schema)));

function addFieldStyles(form: JsonObject, encoding: JsonObject, draft: Draft): void {
  const fields = partsOf(form).flatMap((each) => Object.entries(objectAt(each.properties)));
  const byName = Map.groupBy(fields, ([name]) => name);
  for (const name of new Set([...byName.keys(), ...Object.keys(encoding)])) {
    const settings = objectAt(encoding[name]);
    const schema = { anyOf: (byName.get(name) ?? []).map(([, each]) => each) };
    const mediaType = typeof settings.contentType === "string" ? settings.contentType : undefined;
    const what = `the form's field ${name}`;
    addStyle({ what, place: "body", name, schema, settings, mediaType }, draft);
    if (partsOf(schema).some(({ format }) => format === "binary")) {
      draft.warn(`${what} is a file, and can be sent only as text`);
    }
  }
}
