// Writes one operation as a tool of the config.

import { literal } from "../../src/expr/template.ts";
import { type JsonObject, toJson, unlessEmpty } from "../../src/util/json.ts";
import { clip } from "../../src/util/text.ts";
import { addBody } from "./body.ts";
import type { Draft } from "./draft.ts";
import { type Operation, objectAt, type Warn } from "./operations.ts";
import { addParameters, PLACEHOLDER } from "./parameters.ts";
import { addSecurity, type SigningIn } from "./security.ts";
import { stylingOf } from "./styles.ts";

export interface Options extends SigningIn {
  baseUrl?: string;
  warn: Warn;
}

export function toolOf(operation: Operation, options: Options): JsonObject {
  const { method, path, summary, id } = operation;
  const draft: Draft = {
    operation,
    baseUrl: baseUrlOf(operation, options),
    warn: options.warn,
    properties: {},
    required: [],
    inPath: new Map(),
    query: {},
    headers: {},
    styles: [],
  };

  addSecurity(draft, options);
  addParameters(draft);
  if (operation.body) addBody(operation.body, draft);

  const { baseUrl, properties, required, query, headers, body } = draft;
  const filledPath = path
    .replace(/^(?!\/)/, "/")
    .replace(
      PLACEHOLDER,
      (whole, name) => `${whole.startsWith("$") ? "%24" : ""}${draft.inPath.get(name)}`,
    );
  const isRead = /GET|HEAD/.test(method);
  const tool = {
    description: clip(summary || id, 1000),
    parameters: {
      type: "object",
      properties,
      required: unlessEmpty(required),
      additionalProperties: false,
    },
    effect: isRead ? "read" : "write",
    http: {
      method,
      url: baseUrl + filledPath,
      query: unlessBare(query),
      headers: unlessBare(headers),
      // Without this key, a request would send all the arguments as its body.
      body: isRead ? undefined : (body ?? null),
      ...stylingOf(draft),
    },
  };
  return objectAt(toJson(tool));
}

const unlessBare = (value: JsonObject): JsonObject | undefined =>
  Object.keys(value).length > 0 ? value : undefined;

function baseUrlOf({ server }: Operation, { baseUrl, warn }: Options): string {
  if (baseUrl) return baseUrl.replace(/\/+$/, "");
  const variables = objectAt(server?.variables);
  const written = String(server?.url ?? "").replace(/\{([^}]+)\}/g, (_whole, name) => {
    const value = String(objectAt(variables[name]).default ?? name);
    warn(`its address has "${value}" for {${name}}. If that is wrong, give --base-url`);
    return value;
  });
  const url = String(literal(written))
    .replace(/^\/\/(?=.)/, "https://")
    .replace(/\/+$/, "");
  if (/^https?:\/\//i.test(url)) return url;
  warn("the document gives no address. Set the variable API_URL, or give --base-url");
  return `\${env.API_URL}${url.replace(/^(?!\/|$)/, "/")}`;
}
