// A mistyped name in a rule gives no error when the rule runs: the rule just never finds its call.

import { onlyFields, type ReadCheck, suggest } from "../expr/checker.ts";
import { unknownField } from "../expr/fields.ts";
import type { Read, Step } from "../expr/reads.ts";
import type { Names } from "./check.ts";
import type { HarnessConfig } from "./config.ts";

/** Checks what an expression reads from the `args` of a tool. */
export const argumentsOf = (tool: string, config: HarnessConfig): ReadCheck => ({
  problemsIn: ({ steps }) => [unknownArgument(tool, steps, config)],
});

/** Checks what an expression reads from a list of calls, such as `calls` in `done.require`. */
export const callsOf = (config: HarnessConfig, names: Names): ReadCheck => ({
  problemsIn: (read) => problemsWithCalls(read, config, names),
});

/** Checks what a tool's rules read from `task`. */
export const taskWithCalls = (config: HarnessConfig, names: Names): ReadCheck => ({
  problemsIn({ steps: [field, ...steps], ...read }) {
    if (field === "calls") return problemsWithCalls({ ...read, steps }, config, names);
    return typeof field === "string" ? [onlyFields("task", ["id", "calls"])([field])] : [];
  },
});

function problemsWithCalls(
  { steps: [call, field, ...steps], comparedWith }: Read,
  config: HarnessConfig,
  names: Names,
): (string | undefined)[] {
  if (typeof call !== "object") return [];
  if (field === "tool" && steps.length === 0) {
    const isTool = (name: string): boolean => names.callable.has(name) || name in config.catalog;
    return comparedWith
      .filter((name) => !isTool(name))
      .map((name) => `no tool "${name}".${suggest(name, [...names.callable])}`);
  }
  if (field !== "args") return [];
  const problems = call.where.get("tool")?.map((tool) => unknownArgument(tool, steps, config));
  return problems?.every(Boolean) ? problems.slice(0, 1) : [];
}

function unknownArgument(tool: string, steps: Step[], config: HarnessConfig): string | undefined {
  const parameters = config.catalog[tool]?.parameters;
  const unknown = parameters && unknownField(parameters, steps);
  if (!unknown || isGivenByAnother(tool, steps, config)) return undefined;
  return `${tool} has no parameter "${unknown.path}".${suggest(unknown.name, unknown.known)}`;
}

/** A tool that verifies another, or stands in for one, gets arguments that it need not declare. */
function isGivenByAnother(tool: string, steps: Step[], { catalog }: HarnessConfig): boolean {
  return Object.values(catalog).some(({ verify, fallback, parameters }) => {
    if (verify === tool && (steps[0] === "callId" || steps[0] === "args")) return true;
    return fallback === tool && !(parameters && unknownField(parameters, steps));
  });
}
