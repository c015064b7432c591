// A tool's `grounded` arguments must have come from somewhere other than the model. This file checks a call, and
// `sources.ts` says which places count.

import { suggest } from "../../expr/checker.ts";
import type { HarnessContext, HarnessIo } from "../../harness/run-context.ts";
import type { CallCheck } from "../../harness/tool/checks.ts";
import { done, failed } from "../../run/events.ts";
import type { Kind } from "../../run/kind.ts";
import { required } from "../../util/assert.ts";
import { isObject, type Json, type JsonObject } from "../../util/json.ts";
import { clip, textOf } from "../../util/text.ts";
import type { GroundingSpec } from "./events.ts";

export const groundingCheck: CallCheck = {
  next({ tool, state }, context) {
    if (!tool.grounded?.length) return "pass";
    const checked = state.checks.grounding;
    // Defaults come from the config, and edits from staff, so only what the caller wrote is checked.
    const spec: GroundingSpec = {
      kind: "grounding",
      name: "grounding",
      input: state.spec.input,
      paths: tool.grounded,
    };
    if (!checked) return { start: spec };
    const problem = checked.reason
      ? "Its arguments could not be checked."
      : textOf(context.read(checked.output));
    return problem ? { end: failed("forbidden", problem) } : "pass";
  },
};

/** The check reads an index, so it is an attempt, and the journal keeps what it found. */
export const groundingRun: Kind<
  GroundingSpec,
  { spec: GroundingSpec; problem?: string },
  HarnessContext
> = {
  init: (spec) => ({ spec }),

  fold(state, signal) {
    if (signal.type === "grounding.finished") state.problem = signal.problem;
  },

  next({ spec, problem }, context) {
    if (problem !== undefined) return { end: done(context.keep(problem)) };
    if (context.occupied) return undefined;
    async function perform(io: HarnessIo) {
      const found = ungroundedIn(
        io.read(spec.input),
        spec.paths,
        required(io.grounds?.(), "the sources of a task that checks them"),
      );
      return { type: "grounding.finished", ok: !found, problem: found, usage: {} } as const;
    }
    return { attempt: { started: { type: "grounding.started" }, perform } };
  },
};

const NAMED_VALUES = 5;

export function ungroundedIn(
  args: Json,
  paths: string[],
  isGrounded: (value: string) => boolean,
): string {
  const named = paths
    .values()
    .flatMap((path) =>
      new Set(valuesAt(args, path.split("."))).values().map((value) => ({ path, value })),
    )
    .filter(({ value }) => value !== "" && !isGrounded(value))
    .take(NAMED_VALUES)
    .map(({ path, value }) => `${path} ${JSON.stringify(clip(value, 200))}`)
    .toArray();
  if (named.length === 0) return "";
  return `The call was not made, because neither the user nor a trusted result gave ${named.join(", ")}. Look the value up, or ask the user for it.`;
}

/** The values at a path, as text. Lists are walked, and an object at the path's end gives all of its values. */
function* valuesAt(value: Json | undefined, path: string[]): Generator<string> {
  const [key, ...rest] = path;
  if (Array.isArray(value)) {
    for (const item of value) yield* valuesAt(item, path);
  } else if (!isObject(value)) {
    // A plain value where an object was expected is checked too, since a service may accept either.
    if (value !== undefined && value !== null) yield String(value);
  } else {
    // Some services read `Account` as `account`.
    for (const [name, item] of Object.entries(value)) {
      if (name.toLowerCase() === (key ?? name).toLowerCase()) yield* valuesAt(item, rest);
    }
  }
}

/** A mistyped path would check nothing, so it must be among the parameters, where those are declared. */
export function problemWithPath(
  path: string,
  parameters: JsonObject | undefined,
): string | undefined {
  let schema: Json | undefined = parameters;
  for (const key of path.split(".")) {
    while (isObject(schema) && isObject(schema.items)) schema = schema.items;
    const properties: Json | undefined = isObject(schema) ? schema.properties : undefined;
    if (!isObject(properties)) return undefined;
    if (!Object.hasOwn(properties, key))
      return `the tool has no parameter "${key}".${suggest(key, Object.keys(properties))}`;
    schema = properties[key];
  }
  return undefined;
}
