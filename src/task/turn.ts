import type { Config } from "../config/schema.ts";
import { mismatch } from "../expr/validate.ts";
import type { Graph } from "../graph/config.ts";
import type { GraphSpec } from "../graph/graph.ts";
import type { HarnessContext } from "../harness/run-context.ts";
import { withWrites } from "../harness/tool/call-log.ts";
import type { AgentSpec } from "../loop/state.ts";
import { CANCELLED, failed, type Outcome, type Spec } from "../run/events.ts";
import type { Intent, Kind } from "../run/kind.ts";
import { NOTHING, type Ref, type Values } from "../run/values.ts";
import { LIMITS } from "../util/limits.ts";
import type { Piece } from "./journal/state.ts";
import { isScreen, screenFor } from "./screen.ts";

export interface TaskContext extends HarnessContext {
  config: Config;
}

/** The root of a turn's tree. `name` is the task's agent or graph. */
export interface TurnSpec extends Spec {
  kind: "turn";
  input: Ref;
  isSideCall?: true;
  pieces?: Piece[];
}

interface State {
  spec: TurnSpec;
  /** The agent or graph that does the turn's work, once it has started, and how it ended. */
  child?: Spec;
  outcome?: Outcome;
  /** A message that has been taken up while the agent waits for staff, and is yet to be answered. */
  unanswered?: Ref;
  isScreening?: boolean;
}

/** A turn starts the task's agent or graph, and ends as that does. Its budget is the whole task's. */
export const turnRun: Kind<TurnSpec, State, TaskContext> = {
  init: (spec) => ({ spec }),

  fold(state, signal) {
    if (signal.type === "input.taken") {
      state.unanswered = signal.input;
    } else if ("spec" in signal && isScreen(signal.spec)) {
      state.isScreening = signal.type === "child.started";
    } else if (signal.type === "child.started") {
      state.child ??= signal.spec;
      state.unanswered = undefined;
    } else if (signal.type === "child.ended" && signal.path === state.child?.name) {
      state.outcome ??= signal.outcome;
    }
  },

  next({ spec, child, outcome, unanswered, isScreening }, context) {
    const screen = screenFor(spec.name, context.features, context.shared);
    if (!child && !outcome) {
      // An input that joins several held messages cannot be made until the screen has said which of
      // them pass.
      if (spec.pieces && isScreening) return undefined;
      if (spec.pieces && screen) return { start: screen };
      return start(spec, context);
    }
    if (unanswered !== undefined) {
      const answer: AgentSpec = { ...conversingAgent(spec.name, unanswered), readsOnly: true };
      return { start: answer };
    }
    if (!outcome && !isScreening && screen) return { start: screen };
    if (outcome?.status !== "failed" || outcome.reason.code === "refused") {
      return outcome && { end: outcome };
    }
    return { end: { ...outcome, reason: withWrites(outcome.reason, spec.name, context) } };
  },

  holdsBack: (child, { features, shared }) =>
    !isScreen(child) && Boolean(screenFor(child.name, features, shared)),
  bounds: (_state, { config }) => config,
  partial: ({ outcome }) => outcome?.output ?? NOTHING,
};

/**
 * Makes one turn's input of several. An agent reads them all in its conversation. A graph has only its
 * input, so texts are joined where its schema allows.
 */
export function inputFrom(
  pieces: Piece[],
  graph: Graph | undefined,
  values: Values,
): Ref | undefined {
  const said = graph ? pieces.map(({ input }) => values.read(input)) : [];
  const joined = said.every((each) => typeof each === "string") && said.join("\n\n");
  const fits = joined && joined.length <= LIMITS.requestBytes && !mismatch(graph?.input, joined);
  return fits ? values.keep(joined) : pieces.at(-1)?.input;
}

function start({ name, input: whole, isSideCall, pieces }: TurnSpec, context: TaskContext): Intent {
  const { config, shared } = context;
  const passed = pieces?.filter(({ messageSeq }) => !shared.refused.includes(messageSeq));
  const input = passed ? inputFrom(passed, config.graphs[name], context) : whole;
  if (input === undefined) return { end: { ...CANCELLED, output: NOTHING } };
  if (isSideCall) return { start: { kind: "sideCall", name } };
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
