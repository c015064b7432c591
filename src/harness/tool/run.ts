import { done, failed, type Outcome } from "../../run/events.ts";
import { isObject, type JsonObject } from "../../run/json.ts";
import type { Kind, View, Want } from "../../run/kind.ts";
import { digest } from "../../run/text.ts";
import type { HarnessIo, HarnessView } from "../view.ts";
import { attemptTool } from "./attempt.ts";
import { clear } from "./clearance.ts";
import { foldTool, hasEffect, initTool, type ToolSpec, type ToolState } from "./state.ts";
import type { InnerCall, Tool } from "./tool.ts";

/** The same on every attempt and after any crash, and different in a fork. */
export const callIdOf = ({
  taskKey,
  turn,
  path,
}: Pick<View, "taskKey" | "turn" | "path">): string => digest(`${taskKey} ${turn} ${path}`);

export const toolRun: Kind<ToolSpec, ToolState, HarnessView> = {
  init: initTool,
  fold: foldTool,
  callId: callIdOf,

  next(state, view) {
    const { spec, standing } = state;
    if (standing.is === "settled") return { end: standing.outcome };
    if (view.occupied) return undefined;
    if (spec.refusal) return { end: failed("forbidden", spec.refusal) };
    const tool = view.config.catalog[spec.tool];
    if (!tool) {
      if (toolRun.effect?.(state)) return askOutcome(state, "Its tool is gone.", false, view);
      return { end: failed("tool", `The tool ${spec.tool} no longer exists.`) };
    }

    switch (standing.is) {
      case "unsent":
        return sendIfCleared(state, tool, view);
      case "out":
        return "next" in tool.action ? tool.action.next(innerCall(state, view), view) : undefined;
      case "pending": {
        const deadline = standing.since + tool.callbackSeconds * 1000;
        const overdue = view.stopping || view.now >= deadline;
        return overdue ? { note: { type: "tool.overdue" } } : { deadline };
      }
      case "resend":
        return view.stopping ? resolveDoubt(state, tool, "", view) : send(state, tool, view);
      case "failed":
        return afterFailure(state, standing, tool, view);
    }
  },

  effect(state) {
    const { standing } = state;
    if (!hasEffect(state)) return undefined;
    if (standing.is === "settled") return "settled";
    const isOpen = state.doubt || standing.is === "out" || standing.is === "pending";
    return isOpen ? "unsettled" : undefined;
  },

  lend(state, view, child) {
    const action = view.config.catalog[state.spec.tool]?.action;
    return action && "lend" in action && action.lend?.(innerCall(state, view), view, child);
  },
};

function afterFailure(
  state: ToolState,
  { error, retryAt }: { error: string; retryAt?: number },
  tool: Tool,
  view: HarnessView,
): Want | undefined {
  const isSafe = !state.doubt || (state.effect === "idempotent" && tool.effect === "idempotent");
  const mayRetry = retryAt !== undefined && state.attempts <= tool.retries && !view.stopping;
  if (isSafe && mayRetry) {
    if (view.now < retryAt) return { until: retryAt };
    // One that may have happened must be seen through, whatever the rules say by now.
    return state.doubt ? send(state, tool, view) : sendIfCleared(state, tool, view);
  }
  if (state.doubt) return resolveDoubt(state, tool, error, view);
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

/** The model never hears of an unknown outcome, so it cannot repeat the call under a new id. */
function resolveDoubt(state: ToolState, tool: Tool, error: string, view: HarnessView): Want {
  if (tool.verify && state.verification === undefined) {
    const input = view.keep({ callId: callIdOf(view), args: view.read(state.args) });
    const { verify } = tool;
    const spec: ToolSpec = { kind: "tool", name: verify, tool: verify, input, verifying: true };
    return { start: spec };
  }
  const found = state.verification && view.read(state.verification);
  if (isObject(found) && found.happened === true) {
    return { end: done(view.keep(found.result ?? { happened: true })) };
  }
  return askOutcome(state, error, !view.stopping, view);
}

function askOutcome(state: ToolState, error: string, mayRetry: boolean, view: View): Want {
  return {
    ask: {
      kind: "outcome",
      for: "staff",
      message: `${state.spec.tool} may or may not have happened. ${error}`.trim(),
      decisions: ["happened", "failed", ...(mayRetry ? ["retry"] : [])],
      tool: state.spec.tool,
      callId: callIdOf(view),
      args: state.args,
    },
  };
}

function sendIfCleared(state: ToolState, tool: Tool, view: HarnessView): Want | undefined {
  const clearance = clear(state, tool, callIdOf(view), view);
  return clearance === "cleared" ? send(state, tool, view) : clearance;
}

function send({ spec, args }: ToolState, tool: Tool, view: HarnessView): Want {
  const { action, effect } = tool;
  const callId = callIdOf(view);
  const started = { type: "tool.started", tool: spec.tool, callId, args, effect } as const;
  const usage = spec.verifying ? {} : { toolCalls: 1 };
  const need = spec.verifying ? undefined : { usage };
  if ("next" in action) return { note: { ...started, effect: "read", usage }, need };
  return {
    call: {
      started,
      need,
      gate: tool.rate && `tools.${spec.tool}`,
      perform: async (io: HarnessIo) => ({
        type: "tool.returned",
        tool: spec.tool,
        usage,
        ...(await attemptTool(action, {
          tool,
          args: view.read(args) as JsonObject,
          callId,
          view,
          io,
        })),
      }),
    },
  };
}

const innerCall = (state: ToolState, view: View): InnerCall => ({
  ...state,
  args: view.read(state.args) as JsonObject,
  position: state.spec.position,
});
