import type { Command } from "commander";
import { stringify } from "yaml";
import { suggest } from "../../src/expr/checker.ts";
import type { JsonObject } from "../../src/util/json.ts";
import { type Operation, operationsIn } from "../openapi/operations.ts";
import { type Options, toolOf } from "../openapi/tool.ts";
import { brief, fail, note, print, table, write } from "../output.ts";

export function addCommand(program: Command): void {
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
  options: Pick<Options, "baseUrl" | "bearer">,
): Promise<void> {
  const skipped: string[] = [];
  const operations = await operationsIn(file, (message) => skipped.push(`${message}.`));
  // What has no tool belongs with the list, and would only be noise beside the tools that were named.
  if (names.length === 0 || operations.length === 0) skipped.forEach(note);
  if (operations.length === 0) fail(`${file} has no operations.`);
  if (names.length === 0) {
    return print(
      table(
        operations.map((each) => [
          each.name,
          each.method,
          brief(each.path, 80),
          brief(each.summary),
        ]),
      ),
    );
  }
  const tools: JsonObject = {};
  const credentials: JsonObject = {};
  for (const operation of new Set(names.map((name) => find(name, operations, skipped)))) {
    const warn = (message: string): void => note(`${operation.name}: ${message}.`);
    tools[operation.name] = toolOf(operation, { ...options, credentials, warn });
  }
  const config = Object.keys(credentials).length > 0 ? { credentials, tools } : { tools };
  write(stringify(config, { lineWidth: 0, aliasDuplicateObjects: false }));
}

function find(name: string, operations: Operation[], skipped: string[]): Operation {
  const exact = operations.filter(
    ({ id, method, path }) => id === name || `${method} ${path}` === name,
  );
  const [found, other] = exact.length > 0 ? exact : operations.filter((each) => each.name === name);
  if (other) {
    fail(
      `Several operations are called "${name}". Name one as in "${other.method} ${other.path}".`,
    );
  }
  if (found) return found;
  const hint = suggest(
    name,
    operations.map((each) => each.name),
  );
  return fail([`There is no operation "${name}".${hint}`, ...skipped].join("\n"));
}
