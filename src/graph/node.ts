import { extend, type Scope } from "../expr/expression.ts";
import { render } from "../expr/template.ts";
import { mismatch } from "../expr/validate.ts";
import { maskedValueIn } from "../harness/redact.ts";
import { writesIn } from "../harness/tool/call-log.ts";
import { done, failed, isKind, type Outcome, type Spec } from "../run/events.ts";
import type { Intent, Kind } from "../run/kind.ts";
import { isWithin } from "../run/tree.ts";
import { bytesOf, lazily, NOTHING, type Ref } from "../run/values.ts";
import { required } from "../util/assert.ts";
import type { Json } from "../util/json.ts";
import { LIMITS } from "../util/limits.ts";
import { clip } from "../util/text.ts";
import { type GraphConfig, type GraphContext, type Node, typeOf } from "./config.ts";
import type { NodeType, Visit } from "./node-type.ts";

declare module "../run/events.ts" {
  interface EventMap {
    "node.prepared": { input: Ref };
  }
  interface Kinds {
    node: { spec: NodeSpec; input: Scope; output: Json };
  }
}

export interface NodeSpec extends Spec {
  kind: "node";
  graph: string;
  /**
   * Locates the node in its graph: a top-level node's name, then the path of each nested node on
   * the way to this one.
   */
  at: string[];
  /** The key of the state that it writes. */
  as?: string;
  /**
   * The item that this run works on, if it is the `do` of a `map`. `index` is the item's position.
   */
  item?: Ref;
  index?: number;
  critical?: true;
}

export type NodeState = Omit<Visit, "scope" | "branch" | "name" | "value"> & {
  spec: NodeSpec;
  isPrepared: boolean;
  hasNotedUndo?: true;
  /** The `seq` at which the task was forked, if the node was open then. */
  forkedAt?: number;
};

export const nodeRun: Kind<NodeSpec, NodeState, GraphContext> = {
  init: (spec) => ({
    spec,
    isPrepared: false,
    input: NOTHING,
    started: 0,
    ended: [],
    failure: undefined,
    fatal: undefined,
    answer: undefined,
  }),

  fold(state, signal, context) {
    switch (signal.type) {
      case "node.prepared":
        state.isPrepared = true;
        state.input = signal.input;
        break;
      case "child.started":
        state.started++;
        break;
      case "child.ended":
        state.ended.push({ spec: signal.spec, outcome: signal.outcome });
        if (signal.outcome.status === "done") break;
        state.failure ??= signal.outcome;
        if (isKind(signal.spec, "node") && signal.spec.critical) state.fatal ??= signal.outcome;
        break;
      case "answered":
        state.answer = signal.answer;
        break;
      case "undo.noted":
        state.hasNotedUndo = true;
        context.shared.undos.push({
          ...signal.undo,
          of: required(signal.path, "a node's path"),
          seq: signal.seq,
        });
        break;
      case "forked":
        state.forkedAt = context.seq;
        break;
    }
  },

  next(state, context) {
    const node = nodeAt(state.spec, context.config);
    const type = node && typeOf(node, context.config);
    if (!node || !type)
      return { end: failed("internal", `The node "${state.spec.name}" is gone.`) };
    const intent = withTimeout(work(state, node, type, context), state, node, context);
    return intent && "end" in intent
      ? { end: judged(intent.end, state.spec.name, node, context) }
      : intent;
  },

  beforeEnd: (state, _outcome, context) => noteUndo(state, context),
  partial: ({ ended }) => ended.at(-1)?.outcome.output ?? NOTHING,
  childInputs: ({ spec }, context) => ({ node: () => scopeOf(spec, context) }),
};

export function nodeAt({ graph, at }: NodeSpec, config: GraphConfig): Node | undefined {
  const [name = "", ...inner] = at;
  return inner.reduce<Node | undefined>(
    (node, path) => node && typeOf(node, config)?.inner?.(node).nodes[path],
    config.graphs[graph]?.nodes[name],
  );
}

function scopeOf({ item, index }: NodeSpec, context: GraphContext): Scope {
  const outer = required(context.inputOf("node"), "a scope from the parent run");
  return item === undefined ? outer : extend(outer, lazily({ index }, [["item", item]], context));
}

