import { done, failed, type Outcome } from "../../run/events.ts";
import type { Intent, Kind, RunContext } from "../../run/kind.ts";
import { isObject, type JsonObject } from "../../util/json.ts";
import { memo } from "../../util/memo.ts";
import { digest } from "../../util/text.ts";
import type { HarnessContext, HarnessIo } from "../run-context.ts";
import { attemptTool, cleanResult } from "./attempt.ts";
import { authorise, completeArguments } from "./authorisation.ts";
import { foldTool, hasEffect, initTool, type ToolSpec, type ToolState } from "./state.ts";
import type { InnerCall, Tool } from "./tool.ts";

/**
 * Derives a call's id, which is the same on every attempt and after any crash, but differs in a
 * fork.
 */
export const callIdOf = ({
  taskKey,
  turn,
  path,
}: Pick<RunContext, "taskKey" | "turn" | "path">): string =>
  recentDigest(`${taskKey} ${turn} ${path}`);

/** A call's id is needed at each of its steps. */
const recentDigest = memo(64, digest);

export const toolRun: Kind<ToolSpec, ToolState, HarnessContext> = {
  init: initTool,
  fold: foldTool,
  callId: callIdOf,

  next(state, context) {
    const { spec, phase } = state;
    if (phase.is === "settled") return conclusionOf(phase.outcome, spec, context);
    if (context.occupied) return undefined;
    if (spec.refusal) return { end: failed("forbidden", spec.refusal) };
    const tool = context.config.catalog[spec.tool];
    if (!tool) {
      if (toolRun.effect?.(state)) return askOutcome(state, "Its tool is gone.", false, context);
      return { end: failed("tool", `The tool ${spec.tool} no longer exists.`) };
    }

    switch (phase.is) {
      case "unsent":
        return sendIfAuthorised(state, tool, context);
      case "out":
        return "next" in tool.action
          ? tool.action.next(innerCall(state, context), context)
          : undefined;
      case "pending": {
        if ("send" in tool.action && tool.action.whilePending)
          return tool.action.whilePending(state, tool, context);
        const deadline = phase.since + tool.callbackSeconds * 1000;
        const overdue = context.stopping || context.now >= deadline;
        return overdue ? { note: { type: "tool.overdue" } } : { deadline };
      }
      case "resend":
        return context.stopping
          ? resolveDoubt(state, tool, "", context)
          : send(state, tool, context);
      case "failed":
        return afterFailure(state, phase, tool, context);
    }
  },

  effect(state) {
    const { phase } = state;
    if (!hasEffect(state)) return undefined;
    if (phase.is === "settled") return "settled";
    const isOpen = state.doubt || phase.is === "out" || phase.is === "pending";
    return isOpen ? "unsettled" : undefined;
  },

  childInputs(state, context) {
    const action = context.config.catalog[state.spec.tool]?.action;
    return action && "next" in action
      ? action.childInputs?.(innerCall(state, context), context)
      : undefined;
  },

  // A write that is being stopped must be settled, but is never sent again.
  decisionsWhenStopped: (ask) => ask.decisions.filter((decision) => decision !== "retry"),
};

function conclusionOf(outcome: Outcome, { tool }: ToolSpec, context: HarnessContext): Intent {
  const action = outcome.status === "done" ? context.config.catalog[tool]?.action : undefined;
  const own = action && "send" in action ? action.conclude?.(outcome.output, context) : undefined;
  return own ?? { end: outcome };
}

