import { withDefaultsOf } from "../../expr/defaults.ts";
import { extend, holds, type Scope } from "../../expr/expression.ts";
import { conditionsIn, firstBreach } from "../../expr/rule.ts";
import { renderText } from "../../expr/template.ts";
import { undeclaredKeys } from "../../expr/undeclared.ts";
import { mismatch } from "../../expr/validate.ts";
import { type Ask, failed } from "../../run/events.ts";
import type { Intent, User } from "../../run/kind.ts";
import type { Ref } from "../../run/values.ts";
import { isObject, type Json, type JsonObject, type Result, unlessEmpty } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { memo } from "../../util/memo.ts";
import { clip } from "../../util/text.ts";
import { maskedValueIn } from "../redact.ts";
import type { HarnessContext, Original } from "../run-context.ts";
import { fingerprintOf, logInScope } from "./call-log.ts";
import { callsThatMatter } from "./call-match.ts";
import type { GroundingSpec } from "./grounding.ts";
import { listed, listingFor } from "./mcp.ts";
import { repeatOf } from "./repeats.ts";
import { type ToolState, writesUnderWay } from "./state.ts";
import type { Tool } from "./tool.ts";

export const missingPermission = (tool: Tool, user: User): string | undefined =>
  tool.permissions.find((permission) => !user.permissions.includes(permission));

export const parametersOf = (tool: Tool, context: HarnessContext): JsonObject =>
  tool.parameters ?? listed(tool, context)?.parameters ?? { type: "object" };

/**
 * Checks a call's permissions, arguments, rules and approval before an attempt. The checks run
 * afresh each time, so they also judge what an approval changed or an earlier call found. Returns
 * "authorised", the intent to act on first, or nothing while the call waits for earlier ones.
 */
export function authorise(
  state: ToolState,
  tool: Tool,
  callId: string,
  context: HarnessContext,
): "authorised" | Intent | undefined {
  const { spec } = state;
  const refuse = (code: string, message: string): Intent => ({ end: failed(code, message) });
  const missing = spec.verifying ? undefined : missingPermission(tool, context.user);
  if (missing) return refuse("forbidden", `${spec.tool} needs the permission "${missing}".`);
  const listing = listingFor([tool], context);
  if (listing) return { start: listing };

  const args = context.read(state.args);
  const invalid = invalidArguments(args, tool, context, spec);
  if (invalid) return refuse("schema", `The arguments are not valid. ${invalid}`);
  if (spec.verifying) return "authorised";
  const masked = tool.effect === "read" ? undefined : maskedValueIn(args);
  if (masked) return refuse("forbidden", `The call was not made. ${masked}`);

  const isDue = context.first || !spec.inOrder;
  const repeat = repeatOf(state, tool, context);
  if (repeat && "waitsFor" in repeat)
    return repeat.waitsFor === "write" ? { awaits: "writes" } : undefined;
  // An earlier call of the round may yet write, and so change what becomes of this one.
  if (repeat && "refusal" in repeat) return isDue ? { end: repeat.refusal } : undefined;

  const test = testOf(args, context);
  if (needsOutcomes(tool, test, context)) return { awaits: "writes" };
  const breach = firstBreach(tool.require, test);
  const approver = approverOf(tool, Boolean(repeat), test, context);

  // An earlier call of the round may yet satisfy the rule.
  if (breach) return isDue ? refuse("forbidden", breach) : undefined;
  if (tool.grounded?.length) {
    // Defaults come from the config, and edits from staff, so only what the caller wrote is checked.
    const check: GroundingSpec = {
      kind: "grounding",
      name: "grounding",
      input: spec.input,
      paths: tool.grounded,
    };
    if (state.grounding === undefined) return { start: check };
    const problem = context.read(state.grounding);
    if (problem) return refuse("forbidden", problem);
  }
  const isToldOfRepeat = !repeat || (state.repeatApprovedAt ?? 0) > repeat.seq;
  const isApproved = !approver || (approver === state.approvedBy && isToldOfRepeat);
  if (isApproved) return isDue ? "authorised" : undefined;
  const fork = context.original && forkOf(context.original, spec.tool, args, context);
  return {
    ask: {
      kind: "approval",
      for: approver,
      message: [
        repeat?.earlier,
        questionOf(spec.tool, tool, args, context),
        fork && forkNoteOf(fork),
      ]
        .filter(Boolean)
        .join(" "),
      repeats: repeat && true,
      earlier: repeat?.earlier,
      fork,
      decisions: ["approve", "reject"],
      tool: spec.tool,
      callId,
      args: state.args,
      schema: context.keep(parametersOf(tool, context)),
    },
  };
}

function questionOf(name: string, tool: Tool, args: Json, context: HarnessContext): string {
  const own = renderText(tool.approvalMessage ?? "", callScope(args, context));
  if (own.ok && own.value.trim()) return own.value;
  return `Approve ${name} with ${clip(JSON.stringify(args), LIMITS.quoteBytes)}?`;
}