function work(
  state: NodeState,
  node: Node,
  type: NodeType<Node>,
  context: GraphContext,
): Intent | undefined {
  const { spec } = state;
  if (type.input && !state.isPrepared) {
    const scope = scopeOf(spec, context);
    const input = render(type.input(node, "item" in scope ? "${item}" : "${input}"), scope);
    if (!input.ok) return { end: failed("expression", `${spec.name}: ${input.message}`) };
    return { note: { type: "node.prepared", input: context.keep(input.value) } };
  }
  const branch: Visit["branch"] = (path, item): NodeSpec => ({
    kind: "node",
    name: String(item?.index ?? path.split(".").at(-1)),
    graph: spec.graph,
    at: [...spec.at, path],
    item: item && context.keep(item.value),
    index: item?.index,
    critical: type.inner?.(node).nodes[path]?.critical || undefined,
  });
  const visit = {
    ...state,
    name: spec.name,
    branch,
    get value(): Json {
      return context.read(state.input);
    },
    get scope(): Scope {
      return scopeOf(spec, context);
    },
  };
  return type.next(node, visit, context);
}

/**
 * Notes the node's undo if its work succeeded. That may be so though the node does not end as done, as when its
 * result fails its schema, or a write finishes after a cancel.
 */
function noteUndo(state: NodeState, context: GraphContext): Intent | undefined {
  const node = nodeAt(state.spec, context.config);
  const type = node?.undo && typeOf(node, context.config);
  if (!node?.undo || !type || state.hasNotedUndo || wasDoneByOriginal(state, context))
    return undefined;
  if (context.stopping && state.ended.length === 0) return undefined;
  const worked = work(state, node, type, context);
  if (!worked || !("end" in worked) || worked.end.status !== "done") return undefined;

  const { tool, input: template = {} } = node.undo;
  const input = render(
    template,
    extend(scopeOf(state.spec, context), lazily({}, [["result", worked.end.output]], context)),
  );
  const problem = input.ok ? maskedValueIn(input.value, true) : input.message;
  const undo =
    input.ok && !problem
      ? { tool, input: context.keep(input.value) }
      : { tool, problem: clip(required(problem, "a problem"), LIMITS.quoteBytes) };
  return { note: { type: "undo.noted", undo } };
}

/** Whether the node was open when its task was forked, and holds a write that the original made. */
function wasDoneByOriginal({ forkedAt }: NodeState, context: GraphContext): boolean {
  const { shared, turn, path } = context;
  if (forkedAt === undefined) return false;
  const within = writesIn(shared.calls, context).filter(
    (write) => write.turn === turn && isWithin(write.path, path),
  );
  return within.some(({ ok, seq, isInherited }) => ok && (seq < forkedAt || isInherited));
}

/**
 * Applies the node's `timeoutSeconds` to its intent. A result that arrives after the deadline,
 * while the node winds down, still counts, because a write that succeeded must not be reported as
 * failed.
 */
function withTimeout(
  intent: Intent | undefined,
  { spec }: NodeState,
  { timeoutSeconds }: Node,
  context: GraphContext,
): Intent | undefined {
  if (!timeoutSeconds) return intent;
  const deadline = context.startedAt + timeoutSeconds * 1000;
  if (context.now < deadline) {
    if (!intent) return { deadline };
    if ("ask" in intent) return { ask: { ...intent.ask, expiresAt: deadline } };
    return "until" in intent ? { until: Math.min(intent.until, deadline) } : intent;
  }
  if (intent && "end" in intent && intent.end.status !== "cancelled") return intent;
  return { end: failed("timeout", `${spec.name} took longer than ${timeoutSeconds} s.`) };
}

function judged(outcome: Outcome, name: string, node: Node, context: GraphContext): Outcome {
  const problem =
    outcome.status === "done" ? problemWith(outcome.output, node, context) : undefined;
  const checked = problem ? failed("schema", `The result of ${name}: ${problem}`) : outcome;
  return node.optional && checked.status !== "done" ? done(NOTHING) : checked;
}

function problemWith(result: Ref, { output }: Node, context: GraphContext): string | undefined {
  if (bytesOf(result) > LIMITS.valueBytes) return `It is over ${LIMITS.valueBytes} bytes.`;
  return output && mismatch(output, context.read(result));
}
