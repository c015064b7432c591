import { withDefaultsOf } from "../../expr/defaults.ts";
import { undeclaredKeys } from "../../expr/undeclared.ts";
import { mismatch } from "../../expr/validate.ts";
import { failed } from "../../run/events.ts";
import type { Feature } from "../../run/feature.ts";
import { firstOf } from "../../run/feature.ts";
import type { Intent } from "../../run/kind.ts";
import type { Ref } from "../../run/values.ts";
import { isObject, type Json, type JsonObject } from "../../util/json.ts";
import { memoByObject } from "../../util/memo.ts";
import { maskedValueIn } from "../redact.ts";
import type { HarnessContext } from "../run-context.ts";
import { approvalCheck, askFor } from "./approval.ts";
import type { Call, CallCheck, Demand } from "./checks.ts";
import { listingFor } from "./mcp.ts";
import { parametersOf } from "./parameters.ts";
import { breachOfRules, PENDING, rulesCheck } from "./rules.ts";
import type { ToolState } from "./state.ts";
import type { Tool } from "./tool.ts";
import { missingPermission } from "./tool.ts";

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

  const call: Call = { tool, args, state, isDue: context.first || !spec.inOrder };
  const demands: Demand[] = [];
  for (const check of checksOf(context.features)) {
    const opinion = check.next(call, context);
    if (opinion === "pass") continue;
    if (opinion === "wait") return undefined;
    if (!("needs" in opinion)) return opinion;
    const { needs } = opinion;
    const approver = firstOf(context.features, ({ callCheck }) =>
      callCheck?.approverOf?.(needs, call, context),
    );
    demands.push({ ...needs, for: approver ?? needs.for });
  }
  const ask = askFor(demands, call, callId, context);
  if (!ask && !call.isDue) return undefined;
  const first = firstOf(context.features, ({ callCheck }) =>
    callCheck?.before?.(ask ? "ask" : "send", call, context),
  );
  return first ?? ask ?? "authorised";
}

/** The checks in their order. Approval is last, so that nobody is asked about a call that would be refused. */
const checksOf = memoByObject((features: readonly Feature[]): CallCheck[] => {
  const added = features.flatMap(({ callCheck }) => callCheck ?? []);
  return [
    ...added.filter(({ isEarly }) => isEarly),
    rulesCheck,
    ...added.filter(({ isEarly }) => !isEarly),
    approvalCheck,
  ];
});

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
  const breach = breachOfRules(tool, args, context);
  return breach === PENDING ? undefined : breach;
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
