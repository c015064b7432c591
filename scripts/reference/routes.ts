import { routesOf } from "../../src/http/api.ts";
import { openApiDocument } from "../../src/http/openapi.ts";
import { troika } from "../../src/index.ts";
import { branchesOf, code, page, type Schema, table } from "./markdown.ts";

type Content = { content?: Record<string, { schema: Schema }> };

interface Operation {
  summary: string;
  description?: string;
  parameters?: { name: string; in: string; required?: boolean }[];
  requestBody?: Content;
  responses: Record<string, Content>;
}

export function routesPage(): string {
  const document = openApiDocument(routesOf(troika({ config: {} }).app), "");
  const { paths } = document as { paths: Record<string, Record<string, Operation>> };
  const sections = Map.groupBy(
    Object.entries(paths),
    ([path]) => /^(\/v1)?\/[\w-]+/.exec(path)?.[0],
  );
  return page(
    "# Routes",
    "This page lists every route, from the document that a deployment serves as `/openapi.json`, which also has the type of each field. [The API](../api.md) explains tasks, events and errors. A role may do all that a lesser one may: `user`, then `staff`, then `admin`. A `?` marks what may be left out.",
    ...[...sections]
      .sort(([one = ""], [other = ""]) => (one < other ? -1 : 1))
      .flatMap(([title, listed]) => [
        `## ${title}`,
        table(
          ["route", "least role", "what it does", "takes", "gives"],
          listed.flatMap(([path, methods]) =>
            Object.entries(methods).map(([method, operation]) => rowOf(method, path, operation)),
          ),
        ),
      ]),
  );
}

function rowOf(method: string, path: string, operation: Operation): string[] {
  const { summary, description, parameters = [], requestBody, responses } = operation;
  const namesIn = (place: string) =>
    parameters
      .filter((each) => each.in === place && each.name !== "Troika-User")
      .map(({ name, required }) => code(required ? name : `${name}?`))
      .join(", ");
  const takes = {
    Body: fieldsOf(requestBody),
    Query: namesIn("query"),
    Headers: namesIn("header"),
  };
  const [answer] = Object.values(responses);
  const stream = answer?.content?.["text/event-stream"] && "a stream";
  return [
    code(`${method.toUpperCase()} ${path}`),
    description?.replace(/^Least role: |\.$/g, "") ?? "none",
    `${summary}.`,
    Object.entries(takes)
      .flatMap(([label, names]) => (names ? `${label}: ${names}.` : []))
      .join(" "),
    [fieldsOf(answer), stream].filter(Boolean).join(", or "),
  ];
}

/** More fields than this make a table unreadable. */
const MOST_FIELDS = 12;

function fieldsOf(carrier: Content | undefined): string {
  const schema = carrier?.content?.["application/json"]?.schema ?? {};
  const shapes = branchesOf(schema).flatMap(({ properties = {}, required = [] }) => {
    const names = Object.keys(properties).map((name) =>
      required.includes(name) ? name : `${name}?`,
    );
    const shown = names.length > MOST_FIELDS ? [...names.slice(0, 4), "…"] : names;
    return names.length > 0 ? code(`{${shown.join(", ")}}`) : [];
  });
  return shapes.join(" or ");
}
