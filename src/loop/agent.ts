import { promptOf } from "../harness/context/window.ts";
import { OVERFLOW } from "../harness/model/run.ts";
import { listingFor } from "../harness/tool/mcp.ts";
import { failed } from "../run/events.ts";
import type { Intent, Kind } from "../run/kind.ts";
import { NOTHING, type Ref } from "../run/values.ts";
import { brake } from "./brakes.ts";
import { handOver, startCall, toolsOf } from "./calls.ts";
import { lowerBound, makeRoom, recall } from "./compaction.ts";
import type { Agent, LoopContext } from "./config.ts";
import { checkEnough, conclude, isHeldBack } from "./evaluator.ts";
import { MODES } from "./modes/index.ts";
import { noticeOf } from "./notice.ts";
import { instructionsOf, windowOf } from "./prompt.ts";
import { type SideQuerySpec, sideQueryPrompt } from "./side-query.ts";
import {
  type AgentSpec,
  type AgentState,
  foldAgent,
  initAgent,
  type Loop,
  ROUND,
  type RoundSpec,
} from "./state.ts";

/** The round. The first step with something to do is taken, and then all are asked again. */
function round(loop: Loop): Intent | undefined {
  const call = startCall(loop);
  if (call || loop.context.children > 0) return call;
  return (
    recover(loop) ??
    handOver(loop) ??
    conclude(loop) ??
    brake(loop) ??
    prepare(loop) ??
    checkEnough(loop) ??
    MODES[loop.agent.mode].think?.(loop) ??
    makeRoom(loop) ??
    recall(loop) ??
    askModel(loop)
  );
}

export const agentRun: Kind<AgentSpec, AgentState, LoopContext> = {
  init: initAgent,
  fold: foldAgent,

  next(state, context) {
    const agent = agentOf(state.spec, context);
    if (!agent) return { end: failed("internal", `The config has no agent "${state.spec.name}".`) };
    return round({ ...state, agent, context });
  },

  bounds: ({ spec }, { config }) => config.agents[spec.name] ?? { limits: {} },

  /** Its last words or, if it had none, what its last calls found. */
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

  childInput(state, context, child) {
    const agent = agentOf(state.spec, context);
    if (!agent) return undefined;
    const loop = { ...state, agent, context };
    if (child.kind === "tool") return loop;
    if (child.kind === "recall") return state.transcript.archives.map(({ entries }) => entries);
    if (child.name === ROUND) return promptOf(windowOf(loop));
    return sideQueryPrompt(loop, child as SideQuerySpec);
  },
};

function agentOf({ name, aside }: AgentSpec, context: LoopContext): Agent | undefined {
  const agent = context.config.agents[name];
  if (!agent || !aside) return agent;
  return { ...agent, tools: [], output: undefined, mode: "react", done: { evaluators: [] } };
}

function recover(loop: Loop): Intent | undefined {
  const { failure } = loop;
  if (!failure) return undefined;
  const retry = failure.code === OVERFLOW ? lowerBound(loop) : undefined;
  return (
    retry ?? { end: failed(failure.code === "internal" ? "internal" : "model", failure.message) }
  );
}

/** What must be known before any prompt can be made. */
function prepare(loop: Loop): Intent | undefined {
  const instructions = instructionsOf(loop);
  if (!instructions.ok) return { end: failed("expression", instructions.message) };
  const listing = listingFor([...toolsOf(loop).values()], loop.context);
  return listing && { start: listing };
}

function askModel(loop: Loop): Intent {
  const notice = noticeOf(loop);
  const spec: RoundSpec = {
    kind: "model",
    name: ROUND,
    notice: notice ? loop.context.keep(notice) : undefined,
    model: loop.agent.model,
    stream: isHeldBack(loop.agent) ? undefined : loop.spec.stream,
    explain: loop.agent.explain || undefined,
  };
  return { start: spec };
}
