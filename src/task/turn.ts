import type { Config } from "../config/schema.ts";
import type { GraphSpec } from "../graph/graph.ts";
import type { HarnessContext } from "../harness/run-context.ts";
import { withWrites } from "../harness/tool/call-log.ts";
import type { AgentSpec } from "../loop/state.ts";
import { failed, type Outcome, type Spec } from "../run/events.ts";
import type { Intent, Kind } from "../run/kind.ts";
import { NOTHING, type Ref } from "../run/values.ts";
import type { GuardSpec } from "./guard.ts";

export interface TaskContext extends HarnessContext {
  config: Config;
}

/** The root of a turn's tree. `name` is the task's agent or graph. */
export interface TurnSpec extends Spec {
  kind: "turn";
  input: Ref;
  aside?: true;
}

interface State {
  spec: TurnSpec;
  /** The agent or graph that does the turn's work, once it has started, and how it ended. */
  child?: Spec;
  outcome?: Outcome;
  /** A message that has been taken up while the agent waits for staff, and is yet to be answered. */
  unanswered?: Ref;
  isGuarding?: boolean;
}

const INTERRUPTED_SIDE_CALL = failed("internal", "An upgrade interrupted this side call.");

/** A turn starts the task's agent or graph, and ends as that does. Its budget is the whole task's. */
export const turnRun: Kind<TurnSpec, State, TaskContext> = {
  init: (spec) => ({ spec }),

  fold(state, signal) {
    if (signal.type === "input.taken") {
      state.unanswered = signal.input;
    } else if ("spec" in signal && signal.spec.kind === "guard") {
      state.isGuarding = signal.type === "child.started";
      if (signal.type === "child.ended" && signal.outcome.status === "failed")
        state.outcome ??= signal.outcome;
    } else if (signal.type === "child.started") {
      state.child ??= signal.spec;
      state.unanswered = undefined;
    } else if (signal.type === "child.ended" && signal.path === state.child?.name) {
      state.outcome ??= signal.outcome;
    }
  },

  next({ spec, child, outcome, unanswered, isGuarding }, context) {
    if (!child) return start(spec, context.config);
    // Format 1 gave a side call to an agent, which must not go on with its instructions and tools.
    if (spec.aside && child.kind === "agent") return { end: INTERRUPTED_SIDE_CALL };
    if (unanswered !== undefined) {
      const answer: AgentSpec = { ...conversingAgent(spec.name, unanswered), readsOnly: true };
      return { start: answer };
    }
    if (!outcome && !isGuarding && context.memory.unchecked.length > 0) {
      const guard: GuardSpec = { kind: "guard", name: ":guards", agent: spec.name };
      return { start: guard };
    }
    if (outcome?.status !== "failed" || outcome.reason.code === "refused") {
      return outcome && { end: outcome };
    }
    return { end: { ...outcome, reason: withWrites(outcome.reason, child.name, context) } };
  },

  holdsBack: (child, { memory }) => memory.unchecked.length > 0 && child.kind !== "guard",
  bounds: (_state, { config }) => config,
  partial: ({ outcome }) => outcome?.output ?? NOTHING,
};

function start({ name, input, aside }: TurnSpec, config: Config): Intent {
  if (aside) return { start: { kind: "sideCall", name } };
  if (config.agents[name]) return { start: conversingAgent(name, input) };
  if (!config.graphs[name]) {
    return { end: failed("internal", `There is no agent "${name}".`) };
  }
  const spec: GraphSpec = { kind: "graph", name, input };
  return { start: spec };
}

const conversingAgent = (name: string, input: Ref): AgentSpec => ({
  kind: "agent",
  name,
  input,
  history: "own",
  stream: true,
});
