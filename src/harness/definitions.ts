// Checks `define`, and says what else the expressions about a tool may use.

import type { Checker, Variables } from "../expr/checker.ts";
import { cyclesIn, reachable } from "../expr/checker.ts";
import { parseExpression } from "../expr/expression.ts";
import { CALLS } from "../expr/lookup.ts";
import { referencesOf } from "../expr/references.ts";
import { required } from "../util/assert.ts";
import { mapValues } from "../util/json.ts";
import type { Names } from "./check.ts";
import type { HarnessConfig } from "./config.ts";
import { argumentsOf, callsOf, taskWithCalls } from "./typos.ts";

const TAKEN = [
  "args",
  "body",
  "credentials",
  "env",
  "now",
  "result",
  "task",
  "text",
  "type",
  "user",
];

type Definitions = Pick<HarnessConfig, "define">;

const namesIn = (source: string, { define }: Definitions): string[] =>
  referencesOf(source).paths.flatMap(([name = ""]) => (Object.hasOwn(define, name) ? name : []));

/** All that an expression reads, by itself or through the definitions that it uses. */
export function pathsReadBy(source: string, config: Definitions): string[][] {
  const sourceOf = (name: string): string => required(config.define[name], "a definition");
  const used = reachable(namesIn(source, config), (name) => namesIn(sourceOf(name), config));
  return [source, ...used.values().map(sourceOf)].flatMap((each) => referencesOf(each).paths);
}

/** What an expression about a tool may use. With no `tool`, it is about none in particular and has no `args`. */
export function toolVariables(
  tool: string | undefined,
  config: HarnessConfig,
  names: Names,
): Variables {
  const definitions = mapValues(
    config.define,
    (source, name) => () =>
      !tool && pathsReadBy(source, config).some(([root]) => root === "args")
        ? `"${name}" reads args, which is not in scope here`
        : undefined,
  );
  return {
    ...definitions,
    ...(tool && { args: argumentsOf(tool, config) }),
    task: taskWithCalls(config, names),
    [CALLS]: callsOf(config, names),
  };
}

export function checkDefinitions(config: HarnessConfig, names: Names, check: Checker): void {
  const { define, tools, catalog } = config;
  if (Object.keys(define).length === 0) return;
  // A definition may serve several tools, so an argument is a typo only if none of them has it.
  const owners = Object.keys(catalog).filter(
    (name) => tools[name] ?? catalog[name]?.parameters ?? catalog[name]?.server,
  );
  const variables: Variables = {
    ...toolVariables(undefined, config, names),
    ...mapValues(define, () => true as const),
    args: {
      problemsIn(read) {
        const isUnknown = owners.every((tool) =>
          argumentsOf(tool, config).problemsIn(read).some(Boolean),
        );
        const path = read.steps.filter((step) => typeof step === "string").join(".");
        return isUnknown ? [`no tool has the parameter "${path}"`] : [];
      },
    },
  };
  for (const [name, source] of Object.entries(define)) {
    check.at(name).report(problemWithName(name));
    check.at(name).expression(source, variables);
  }
  const edges = (name: string): string[] => namesIn(required(define[name], "a definition"), config);
  for (const cycle of cyclesIn(Object.keys(define), edges))
    check
      .at(required(cycle[0], "a name in a cycle"))
      .report(`it uses itself: ${cycle.join(" > ")}`);
}

function problemWithName(name: string): string | undefined {
  if (!/^[A-Za-z]\w*$/.test(name)) return "a name here is a letter and then letters, digits or _";
  // CEL's own words, such as `null` and `list`, are not read as variables.
  const isVariable = parseExpression(name).ok && referencesOf(name).paths.length === 1;
  return isVariable && !TAKEN.includes(name) ? undefined : `the name "${name}" is already taken`;
}
