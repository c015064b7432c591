// Reads a document into its operations.

import { isObject, type Json, type JsonObject } from "../../src/util/json.ts";
import { readDocument } from "../files.ts";
import { fail } from "../output.ts";
import { toolNamesOf } from "./names.ts";

const METHODS = ["get", "head", "post", "put", "patch", "delete"];
const OTHER_METHODS = ["options", "trace", "query"];

export interface Scheme {
  name: string;
  /** It is empty if the document does not define the scheme. */
  definition: JsonObject;
  scopes: string[];
}

/** One operation, with all that it inherits from its path and its document. Its schemas may refer to themselves. */
export interface Operation {
  id: string;
  /** The name of its tool, which no other operation of the document has. */
  name: string;
  method: string;
  path: string;
  summary: string;
  parameters: JsonObject[];
  body?: JsonObject;
  server?: JsonObject;
  /** The ways of signing in that it accepts. Each needs all of its schemes. */
  security: Scheme[][];
  /** The document's named schemas, among which a discriminator chooses. */
  schemas: JsonObject;
}

/** Is told of whatever a tool cannot do as the document says. */
export type Warn = (message: string) => void;

export const objectAt = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});
export const objectsAt = (value: Json | undefined): JsonObject[] =>
  Array.isArray(value) ? value.filter(isObject) : [];

export function requireResolved(value: JsonObject): void {
  if (typeof value.$ref !== "string") return;
  fail(
    `The reference ${value.$ref} leads nowhere in this file. Bundle the document into one file first.`,
  );
}

export async function operationsIn(file: string, warn: Warn): Promise<Operation[]> {
  const document = await resolvedDocument(file);
  const operations = Object.entries(objectAt(document.paths))
    .filter(([path]) => !path.startsWith("x-"))
    .flatMap(([path, value]) => {
      const item = objectAt(value);
      if (item.$ref) warn(`${path} is left out, since ${item.$ref} leads nowhere in this file`);
      const others = OTHER_METHODS.filter((method) => item[method]);
      for (const method of [...others, ...Object.keys(objectAt(item.additionalOperations))]) {
        warn(`${method.toUpperCase()} ${path} is left out, since a tool cannot use that method`);
      }
      return METHODS.filter((method) => isObject(item[method])).map((method) =>
        operationOf(method, path, item, document),
      );
    });
  const names = toolNamesOf(operations);
  return operations.map((operation, index) => ({ ...operation, name: String(names[index]) }));
}

async function resolvedDocument(file: string): Promise<JsonObject> {
  const written = objectAt(readDocument(file));
  // YAML reads a version of 3.0 as the number 3.
  if (!/^3(\.\d|$)/.test(String(written.openapi))) {
    fail(
      `${file} is not OpenAPI 3.0 or 3.1.${written.swagger ? " Convert it from Swagger 2 first." : ""}`,
    );
  }
  const { dereference } = await import("@scalar/openapi-parser");
  const { schema } = dereference(written, {
    onDereference: (found) => keepBoth(found.schema as JsonObject, found.resolved as JsonObject),
  });
  return objectAt(schema as Json);
}

/** The library lets keywords beside a reference replace those of its target, though both apply. */
function keepBoth(schema: JsonObject, target: JsonObject): void {
  const isReplaced = (key: string): boolean =>
    typeof target[key] === "object" && schema[key] !== target[key];
  if (["properties", "required", "allOf"].some(isReplaced)) {
    schema.allOf = [...objectsAt(schema.allOf), target];
  }
}

function operationOf(
  method: string,
  path: string,
  item: JsonObject,
  document: JsonObject,
): Omit<Operation, "name"> {
  const own = objectAt(item[method]);
  const { securitySchemes, schemas } = objectAt(document.components);
  // An operation's own parameter replaces that of its path. A header's name has no case.
  const parameters = new Map(
    [...objectsAt(item.parameters), ...objectsAt(own.parameters)].map((each) => [
      `${each.in} ${each.in === "header" ? String(each.name).toLowerCase() : each.name} ${each.$ref}`,
      each,
    ]),
  );
  const security = objectsAt(own.security ?? document.security).map((way) =>
    Object.entries(way).map(([name, scopes]) => ({
      name,
      definition: objectAt(objectAt(securitySchemes)[name]),
      scopes: Array.isArray(scopes) ? scopes.map(String) : [],
    })),
  );
  return {
    id: String(own.operationId ?? `${method} ${path}`),
    method: method.toUpperCase(),
    path,
    summary: String(own.summary || own.description || item.summary || "").trim(),
    parameters: [...parameters.values()],
    body: isObject(own.requestBody) ? own.requestBody : undefined,
    server: [own.servers, item.servers, document.servers].flatMap(objectsAt)[0],
    security: security.filter((way) => way.length > 0),
    schemas: objectAt(schemas),
  };
}
