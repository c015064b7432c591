import { promptOf } from "../harness/context/window.ts";
import type { ModelSpec } from "../harness/model/run.ts";
import { OVERFLOW } from "../harness/model/run.ts";
import { listingFor } from "../harness/tool/mcp.ts";
import { failed } from "../run/events.ts";
import { firstOf } from "../run/feature.ts";
import type { Intent, Kind } from "../run/kind.ts";
import { NOTHING, type Ref } from "../run/values.ts";
import { brake } from "./brakes.ts";
import { handOver, startCall, toolsOf } from "./calls.ts";
import { lowerBound, makeRoom, recall } from "./compaction.ts";
import type { LoopContext } from "./config.ts";
import { checkEnough, conclude, isHeldBack } from "./evaluator.ts";
import { foldAgent, initAgent } from "./fold.ts";
import { MODES } from "./modes/index.ts";
import { noticeOf } from "./notice.ts";
import { instructionsOf, windowOf } from "./prompt.ts";
import { sideQueryPrompt } from "./side-query.ts";
import { checkSpeech, hasSpeechChecks } from "./speech.ts";
import { type AgentSpec, type AgentState, type Loop, ROUND, transcriptOf } from "./state.ts";

/**
 * One round, in the order in which it happens. Each step returns what the agent wants next, or
 * nothing if it has no work to do. After every event the steps are gone through again.
 */
function round(loop: Loop): Intent | undefined {
  const { latest, context } = loop;
  const isWaiting = context.children > 0;

  // First the model is asked, once the prompt is ready and no brake has stopped the agent.
  if (!latest || isRoundOver(loop)) {
    if (isWaiting) return undefined;
    return (
      afterModelFailure(loop) ??
      brake(loop) ??
      prepare(loop) ??
      firstOf(context.features, (feature) => feature.agent?.prepare?.(loop)) ??
      checkEnough(loop) ??
      MODES[loop.agent.mode].think?.(loop) ??
      makeRoom(loop) ??
      recall(loop) ??
      askModel(loop)
    );
  }

  // Whatever it wrote for the user must pass its checks before anything comes of the reply.
  if (latest.isUnchecked) return isWaiting ? undefined : checkSpeech(loop, latest);

  // If its reply has calls, they are run. One of them, such as a hand-off, may end the agent.
  if (latest.results.length > 0) {
    return startCall(loop) ?? (isWaiting ? undefined : handOver(loop));
  }

  // A reply with no calls is an answer, which is accepted or sent back.
  return isWaiting ? undefined : conclude(loop, latest);
}

/** Whether the model has something new to reply to: the results of all its calls, or a rejection. */
function isRoundOver(loop: Loop): boolean {
  const { results } = loop.latest ?? { results: [] };
  if (results.length === 0) return Boolean(loop.latest?.rejected);
  return results.every(Boolean) && !handOver(loop);
}

export const agentRun: Kind<AgentSpec, AgentState, LoopContext> = {
  init: initAgent,

  fold(state, signal, context) {
    foldAgent(state, signal, context);
    for (const { agent } of context.features) agent?.fold?.(state, signal, context);
  },

  next(state, context) {
    const loop = loopOf(state, context);
    if (loop) return round(loop);
    return { end: failed("internal", `The config has no agent "${state.spec.name}".`) };
  },

  bounds: ({ spec }, { config }) => config.agents[spec.name] ?? { limits: {} },
  isBeside: ({ spec }) => Boolean(spec.readsOnly),

  /**
   * A stopped agent's output is its last text or, if it wrote none, the results of its last calls.
   */
  partial({ text, calls }, context): Ref {
    if (text) return context.keep(text);
    const found = calls.filter((call) => call.ok).slice(-3);
    if (found.length === 0 || context.stopping?.status === "cancelled") return NOTHING;
    const brief = found.map(({ tool, args, result }) => ({
      tool,
      args: context.read(args),
      result: context.read(result),
    }));
    return context.keep({ calls: brief });
  },

  childInputs(state, context) {
    const loop = loopOf(state, context);
    return (
      loop && {
        tool: () => ({ loop }),
        recall: () => loop.transcript.archives.map(({ entries }) => entries),
        model: (child) =>
          child.name === ROUND ? promptOf(windowOf(loop)) : sideQueryPrompt(loop, child),
      }
    );
  },
};

function loopOf(state: AgentState, context: LoopContext): Loop | undefined {
  const agent = context.config.agents[state.spec.name];
  return agent && { ...state, agent, transcript: transcriptOf(state, context), context };
}

function afterModelFailure(loop: Loop): Intent | undefined {
  const { failure } = loop;
  if (!failure) return undefined;
  const retry = failure.code === OVERFLOW ? lowerBound(loop) : undefined;
  return (
    retry ?? { end: failed(failure.code === "internal" ? "internal" : "model", failure.message) }
  );
}

/** Checks that the instructions render, and lists any MCP tools, since a prompt needs both. */
function prepare(loop: Loop): Intent | undefined {
  const instructions = instructionsOf(loop);
  if (!instructions.ok) return { end: failed("expression", instructions.message) };
  const listing = listingFor([...toolsOf(loop).values()], loop.context);
  return listing && { start: listing };
}

function askModel(loop: Loop): Intent {
  const notice = noticeOf(loop);
  const isChecked = hasSpeechChecks(loop) || undefined;
  const spec: ModelSpec = {
    kind: "model",
    name: ROUND,
    notice: notice ? loop.context.keep(notice) : undefined,
    model: loop.agent.model,
    stream: isChecked || isHeldBack(loop.agent) ? undefined : loop.spec.stream,
    isChecked,
    explain: loop.agent.explain || undefined,
  };
  return { start: spec };
}
