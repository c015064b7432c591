import { isObject, type Json, type JsonObject } from "../../src/util/json.ts";
import { readDocument } from "../files.ts";
import { fail } from "../output.ts";

const METHODS = ["get", "head", "post", "put", "patch", "delete"];

/** One operation, with all that it inherits from its path and its document. Its schemas may refer to themselves. */
export interface Operation {
  id: string;
  method: string;
  path: string;
  summary: string;
  parameters: JsonObject[];
  body?: JsonObject;
  server?: JsonObject;
  /** The schemes of the first way of signing in that it accepts, by their names. */
  credentials: [name: string, scheme: JsonObject][];
}

export const objectAt = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});
const objectsAt = (value: Json | undefined): JsonObject[] =>
  Array.isArray(value) ? value.filter(isObject) : [];

export async function operationsIn(file: string): Promise<Operation[]> {
  const written = objectAt(readDocument(file));
  if (!/^3\.\d/.test(String(written.openapi))) {
    fail(
      `${file} is not OpenAPI 3.0 or 3.1.${written.swagger ? " Convert it from Swagger 2 first." : ""}`,
    );
  }
  const { dereference } = await import("@scalar/openapi-parser");
  const document = objectAt(dereference(written).schema as Json);
  const schemes = objectAt(objectAt(document.components).securitySchemes);

  return Object.entries(objectAt(document.paths)).flatMap(([path, value]) => {
    const item = objectAt(value);
    return METHODS.filter((method) => isObject(item[method])).map((method): Operation => {
      const own = objectAt(item[method]);
      // An operation's own parameter replaces that of its path.
      const parameters = new Map(
        [...objectsAt(item.parameters), ...objectsAt(own.parameters)].map((each) => [
          `${each.in} ${each.name} ${each.$ref}`,
          each,
        ]),
      );
      const [security = {}] = objectsAt(own.security ?? document.security).filter(
        (each) => Object.keys(each).length > 0,
      );
      return {
        id: String(own.operationId ?? `${method} ${path}`),
        method: method.toUpperCase(),
        path,
        summary: String(own.summary ?? own.description ?? "").trim(),
        parameters: [...parameters.values()],
        body: isObject(own.requestBody) ? own.requestBody : undefined,
        server: objectsAt(own.servers ?? item.servers ?? document.servers)[0],
        credentials: Object.keys(security).map((name) => [name, objectAt(schemes[name])]),
      };
    });
  });
}
