// Writes one operation as a tool of the config.

import type { JsonObject } from "../../src/util/json.ts";
import { clip } from "../../src/util/text.ts";
import { type Operation, objectAt } from "./operations.ts";
import { plainSchema, requireResolved } from "./schema.ts";

export interface Options {
  baseUrl?: string;
  /** The variable that holds a bearer token, in place of whatever the document says. */
  bearer?: string;
  /** Is told of whatever the tool cannot do as the document says. */
  warn(message: string): void;
}

const words = (text: string): string =>
  text
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/[^a-z\d]+/gi, "_")
    .replace(/^_|_$/g, "");

export const toolNameOf = ({ id }: Operation): string =>
  words(id)
    .toLowerCase()
    .replace(/^(?![a-z])/, "op_")
    .slice(0, 64);

/** The document's own text must stay text in a template. */
const literal = (text: string): string => text.replaceAll("${", () => "$${");

const CEL_WORDS = /^(in|true|false|null)$/;
const argument = (name: string): string =>
  /^[A-Za-z_]\w*$/.test(name) && !CEL_WORDS.test(name)
    ? `args.${name}`
    : `args[${JSON.stringify(name)}]`;

/** The arguments so far, and the parts of the request that use them. */
interface Draft {
  properties: JsonObject;
  required: string[];
  inPath: Map<string, string>;
  query: JsonObject;
  headers: JsonObject;
  body?: string;
}

export function toolOf(operation: Operation, options: Options): JsonObject {
  const { method, path, summary, id } = operation;
  const draft: Draft = { properties: {}, required: [], inPath: new Map(), query: {}, headers: {} };
  for (const parameter of operation.parameters) addParameter(parameter, draft, options);
  if (operation.body && !/GET|HEAD/.test(method)) addBody(operation.body, draft, options);
  addCredentials(operation, draft, options);
  for (const [, name = ""] of path.matchAll(/\{([^}]+)\}/g)) {
    if (!draft.inPath.has(name))
      addParameter({ name, in: "path", schema: { type: "string" } }, draft, options);
  }

  const { properties, required, query, headers, body } = draft;
  const unlessBare = (value: JsonObject): JsonObject | undefined =>
    Object.keys(value).length > 0 ? value : undefined;
  const url =
    baseUrlOf(operation, options) +
    path.replace(
      /\$?\{([^}]+)\}/g,
      (whole, name) => `${whole.startsWith("$") ? "%24" : ""}${draft.inPath.get(name)}`,
    );
  const isRead = /GET|HEAD/.test(method);
  return JSON.parse(
    JSON.stringify({
      description: clip(summary || id, 1000),
      parameters: {
        type: "object",
        properties,
        required: required.length > 0 ? required : undefined,
        additionalProperties: false,
      },
      effect: isRead ? "read" : "write",
      // With no body of its own, a request would send all the arguments as one.
      http: {
        method,
        url,
        query: unlessBare(query),
        headers: unlessBare(headers),
        body: isRead ? undefined : (body ?? {}),
      },
    }),
  );
}

/** Declares an argument under a name that is still free, and returns that name. */
function declare(
  wanted: string,
  schema: JsonObject,
  isRequired: boolean,
  { properties, required }: Draft,
): string {
  let name = wanted;
  while (
    Object.keys(properties).some((each) => each.toLowerCase() === name.toLowerCase()) ||
    name === "__proto__"
  )
    name += "_";
  properties[name] = schema;
  if (isRequired) required.push(name);
  return name;
}

function addParameter(parameter: JsonObject, draft: Draft, { warn }: Options): void {
  requireResolved(parameter);
  const {
    in: place,
    required,
    description,
    style = "form",
    explode = style === "form",
  } = parameter;
  const name = String(parameter.name);
  const schema = {
    ...plainSchema(objectAt(parameter.schema)),
    ...(description && { description }),
  } as JsonObject;
  const isLeftOut =
    place === "cookie" || (place === "header" && !required) || schema.type === "object";
  if (isLeftOut) {
    warn(`the ${place} parameter ${name} is left out`);
    return;
  }

  const isList = schema.type === "array";
  const separator =
    place === "query" && explode
      ? undefined
      : ({ spaceDelimited: " ", pipeDelimited: "|" }[String(style)] ?? ",");
  // A list in a query repeats its key, so one that must be joined is taken as text.
  const asText = {
    type: "string",
    description: `${schema.description ?? ""} Separate values with "${separator}".`.trim(),
  };
  const value = `\${${argument(declare(name, isList && separator ? asText : schema, place === "path" || required === true, draft))}}`;
  if (place === "path") draft.inPath.set(name, value);
  else draft[place === "query" ? "query" : "headers"][name] = value;
}

function addBody(body: JsonObject, draft: Draft, { warn }: Options): void {
  requireResolved(body);
  const content = objectAt(body.content);
  const types = Object.keys(content);
  const type =
    types.find((each) => /\bjson\b/.test(each)) ??
    types.find((each) => /x-www-form-urlencoded|^text\/plain/.test(each));
  if (!type) {
    warn(`a body of the type ${types.join(" or ")} cannot be sent, and is left out`);
    return;
  }
  const name = declare(
    "body",
    plainSchema(objectAt(objectAt(content[type]).schema)),
    body.required === true,
    draft,
  );
  draft.body = body.required
    ? `\${args.${name}}`
    : `\${args.?${name}.orValue(${type.startsWith("text") ? '""' : "{}"})}`;
  if (type !== "application/json") draft.headers["Content-Type"] = literal(type);
}

function addCredentials(
  { credentials }: Operation,
  { headers, query }: Draft,
  { bearer, warn }: Options,
): void {
  if (bearer) return void Object.assign(headers, { Authorization: `Bearer \${env.${bearer}}` });
  if (credentials.length === 0)
    warn("the document names no credential for it. If it needs one, give --bearer");
  for (const [name, { type, scheme, in: place, name: field }] of credentials) {
    const secret = `\${env.${words(name)
      .toUpperCase()
      .replace(/^(?=\d|TROIKA_|$)/, "API_")}}`;
    if (type !== "apiKey")
      headers.Authorization = `${/^basic$/i.test(String(scheme)) ? "Basic" : "Bearer"} ${secret}`;
    else if (place === "cookie") headers.Cookie = `${literal(String(field))}=${secret}`;
    else (place === "query" ? query : headers)[String(field)] = secret;
  }
}

function baseUrlOf({ server }: Operation, { baseUrl, warn }: Options): string {
  const variables = objectAt(server?.variables);
  const written = String(server?.url ?? "").replace(/\{([^}]+)\}/g, (_whole, name) =>
    String(objectAt(variables[name]).default ?? name),
  );
  const url = (baseUrl ?? literal(written)).replace(/\/+$/, "");
  if (baseUrl || /^https?:\/\//.test(url)) return url;
  warn("the document gives no address. Set the variable API_URL, or give --base-url");
  return `\${env.API_URL}${url.replace(/^(?!\/|$)/, "/")}`;
}
