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
  /** The same as a value. Once it is read, the node holds it in memory until it ends. */
  value: Json;
  /** What its templates see. */
  scope: Scope;
  /** How many children it has started, and how those that have ended did, in order of ending. */
  started: number;
  ended: { spec: Spec; outcome: Outcome }[];
  /** The first child that failed, and the first `critical` one that did. */
  failure: Outcome | undefined;
  fatal: Outcome | undefined;
  answer: Answer | undefined;
  /** Names one of the nodes of `inner` as a child. */
  branch(key: string, item?: { value: Json; index: number }): Spec;
}

export interface Exit {
  to: string;
  /** Where it stands within the node, dotted. */
  path: string;
  label?: string;
}

export interface CheckContext {
  names: Names;
  /** What the node's templates see. */
  variables: Variables;
}

/** A type of node. It is registered under the key that marks such a node in a config. */
export interface NodeType<Settings = never> {
  /** The marking key and any others of its own. `node` is the schema of a node inside it. */
  settings(node: z.ZodType<Node>): z.ZodObject;
  /** As `Kind.next`: a pure function that is asked again after each of the node's events. */
  next(node: Settings, visit: Visit, context: GraphContext): Intent | undefined;
  /** The template of its input, given the usual one. A type without this takes no input. */
  input?(node: Settings, usual: Json): Json;
  check?(node: Settings, check: Checker, context: CheckContext): void;
  /** The nodes inside it, by their dotted paths, and the variables that they see as well. */
  inner?(node: Settings): { nodes: Record<string, Node>; variables?: Variables };
  /** Its own exits, in place of `next`. It then ends with the name of the one to take. */
  exits?(node: Settings): Exit[];
  /** The schema of its result, where the config says what that is. */
  result?(node: Settings, config: GraphConfig): JsonObject | undefined;
  /** It gives no result, so it writes no state. */
  silent?: true;
}

/** Defines a type of node, with its settings typed by their schema. */
export const nodeType = <Schema extends z.ZodObject>(
  type: NodeType<z.output<Schema> & Pick<Node, "input" | "output">> & {
    settings(node: z.ZodType<Node>): Schema;
  },
): NodeType => type as NodeType;

/** For a node that runs one child, and ends as that does. */
export function delegate(visit: Visit, child: Spec): Intent | undefined {
  if (visit.started === 0) return { start: child };
  const [ended] = visit.ended;
  return ended && { end: ended.outcome };
}

/** For a node whose input is its `input` template. */
export const usualInput = (node: Pick<Node, "input">, usual: Json): Json =>
  node.input === undefined ? usual : node.input;
