import type { z } from "zod";
import type { Checker, Variables } from "../expr/checker.ts";
import type { Scope } from "../expr/expression.ts";
import type { Names } from "../harness/check.ts";
import type { Answer, Outcome, Spec } from "../run/events.ts";
import type { Intent } from "../run/kind.ts";
import type { Ref } from "../run/values.ts";
import type { Json, JsonObject } from "../util/json.ts";
import type { GraphConfig, GraphContext, Node } from "./config.ts";

/** One visit to a node. */
export interface Visit {
  name: string;
  /** The node's input, which is worked out once. */
  input: Ref;
  /** The input, read from the store. */
  value: Json;
  /** The variables that the node's templates see. */
  scope: Scope;
  /** How many children the node has started. `ended` has their outcomes, in the order of ending. */
  started: number;
  ended: { spec: Spec; outcome: Outcome }[];
  /** The outcome of the first child that failed. `fatal` is that of the first `critical` one. */
  failure: Outcome | undefined;
  fatal: Outcome | undefined;
  answer: Answer | undefined;
  /** Returns the spec with which to start one of the nodes of `NodeType.inner` as a child. */
  branch(key: string, item?: { value: Json; index: number }): Spec;
}

export interface Exit {
  to: string;
  /** The dotted path of the exit within the node's settings, such as `switch.0.next`. */
  path: string;
  label?: string;
  /** The condition on which it is taken. The first exit whose condition holds is the one. */
  when?: string;
}

export interface CheckContext {
  names: Names;
  /** What the node's templates see. */
  variables: Variables;
}

/** A type of node. It is registered under the key that marks such a node in a config. */
export interface NodeType<Settings = never> {
  /**
   * Returns the schema of the key that marks this type, and of its other settings. `node` is the
   * schema to use for a nested node.
   */
  settings(node: z.ZodType<Node>): z.ZodObject;
  /**
   * Says what the node wants now. Like `Kind.next`, it must be pure, and is asked again after each
   * of the node's events.
   */
  next(node: Settings, visit: Visit, context: GraphContext): Intent | undefined;
  /**
   * Returns the template of the node's input, given the default template. A type without this
   * method takes no input.
   */
  input?(node: Settings, usual: Json): Json;
  check?(node: Settings, check: Checker, context: CheckContext): void;
  /** Returns the nested nodes by their dotted paths, and any further variables that they see. */
  inner?(node: Settings): { nodes: Record<string, Node>; variables?: Variables };
  /**
   * Returns the node's own exits, which replace its `next` setting. Such a node must end with the
   * name of the node to go to as its output.
   */
  exits?(node: Settings): Exit[];
  /** The schema of its result, where the config says what that is. */
  result?(node: Settings, config: GraphConfig): JsonObject | undefined;
  /** A node of this type gives no result, so it writes nothing to the graph's state. */
  silent?: true;
}

/** Defines a type of node, with its settings typed by their schema. */
export const nodeType = <Schema extends z.ZodObject>(
  type: NodeType<z.output<Schema> & Pick<Node, "input" | "output">> & {
    settings(node: z.ZodType<Node>): Schema;
  },
): NodeType => type as NodeType;

/** Implements `next` for a node that starts one child and ends with that child's outcome. */
export function delegate(visit: Visit, child: Spec): Intent | undefined {
  if (visit.started === 0) return { start: child };
  const [ended] = visit.ended;
  return ended && { end: ended.outcome };
}

/** Implements `input` for a node that uses its `input` setting, or else the default template. */
export const usualInput = (node: Pick<Node, "input">, usual: Json): Json =>
  node.input === undefined ? usual : node.input;