/** The arguments with their defaults filled in, as rules, approvers and the service are to see them. */
export function completeArguments(args: Ref, tool: Tool, context: HarnessContext): Ref {
  const given = context.read(args);
  const filled = withDefaultsOf(parametersOf(tool, context), given);
  if (filled === given || ("send" in tool.action && tool.action.hasVaryingDefaults?.()))
    return args;
  return context.keep(filled);
}

/** Why a call would be refused with the arguments that staff have written into its approval. */
export function problemWithEdit(
  edit: Json,
  tool: Tool,
  context: HarnessContext,
): string | undefined {
  const args = withDefaultsOf(parametersOf(tool, context), edit);
  const invalid = invalidArguments(args, tool, context);
  if (invalid) return invalid;
  const test = testOf(args, context);
  return needsOutcomes(tool, test, context) ? undefined : firstBreach(tool.require, test);
}

function forkOf(
  { id, writes, latestWrites }: Original,
  tool: string,
  args: Json,
  { read }: HarnessContext,
): Ask["fork"] {
  const made = (latestWrites ? read(latestWrites) : []).filter((write) => write.tool === tool);
  // A fork from format 1 does not know what its original did, so its approver must assume the worst.
  const repeats = !writes || read(writes).includes(fingerprintOf(tool, args));
  return { of: id, repeats, made: unlessEmpty(made.map((write) => write.args)) };
}

function forkNoteOf({ repeats, made }: NonNullable<Ask["fork"]>): string | undefined {
  if (repeats) return "This is a fork, and its original made this call.";
  return (
    made && `This is a fork, and its original called this tool with ${made.join(" and with ")}.`
  );
}

function invalidArguments(
  args: Json,
  tool: Tool,
  context: HarnessContext,
  spec?: ToolState["spec"],
): string | undefined {
  if (!isObject(args)) return "They must be an object.";
  const own = "send" in tool.action ? tool.action.validate?.(args) : undefined;
  const parameters = parametersOf(tool, context);
  const problem = own ?? mismatch(parameters, args) ?? miscasedArgument(args, parameters);
  // Troika itself gives a `verify` or a fallback its arguments, of which it may need only some.
  if (problem || spec?.verifying || spec?.after) return problem;
  return undeclaredKeys(parameters, args);
}

/** Some services read `Amount` as `amount`, and would then act on a value that no rule has seen. */
function miscasedArgument(args: JsonObject, { properties }: JsonObject): string | undefined {
  const declared = isObject(properties) ? Object.keys(properties) : [];
  const folded = new Set(declared.map((name) => name.toLowerCase()));
  const stray = Object.keys(args).find(
    (key) => folded.has(key.toLowerCase()) && !declared.includes(key),
  );
  return stray && `"${stray}" differs from a parameter's name only in case.`;
}

const NOT_YET = "the outcome of a write that is under way is not known yet";

/**
 * Reading a field with this descriptor throws. CEL ignores an error only where the value could not
 * change the result, so the error surfaces just when a rule depends on the field.
 */
const UNKNOWN = {
  enumerable: true,
  get(): never {
    throw new Error(NOT_YET);
  },
};

/** What a tool's rules see. `task.calls` lists the writes that are under way too, with no outcome. */
function callScope(args: Json, context: HarnessContext, condition?: string): Scope {
  const task = {
    id: context.taskId,
    get calls(): object[] {
      const open = writesUnderWay(context.writing).map((write) => {
        const known = { tool: write.spec.tool, args: context.read(write.args) };
        return Object.defineProperties(known, { ok: UNKNOWN, result: UNKNOWN });
      });
      const all = logInScope(context.memory.calls, context).concat(open);
      return condition === undefined ? all : callsThatMatter(condition, args, all);
    },
  };
  return extend(context.scope, { args, task });
}

type Test = (condition: string) => Result<boolean>;

/** Evaluates conditions about a call. Each may search all earlier calls, so it is evaluated only once. */
function testOf(args: Json, context: HarnessContext): Test {
  return memo(Infinity, (condition) => holds(condition, callScope(args, context, condition)));
}

/** Whether one of the tool's conditions cannot be decided until some write has ended. */
function needsOutcomes({ require, askWhen }: Tool, test: Test, context: HarnessContext): boolean {
  if (writesUnderWay(context.writing).length === 0) return false;
  return [...conditionsIn(require), ...conditionsIn(askWhen)].some(({ rule }) => {
    const result = test(rule);
    return !result.ok && result.message.endsWith(NOT_YET);
  });
}

function approverOf(
  tool: Tool,
  isRepeat: boolean,
  test: Test,
  context: HarnessContext,
): Ask["for"] | undefined {
  const isRealWrite = tool.effect !== "read" && "send" in tool.action && !tool.stub;
  if (context.isForkOrTrial && isRealWrite) return "staff";
  if (tool.approval === "none") return isRepeat ? "user" : undefined;
  if (isRepeat) return tool.approval;
  const needed = tool.askWhen ? test(tool.askWhen) : undefined;
  return needed?.ok && !needed.value ? undefined : tool.approval;
}
