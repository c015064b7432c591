// Makes an argument of each parameter that a model should fill.

import type { Place } from "../../src/harness/styles.ts";
import type { JsonObject } from "../../src/util/json.ts";
import { type Draft, declare, schemaFor, templateOf } from "./draft.ts";
import { objectAt, requireResolved } from "./operations.ts";
import { addStyle } from "./styles.ts";

const PLACES = new Map<unknown, Place>([
  ["path", "path"],
  ["query", "query"],
  ["header", "headers"],
]);

/** OpenAPI says to ignore the first three as parameters, and the others are set for each request. */
const NOT_ARGUMENTS = /^(accept|content-type|authorization|content-length|host|idempotency-key)$/i;

export const PLACEHOLDER = /\$?\{([^}]+)\}/g;

/** The credentials must be in the draft already, so that no argument takes the place of one. */
export function addParameters(draft: Draft): void {
  const { parameters, path } = draft.operation;
  const inPath = Array.from(path.matchAll(PLACEHOLDER), ([, name = ""]) => name);
  for (const parameter of parameters) requireResolved(parameter);
  // These come first and so keep their names, which the style matrix sends.
  for (const name of new Set(inPath)) {
    const declared = parameters.find((each) => each.in === "path" && `${each.name}` === name);
    addParameter(declared ?? { name, in: "path", schema: { type: "string" } }, "path", draft);
  }
  for (const parameter of parameters) {
    const place = PLACES.get(parameter.in);
    if (place === "path" && inPath.includes(`${parameter.name}`)) continue;
    const reason = reasonToLeaveOut(parameter, draft);
    if (place && !reason) addParameter(parameter, place, draft);
    else draft.warn(`${whatIs(parameter)} is left out, since ${reason}`);
  }
}

const whatIs = (parameter: JsonObject): string => `the ${parameter.in} parameter ${parameter.name}`;

function reasonToLeaveOut(parameter: JsonObject, { query, headers }: Draft): string | undefined {
  const name = String(parameter.name);
  const isCredential = "it is a credential, which the tool sends itself";
  if (parameter.in === "path") return "the path has no place for it";
  if (parameter.in === "query") return Object.hasOwn(query, name) ? isCredential : undefined;
  if (parameter.in !== "header") return "a tool cannot send an argument there";
  if (Object.keys(headers).some((each) => each.toLowerCase() === name.toLowerCase())) {
    return isCredential;
  }
  if (NOT_ARGUMENTS.test(name)) return "that header is not for a model to set";
  if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) return "no header can have that name";
  return parameter.required ? undefined : "it is optional. Add it to headers if you need it";
}

function addParameter(parameter: JsonObject, place: Place, draft: Draft): void {
  const { description, required, content } = parameter;
  const [mediaType, media = parameter] = Object.entries(objectAt(content))[0] ?? [];
  const written = { ...objectAt(objectAt(media).schema), ...(description && { description }) };
  const what = whatIs(parameter);
  const schema = schemaFor(what, written, draft);
  const name = String(parameter.name);
  const isRequired = place === "path" || `${required}` === "true";
  const argument = declare(name, mediaType ? schema : withLongIds(schema), isRequired, draft);
  if (place === "path") draft.inPath.set(name, templateOf(argument));
  else draft[place === "query" ? "query" : "headers"][name] = templateOf(argument);
  const field = { what, place, schema, settings: parameter, mediaType };
  addStyle({ ...field, name: place === "path" ? argument : name }, draft);
}

/** A model must give an integer as text if a double would round it, and a parameter sends both alike. */
const withLongIds = (schema: JsonObject): JsonObject =>
  schema.type === "integer" && schema.format === "int64" && !schema.enum && !isBounded(schema)
    ? { ...schema, type: ["integer", "string"], pattern: "^\\d{16,19}$" }
    : schema;

const isBounded = ({ maximum, exclusiveMaximum }: JsonObject): boolean =>
  Number(maximum ?? exclusiveMaximum) <= Number.MAX_SAFE_INTEGER;
