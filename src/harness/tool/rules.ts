// A tool's `require`, and what all of its conditions see.

import type { Scope } from "../../expr/expression.ts";
import { extend, holds } from "../../expr/expression.ts";
import { conditionsIn, firstBreach } from "../../expr/rule.ts";
import { failed } from "../../run/events.ts";
import type { Json, Result } from "../../util/json.ts";
import { memo } from "../../util/memo.ts";
import type { HarnessContext } from "../run-context.ts";
import { logInScope } from "./call-log.ts";
import { callsThatMatter } from "./call-match.ts";
import type { CallCheck } from "./checks.ts";
import { writesUnderWay } from "./state.ts";
import type { Tool } from "./tool.ts";

export const rulesCheck: CallCheck = {
  next({ tool, args, isDue }, context) {
    const test = testOf(args, context);
    if (needsOutcomes(tool, test, context)) return { awaits: "writes" };
    const breach = firstBreach(tool.require, test);
    if (!breach) return "pass";
    // An earlier call of the round may yet satisfy the rule.
    return isDue ? { end: failed("forbidden", breach) } : "wait";
  },
};

/**
 * Reading a field with this descriptor throws. CEL ignores an error only where the value could not
 * change the result, so the error surfaces just when a rule depends on the field.
 */
const unknownField = (onRead?: () => void): PropertyDescriptor => ({
  enumerable: true,
  get(): never {
    onRead?.();
    throw new Error("the outcome of a write that is under way is not known yet");
  },
});

/** What a tool's rules see. `task.calls` lists the writes that are under way too, with no outcome. */
export function callScope(
  args: Json,
  context: HarnessContext,
  condition?: string,
  onUnknown?: () => void,
): Scope {
  const unknown = unknownField(onUnknown);
  const task = {
    id: context.taskId,
    get calls(): object[] {
      const open = writesUnderWay(context.writing).map((write) => {
        const known = { tool: write.spec.tool, args: context.read(write.args) };
        return Object.defineProperties(known, { ok: unknown, result: unknown });
      });
      const all = logInScope(context.shared.calls, context).concat(open);
      return condition === undefined ? all : callsThatMatter(condition, args, all);
    },
  };
  return extend(context.scope, { args, task });
}

/** A condition is pending if it failed after it read the outcome of a write that is under way. */
type Test = (condition: string) => Result<boolean> & { isPending: boolean };

/** Evaluates conditions about a call. Each may search all earlier calls, so it is evaluated only once. */
export function testOf(args: Json, context: HarnessContext): Test {
  return memo(Infinity, (condition) => {
    let hasReadUnknown = false;
    const scope = callScope(args, context, condition, () => {
      hasReadUnknown = true;
    });
    const result = holds(condition, scope);
    return { ...result, isPending: !result.ok && hasReadUnknown };
  });
}

/** Whether one of the tool's conditions cannot be decided until some write has ended. */
export function needsOutcomes(
  { require, askWhen }: Tool,
  test: Test,
  context: HarnessContext,
): boolean {
  if (writesUnderWay(context.writing).length === 0) return false;
  return [...conditionsIn(require), ...conditionsIn(askWhen)].some(
    ({ rule }) => test(rule).isPending,
  );
}
