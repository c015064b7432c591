import type { Config } from "../config/schema.ts";
import { agentsIn } from "../graph/check.ts";
import type { GraphSpec } from "../graph/graph.ts";
import { compact, rewind } from "../harness/context/transcript.ts";
import { identifiersOf } from "../harness/context/window.ts";
import type { HarnessContext } from "../harness/run-context.ts";
import { describeWrites, withWrites } from "../harness/tool/call-log.ts";
import type { AgentSpec } from "../loop/state.ts";
import { failed, type Outcome, type Spec } from "../run/events.ts";
import type { FoldContext, Kind } from "../run/kind.ts";
import { NOTHING, type Ref } from "../run/values.ts";

export interface TaskContext extends HarnessContext {
  config: Config;
}

/** The root of a turn's tree. `name` is the task's agent or graph. */
export interface TurnSpec extends Spec {
  kind: "turn";
  input: Ref;
  replaces?: number;
  aside?: true;
}

interface State {
  spec: TurnSpec;
  child?: Spec;
  outcome?: Outcome;
}

/** A graph's conversation has no agent to compact it, so it is cut by count. */
const GRAPH_ENTRIES = { most: 200, kept: 100, identifierBytes: 4000 };

export const turnRun: Kind<TurnSpec, State, TaskContext> = {
  init(spec, context) {
    if (spec.replaces) hideTurns(spec.replaces, context);
    return { spec };
  },

  fold(state, signal, context) {
    if (signal.type === "child.started") {
      state.child = signal.spec;
    } else if (signal.type === "child.ended") {
      state.outcome = signal.outcome;
    } else if (signal.type === "run.ended" && state.child?.kind !== "agent") {
      recordExchange(state.spec.input, signal, context);
    }
  },

  next({ spec, child, outcome }, context) {
    if (!child) return start(spec, context.config);
    if (outcome?.status !== "failed" || outcome.reason.code === "refused") {
      return outcome && { end: outcome };
    }
    return { end: { ...outcome, reason: withWrites(outcome.reason, child.name, context) } };
  },

  bounds: (_state, { config }) => config,
  partial: ({ outcome }) => outcome?.output ?? NOTHING,
};

function start(
  { name, input, aside }: TurnSpec,
  config: Config,
): { start: Spec } | { end: Outcome } {
  const agent = aside ? firstAgentOf(name, config) : name;
  if (agent && config.agents[agent]) {
    const spec: AgentSpec = {
      kind: "agent",
      name: agent,
      input,
      history: "own",
      stream: true,
      aside,
    };
    return { start: spec };
  }
  if (aside || !config.graphs[name])
    return { end: failed("internal", `There is no agent "${name}".`) };
  const spec: GraphSpec = { kind: "graph", name, input };
  return { start: spec };
}

/** A graph has no model of its own, so its first agent's answers a side call. */
const firstAgentOf = (name: string, config: Config): string | undefined =>
  config.graphs[name] ? agentsIn(name, config)[0] : name;

/** What was done in the hidden turns cannot be taken back, so the model is told of it. */
function hideTurns(from: number, context: FoldContext<TaskContext>): void {
  const { memory, turn } = context;
  rewind(memory.conversation, from);
  memory.facts = memory.facts.filter((fact) => fact.turn < from);
  memory.conversation.facts = Math.min(memory.conversation.facts, memory.facts.length);
  const lastShown = memory.conversation.entries.at(-1)?.turn ?? 0;
  const hidden = memory.calls.writes.filter((write) => write.turn > lastShown);
  const writes = describeWrites(hidden, context);
  if (writes)
    memory.conversation.entries.push({ role: "user", turn, content: context.keep(writes) });
}

/** An agent keeps the conversation as it goes. For any other turn, it is kept here. */
function recordExchange(input: Ref, outcome: Outcome, context: FoldContext<TaskContext>): void {
  const { conversation, facts } = context.memory;
  const { entries } = conversation;
  entries.push({ role: "user", turn: context.turn, content: input });
  if (outcome.status === "done")
    entries.push({ role: "answer", turn: context.turn, content: outcome.output });
  if (entries.length <= GRAPH_ENTRIES.most) return;
  const drop = entries.length - GRAPH_ENTRIES.kept;
  const digestBytes = GRAPH_ENTRIES.identifierBytes;
  const identifiers = identifiersOf(entries.slice(0, drop), digestBytes, context);
  compact(conversation, { drop, digestBytes, identifiers }, facts.length);
}
