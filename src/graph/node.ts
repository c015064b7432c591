import { done, failed, type Outcome, type Spec } from "../run/events.ts";
import { extend, type Scope } from "../run/expression.ts";
import type { Json } from "../run/json.ts";
import type { Kind, Want } from "../run/kind.ts";
import { LIMITS } from "../run/limits.ts";
import { once } from "../run/memo.ts";
import { mismatch } from "../run/schema.ts";
import { render } from "../run/template.ts";
import { bytesOf, lazily, NOTHING, type Ref } from "../run/values.ts";
import { type GraphConfig, type GraphView, type Node, typeOf } from "./config.ts";
import type { NodeType, Visit } from "./node-type.ts";

declare module "../run/events.ts" {
  interface Facts {
    "node.prepared": { input: Ref };
  }
}

export interface NodeSpec extends Spec {
  kind: "node";
  graph: string;
  /** The graph's node, then the path of each inner node on the way to this one. */
  at: string[];
  /** The key of the state that it writes. */
  as?: string;
  /** For a `map`'s `do`. */
  item?: Ref;
  index?: number;
  critical?: true;
}

type State = Omit<Visit, "scope" | "branch" | "name" | "value"> & {
  spec: NodeSpec;
  isPrepared: boolean;
  read(): Json;
};

export const nodeRun: Kind<NodeSpec, State, GraphView> = {
  init: (spec) => ({
    spec,
    isPrepared: false,
    input: NOTHING,
    read: () => null,
    started: 0,
    ended: [],
    failure: undefined,
    fatal: undefined,
    answer: undefined,
  }),

  fold(state, signal, past) {
    switch (signal.type) {
      case "node.prepared":
        state.isPrepared = true;
        state.input = signal.input;
        state.read = once(() => past.read(signal.input));
        break;
      case "child.started":
        state.started++;
        break;
      case "child.ended":
        state.ended.push(signal);
        if (signal.outcome.status === "done") break;
        state.failure ??= signal.outcome;
        if ((signal.spec as NodeSpec).critical) state.fatal ??= signal.outcome;
        break;
      case "answered":
        state.answer = signal.answer;
        break;
    }
  },

  next(state, view) {
    const node = nodeAt(state.spec, view.config);
    const type = node && typeOf(node, view.config);
    if (!node || !type)
      return { end: failed("internal", `The node "${state.spec.name}" is gone.`) };
    const want = withTimeout(work(state, node, type, view), state, node, view);
    return want && "end" in want ? { end: judged(want.end, state.spec.name, node, view) } : want;
  },

  partial: ({ ended }) => ended.at(-1)?.outcome.output ?? NOTHING,
  lend: ({ spec }, view) => scopeOf(spec, view),
};

export function nodeAt({ graph, at }: NodeSpec, config: GraphConfig): Node | undefined {
  const [name = "", ...inner] = at;
  return inner.reduce<Node | undefined>(
    (node, path) => node && typeOf(node, config)?.inner?.(node).nodes[path],
    config.graphs[graph]?.nodes[name],
  );
}

function scopeOf({ item, index }: NodeSpec, view: GraphView): Scope {
  const outer = view.borrow<Scope>();
  return item === undefined ? outer : extend(outer, lazily({ index }, [["item", item]], view));
}

function work(state: State, node: Node, type: NodeType<Node>, view: GraphView): Want | undefined {
  const { spec } = state;
  if (type.input && !state.isPrepared) {
    const scope = scopeOf(spec, view);
    const input = render(type.input(node, "item" in scope ? "${item}" : "${input}"), scope);
    if (!input.ok) return { end: failed("expression", `${spec.name}: ${input.message}`) };
    return { note: { type: "node.prepared", input: view.keep(input.value) } };
  }
  const branch: Visit["branch"] = (path, item): NodeSpec => ({
    kind: "node",
    name: String(item?.index ?? path.split(".").at(-1)),
    graph: spec.graph,
    at: [...spec.at, path],
    item: item && view.keep(item.value),
    index: item?.index,
    critical: type.inner?.(node).nodes[path]?.critical || undefined,
  });
  const visit = {
    ...state,
    name: spec.name,
    branch,
    get value(): Json {
      return state.read();
    },
    get scope(): Scope {
      return scopeOf(spec, view);
    },
  };
  return type.next(node, visit, view);
}

/** A result that arrives while the node winds down still counts: a write that succeeded, did. */
function withTimeout(
  want: Want | undefined,
  { spec }: State,
  { timeoutSeconds }: Node,
  view: GraphView,
): Want | undefined {
  if (!timeoutSeconds) return want;
  const deadline = view.startedAt + timeoutSeconds * 1000;
  if (view.now < deadline) {
    if (!want) return { deadline };
    return "until" in want ? { until: Math.min(want.until, deadline) } : want;
  }
  if (want && "end" in want && want.end.status !== "cancelled") return want;
  return { end: failed("timeout", `${spec.name} took longer than ${timeoutSeconds} s.`) };
}

function judged(outcome: Outcome, name: string, node: Node, view: GraphView): Outcome {
  const problem = outcome.status === "done" ? problemWith(outcome.output, node, view) : undefined;
  const checked = problem ? failed("schema", `The result of ${name}: ${problem}`) : outcome;
  return node.optional && checked.status !== "done" ? done(NOTHING) : checked;
}

function problemWith(result: Ref, { output }: Node, view: GraphView): string | undefined {
  if (bytesOf(result) > LIMITS.valueBytes) return `It is over ${LIMITS.valueBytes} bytes.`;
  return output && mismatch(output, view.read(result));
}