function afterFailure(
  state: ToolState,
  { error, retryAt }: { error: string; retryAt?: number },
  tool: Tool,
  context: HarnessContext,
): Intent | undefined {
  const isSafe = !state.doubt || (state.effect === "idempotent" && tool.effect === "idempotent");
  const mayRetry = retryAt !== undefined && state.attempts <= tool.retries && !context.stopping;
  if (isSafe && mayRetry) {
    if (context.now < retryAt) return { until: retryAt };
    // A write that may already have happened must be completed, so it is not authorised again.
    return state.doubt ? send(state, tool, context) : sendIfAuthorised(state, tool, context);
  }
  if (state.doubt) return resolveDoubt(state, tool, error, context);
  if (state.child) return { end: outcomeOfFallback(state.child, error) };

  const after = [...(state.spec.after ?? []), state.spec.tool];
  if (retryAt === undefined || !tool.fallback || after.includes(tool.fallback)) {
    return { end: failed("tool", error) };
  }
  const { fallback } = tool;
  const spec: ToolSpec = {
    kind: "tool",
    name: fallback,
    tool: fallback,
    input: state.args,
    after,
    verifying: state.spec.verifying,
  };
  return { start: spec };
}

const outcomeOfFallback = (fallback: Outcome, error: string): Outcome =>
  fallback.status === "done"
    ? done(fallback.output)
    : failed("tool", `${error} Its fallback failed too: ${fallback.reason.message}`);

/**
 * Finds out whether a write happened, through the `verify` tool or else by asking staff. The model
 * is never told of an unknown outcome, since it might repeat the call under a new id.
 */
function resolveDoubt(
  state: ToolState,
  tool: Tool,
  error: string,
  context: HarnessContext,
): Intent {
  if (tool.verify && state.verification === undefined) {
    const input = context.keep({ callId: callIdOf(context), args: context.read(state.args) });
    const { verify } = tool;
    const spec: ToolSpec = { kind: "tool", name: verify, tool: verify, input, verifying: true };
    return { start: spec };
  }
  const found = state.verification && context.read(state.verification);
  if (isObject(found) && found.happened === true) {
    if ((found.result ?? null) === null) return { end: done(context.keep({ happened: true })) };
    const source = { tool, args: context.read(state.args), context };
    return { end: done(cleanResult(found.result ?? null, source)) };
  }
  return askOutcome(state, error, !context.stopping, context);
}

function askOutcome(
  state: ToolState,
  error: string,
  mayRetry: boolean,
  context: RunContext,
): Intent {
  return {
    ask: {
      kind: "outcome",
      for: "staff",
      message: `${state.spec.tool} may or may not have happened. ${error}`.trim(),
      decisions: ["happened", "failed", ...(mayRetry ? ["retry"] : [])],
      tool: state.spec.tool,
      callId: callIdOf(context),
      args: state.args,
    },
  };
}

function sendIfAuthorised(
  state: ToolState,
  tool: Tool,
  context: HarnessContext,
): Intent | undefined {
  const call = { ...state, args: completeArguments(state.args, tool, context) };
  const authorisation = authorise(call, tool, callIdOf(context), context);
  return authorisation === "authorised" ? send(call, tool, context) : authorisation;
}

function send(
  { spec, args, doubt, sentSeq }: ToolState,
  tool: Tool,
  context: HarnessContext,
): Intent {
  const { action, effect } = tool;
  const callId = callIdOf(context);
  const started = { type: "tool.started", tool: spec.tool, callId, args, effect } as const;
  const beside = "send" in action ? action.usageOf?.(context.read(args), context) : undefined;
  const usage = spec.verifying ? {} : { toolCalls: 1, ...beside };
  const need = spec.verifying ? undefined : { usage };
  if ("next" in action) return { note: { ...started, effect: "read", usage }, need };
  return {
    attempt: {
      started,
      need,
      gate: tool.rate && `tools.${spec.tool}`,
      perform: async (io: HarnessIo) => ({
        type: "tool.returned",
        tool: spec.tool,
        usage,
        ...(await attemptTool(action, {
          tool,
          args: context.read(args) as JsonObject,
          callId,
          sentSeq: (doubt && sentSeq) || context.seq,
          context,
          io,
        })),
      }),
    },
  };
}

const innerCall = (state: ToolState, context: RunContext): InnerCall => ({
  ...state,
  args: context.read(state.args) as JsonObject,
  position: state.spec.position,
});
