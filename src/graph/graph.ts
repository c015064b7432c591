import { extend, type Scope } from "../expr/expression.ts";
import { render } from "../expr/template.ts";
import { mismatch } from "../expr/validate.ts";
import { withWrites } from "../harness/tool/call-log.ts";
import { done, failed, isKind, type Outcome, type Reason, type Spec } from "../run/events.ts";
import type { Intent, Kind } from "../run/kind.ts";
import { outcomeOf } from "../run/tree.ts";
import { lazily, NOTHING, type Ref } from "../run/values.ts";
import { mapValues } from "../util/json.ts";
import { textOf } from "../util/text.ts";
import { END, type Graph, type GraphContext, keyOf, typeOf } from "./config.ts";
import type { NodeSpec } from "./node.ts";
import { nextUndo } from "./undo.ts";

export interface GraphSpec extends Spec {
  kind: "graph";
  input: Ref;
}

export interface GraphState {
  spec: GraphSpec;
  /** The graph's `state`, as pairs, since a key may be any text. */
  values: [key: string, value: Ref][];
  /** How many visits to each node have finished. */
  visits: Record<string, number>;
  last?: { node: string; outcome: Outcome };
  /** The last result that a node gave, and its key in the state. */
  result: Ref;
  resultKey?: string;
  error?: { node: string; path: string; reason: Reason };
  startSeq: number;
  /** It is undoing its work, and will then end with this outcome. */
  unwinding?: Outcome;
}

/** The graph step: where to go from the node that has just ended. */
function step(state: GraphState, graph: Graph, context: GraphContext): Intent {
  if (!state.last) {
    const problem = graph.input && mismatch(graph.input, context.read(state.spec.input));
    if (problem) return { end: failed("schema", `The input of ${state.spec.name}: ${problem}`) };
    return enter(graph.start, state, graph, context);
  }
  const { outcome } = state.last;
  const node = graph.nodes[state.last.node];
  if (!node) return { end: failed("internal", `The graph has no node "${state.last.node}".`) };
  if (outcome.status !== "done") {
    if (node.onError) return enter(node.onError, state, graph, context);
    const had = outcome.status === "stopped" ? (outcome.output ?? state.result) : NOTHING;
    return { end: { ...outcome, output: had } };
  }
  const chosen = typeOf(node, context.config)?.exits ? context.read(outcome.output) : node.next;
  return enter(textOf(chosen ?? END), state, graph, context);
}

function enter(name: string, state: GraphState, graph: Graph, context: GraphContext): Intent {
  if (name === END) return finish(state, graph, context);
  const node = graph.nodes[name];
  if (!node) return { end: failed("internal", `The graph has no node "${name}".`) };
  const allowances = node.onMaxVisits ? 1 : context.allowances("maxVisits");
  if (visitsTo(name, state.visits) >= (node.maxVisits ?? Infinity) * allowances) {
    if (node.onMaxVisits) return enter(node.onMaxVisits, state, graph, context);
    return {
      limit: { code: "maxVisits", message: `${name} has had its ${node.maxVisits} visits.` },
    };
  }
  const as = keyOf(name, node, context.config);
  const spec: NodeSpec = { kind: "node", name, graph: state.spec.name, at: [name], as };
  return { start: spec };
}

function finish(state: GraphState, graph: Graph, context: GraphContext): Intent {
  if (graph.output === undefined) return { end: done(state.result) };
  const output = render(graph.output, scopeOf(state, graph, context));
  return {
    end: output.ok ? done(context.keep(output.value)) : failed("expression", output.message),
  };
}

function scopeOf(
  { spec, values, visits, error }: GraphState,
  graph: Graph,
  context: GraphContext,
): Scope {
  const scope = {
    state: lazily({}, values, context),
    get visits(): Record<string, number> {
      return mapValues(graph.nodes, (_node, name) => visitsTo(name, visits));
    },
    get error(): object | undefined {
      return error && { node: error.node, ...withWrites(error.reason, error.path, context) };
    },
  };
  return extend(context.scope, lazily(scope, [["input", spec.input]], context));
}

const visitsTo = (node: string, visits: GraphState["visits"]): number =>
  (Object.hasOwn(visits, node) && visits[node]) || 0;

function setValue({ values }: GraphState, key: string, value: Ref): void {
  const known = values.find(([each]) => each === key);
  if (known) known[1] = value;
  else values.push([key, value]);
}

export const graphRun: Kind<GraphSpec, GraphState, GraphContext> = {
  init: (spec, { seq }) => ({ spec, startSeq: seq, values: [], visits: {}, result: NOTHING }),

  fold(state, signal, context) {
    if (signal.type === "child.ended" && isKind(signal.spec, "node")) {
      const { outcome, path } = signal;
      const { name: node, as } = signal.spec;
      state.last = { node, outcome };
      state.visits[node] = visitsTo(node, state.visits) + 1;
      if (outcome.status !== "done") {
        state.error = { node, path, reason: outcome.reason };
      } else if (as) {
        setValue(state, as, outcome.output);
        state.result = outcome.output;
        state.resultKey = as;
      }
    } else if (signal.type === "graph.unwinding") {
      state.unwinding = outcomeOf(signal);
    } else if (signal.type === "forked" && signal.state) {
      for (const [key, value] of Object.entries(context.read(signal.state))) {
        if (key === state.resultKey) state.result = context.keep(value);
        setValue(state, key, context.keep(value));
      }
    }
  },

  next(state, context) {
    if (context.children > 0) return undefined;
    if (state.unwinding) {
      const undo = nextUndo(context, state.startSeq);
      return undo ? { start: undo } : { end: state.unwinding };
    }
    const graph = context.config.graphs[state.spec.name];
    if (graph) return step(state, graph, context);
    return { end: failed("internal", `The config has no graph "${state.spec.name}".`) };
  },

  beforeEnd({ unwinding, startSeq }, outcome, context) {
    // If a parent graph is being stopped too, it runs all the undos, so that they run in one
    // reverse order.
    if (unwinding || outcome.status === "done" || context.isStoppingAbove("graph"))
      return undefined;
    return nextUndo(context, startSeq) && { note: { type: "graph.unwinding", ...outcome } };
  },

  // A graph that is undoing its work is never cut short, just as a write in flight is not.
  effect: ({ unwinding }) => unwinding && "unsettled",

  bounds: ({ spec }, { config }) => config.graphs[spec.name] ?? { limits: {} },
  partial: ({ last, result }) =>
    last?.outcome.reason && last.outcome.output !== NOTHING ? last.outcome.output : result,

  childInputs(state, context) {
    const graph = context.config.graphs[state.spec.name];
    return graph && { node: () => scopeOf(state, graph, context) };
  },
};
