import type { Command } from "commander";
import { stringify } from "yaml";
import { suggest } from "../../src/expr/checker.ts";
import type { JsonObject } from "../../src/util/json.ts";
import { type Operation, operationsIn } from "../openapi/operations.ts";
import { type Options, toolNameOf, toolOf } from "../openapi/tool.ts";
import { brief, fail, note, print, table, write } from "../output.ts";

export function importCommand(program: Command): void {
  program
    .command("import")
    .description("turn another format into config")
    .command("openapi")
    .description("print tools for some operations of an OpenAPI document, or list them all")
    .argument("<file>", "OpenAPI 3.0 or 3.1, as JSON or YAML")
    .argument(
      "[operations...]",
      'each an operationId, a name from the list, or as in "GET /orders"',
    )
    .option("--base-url <url>", "the API's address, in place of the document's")
    .option("--bearer <variable>", "sign in with the bearer token in this variable")
    .action(importOpenApi);
}

async function importOpenApi(
  file: string,
  names: string[],
  options: Omit<Options, "warn">,
): Promise<void> {
  const operations = await operationsIn(file);
  if (operations.length === 0) fail(`${file} has no operations.`);
  if (names.length === 0) {
    return print(
      table(
        operations.map((each) => [
          toolNameOf(each),
          each.method,
          brief(each.path, 80),
          brief(each.summary),
        ]),
      ),
    );
  }
  const tools: JsonObject = {};
  for (const operation of new Set(names.map((name) => find(name, operations)))) {
    const name = toolNameOf(operation);
    const free = Object.hasOwn(tools, name)
      ? `${name.slice(0, 60)}_${Object.keys(tools).length + 1}`
      : name;
    tools[free] = toolOf(operation, {
      ...options,
      warn: (message) => note(`${free}: ${message}.`),
    });
  }
  write(stringify({ tools }, { lineWidth: 0, aliasDuplicateObjects: false }));
}

function find(name: string, operations: Operation[]): Operation {
  const exact = operations.find(
    ({ id, method, path }) => id === name || `${method} ${path}` === name,
  );
  const [found, other] = exact ? [exact] : operations.filter((each) => toolNameOf(each) === name);
  if (other)
    fail(
      `Several operations are called "${name}". Name one as in "${other.method} ${other.path}".`,
    );
  return (
    found ?? fail(`There is no operation "${name}".${suggest(name, operations.map(toolNameOf))}`)
  );
}
