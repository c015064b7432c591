// A tool's `require`: conditions in CEL, and checks in TypeScript.

import type { Scope } from "../../expr/expression.ts";
import { extend, holds } from "../../expr/expression.ts";
import { firstBreach } from "../../expr/rule.ts";
import { failed } from "../../run/events.ts";
import type { User } from "../../run/kind.ts";
import { catching, type Json, type JsonObject, type Result } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { clip } from "../../util/text.ts";
import type { HarnessContext } from "../run-context.ts";
import { callsThatMatter } from "./call-match.ts";
import type { CallCheck } from "./checks.ts";
import { ruleScope, type SeenCall } from "./scope.ts";
import { writesUnderWay } from "./state.ts";
import type { Tool } from "./tool.ts";

/**
 * A rule in TypeScript. Returns what is wrong with a call, for the model, or nothing. It runs again on replay,
 * so it must be a synchronous function of its argument alone. If it throws, the call is refused.
 */
export type Check = (call: {
  args: JsonObject;
  calls: SeenCall[];
  user: User;
  now: Date;
}) => string | undefined;

export const rulesCheck: CallCheck = {
  next({ tool, args, isDue }, context) {
    const breach = breachOfRules(tool, args, context);
    if (breach === PENDING) return { awaits: "writes" };
    if (breach === undefined) return "pass";
    // An earlier call of the round may yet satisfy the rule.
    return isDue ? { end: failed("forbidden", breach) } : "wait";
  },
};

/** Something cannot be decided until a write that is under way has ended. */
export const PENDING = Symbol("pending");

type Pending<T> = T | typeof PENDING;
type Task = { id: string; calls: SeenCall[] };

/** Evaluates something over a call's scope. It is pending if it failed after it read the outcome of a write under way. */
export function overCall<T>(
  args: Json,
  context: HarnessContext,
  evaluate: (scope: Scope) => Result<T>,
): Pending<Result<T>> {
  let hasReadUnknown = false;
  const scope = ruleScope(args, context, () => {
    hasReadUnknown = true;
  });
  const result = evaluate(scope);
  return !result.ok && hasReadUnknown ? PENDING : result;
}

export const testOf = (
  condition: string,
  args: Json,
  context: HarnessContext,
): Pending<Result<boolean>> =>
  overCall(args, context, (scope) => {
    const whole = scope.task as Task;
    const task = {
      id: whole.id,
      get calls(): object[] {
        return callsThatMatter(condition, args, whole.calls);
      },
    };
    return holds(condition, extend(scope, { task }));
  });

/** What the model is told of the first rule that a call breaks. Its `askWhen` must be decidable too. */
export function breachOfRules(
  { require = [], askWhen }: Tool,
  args: Json,
  context: HarnessContext,
): Pending<string | undefined> {
  for (const rule of typeof require === "string" ? [{ rule: require }] : require) {
    const breach =
      "check" in rule
        ? breachOfCheck(rule.check, args, context)
        : breachOfCondition(rule, args, context);
    if (breach !== undefined) return breach;
  }
  const mayWait = askWhen && writesUnderWay(context.writing).length > 0;
  return mayWait && testOf(askWhen, args, context) === PENDING ? PENDING : undefined;
}

function breachOfCondition(
  condition: { rule: string; message?: string },
  args: Json,
  context: HarnessContext,
): Pending<string | undefined> {
  const result = testOf(condition.rule, args, context);
  return result === PENDING ? PENDING : firstBreach([condition], () => result);
}

function breachOfCheck(
  name: string,
  args: Json,
  context: HarnessContext,
): Pending<string | undefined> {
  const found = overCall(args, context, ({ task, now }) =>
    catching((): unknown => {
      const check = context.config.checks[name];
      if (!check) throw new Error("it no longer exists");
      // The check gets copies, so that it cannot change what is sent.
      const own = structuredClone({
        args: args as JsonObject,
        user: context.user,
        now: now as Date,
      });
      return check({ ...own, calls: (task as Task).calls });
    }),
  );
  if (found === PENDING) return PENDING;
  if (!found.ok) return clip(`The check ${name} failed: ${found.message}`, LIMITS.quoteBytes);
  const { value } = found;
  if (value === undefined) return undefined;
  // Anything else, such as a promise or `false`, is a slip that must not let a call through.
  return typeof value === "string" && value
    ? clip(value, LIMITS.quoteBytes)
    : `The check ${name} must return a text or undefined, at once.`;
}
