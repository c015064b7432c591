// A tool while it is being written.

import type { Place, Style } from "../../src/harness/styles.ts";
import type { JsonObject } from "../../src/util/json.ts";
import type { Operation, Warn } from "./operations.ts";
import { plainSchema } from "./schema.ts";

/** The arguments so far, and the parts of the request that use them. */
export interface Draft {
  operation: Operation;
  baseUrl: string;
  warn: Warn;
  properties: JsonObject;
  required: string[];
  inPath: Map<string, string>;
  query: JsonObject;
  headers: JsonObject;
  body?: string;
  /** Each value that needs a style, and with none, each list or map that is right as it is. */
  styles: { place: Place; name: string; style?: Style }[];
}

/** Declares an argument under a name that is still free, and returns that name. */
export function declare(
  wanted: string,
  schema: JsonObject,
  isRequired: boolean,
  { properties, required }: Draft,
): string {
  const taken = ["__proto__", ...Object.keys(properties).map((each) => each.toLowerCase())];
  let name = wanted;
  while (taken.includes(name.toLowerCase())) name += "_";
  properties[name] = schema;
  if (isRequired) required.push(name);
  return name;
}

const CEL_WORDS = /^(in|true|false|null)$/;

/** The template whose whole value is an argument. */
export const templateOf = (name: string): string =>
  /^[A-Za-z_]\w*$/.test(name) && !CEL_WORDS.test(name)
    ? `\${args.${name}}`
    : `\${args[${JSON.stringify(name)}]}`;

/** The schema of an argument. `what` names it in warnings. */
export const schemaFor = (what: string, schema: JsonObject, draft: Draft): JsonObject =>
  plainSchema(schema, draft.operation.schemas, (problem) => draft.warn(`${what} ${problem}`));
