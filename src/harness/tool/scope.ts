// What a tool's rules and templates see: its arguments, the task's calls, and the config's `define`.

import type { Scope } from "../../expr/expression.ts";
import { extend, withDefinitions } from "../../expr/expression.ts";
import { CALLS, CallLookup, type Wanted } from "../../expr/lookup.ts";
import { canonical, isObject, type Json } from "../../util/json.ts";
import type { HarnessContext } from "../run-context.ts";
import { callsByTool, logInScope, resultForRules } from "./call-log.ts";
import { writesUnderWay } from "./state.ts";

export type ScopeContext = Pick<HarnessContext, "config" | "scope" | "shared" | "read" | "taskId">;

/** A call as an expression sees it. */
export interface SeenCall {
  tool: string;
  args: Json;
  ok: boolean;
  result: Json;
}

/** The calls that an expression may look at. */
interface Calls {
  /** Only the calls that ended before this `seq` count. */
  before?: number;
  /** The writes that are under way. Reading the outcome of one throws. */
  open?: () => SeenCall[];
}

/** The scope of a template, or of anything else that cannot wait for a write to end. */
export function toolScope(
  own: Scope,
  context: ScopeContext,
  { before = Infinity, open = () => [] }: Calls = {},
): Scope {
  const { calls } = context.shared;
  const task = {
    id: context.taskId,
    get calls(): object[] {
      const ended = 1 + calls.findLastIndex(({ seq }) => seq < before);
      return logInScope(calls, context).slice(0, ended).concat(open());
    },
  };
  const lookup = new CallLookup((wanted, isLatestNeeded) => {
    const latest = latestOf(wanted, before, context);
    if (latest && !isLatestNeeded) return latest;
    const isWanted = (call: SeenCall): boolean =>
      wanted.tools.includes(call.tool) && includes(call.args, wanted) && call.ok;
    return open().find(isWanted) ?? latest;
  });
  const scope = extend(context.scope, extend(own, { task, [CALLS]: lookup }));
  return withDefinitions(scope, context.config.define);
}

/**
 * The scope of a rule. It also has the writes that are under way, and calls `onUnknown` if the outcome of one is read.
 * That read throws. CEL ignores an error only where the value could not change the result, so the error surfaces
 * just when the rule depends on that outcome.
 */
export function ruleScope(args: Json, context: HarnessContext, onUnknown?: () => void): Scope {
  const unknown = (): never => {
    onUnknown?.();
    throw new Error("the outcome of a write that is under way is not known yet");
  };
  const open = (): SeenCall[] =>
    writesUnderWay(context.writing).map((write) => ({
      tool: write.spec.tool,
      args: context.read(write.args),
      get ok() {
        return unknown();
      },
      get result() {
        return unknown();
      },
    }));
  return toolScope({ args }, context, { open });
}

function latestOf(
  wanted: Wanted,
  before: number,
  context: ScopeContext,
): { result: Json } | undefined {
  const byTool = callsByTool(context.shared.calls, context);
  const [latest] = wanted.tools
    .flatMap(
      (tool) =>
        byTool
          .get(tool)
          ?.findLast(
            ({ ok, seq, args }) => ok && seq < before && includes(context.read(args), wanted),
          ) ?? [],
    )
    .sort((a, b) => b.seq - a.seq);
  return latest && { result: context.read(resultForRules(latest)) };
}

const includes = (given: Json, { args }: Wanted): boolean =>
  Object.entries(args).every(
    ([key, value]) =>
      isObject(given) && Object.hasOwn(given, key) && canonical(given[key]) === canonical(value),
  );
