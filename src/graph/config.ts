import { z } from "zod";
import { named, nameSchema } from "../expr/checker.ts";
import { jsonObject, jsonValue } from "../expr/schema.ts";
import { entranceSchema, type LoopConfig, type LoopContext } from "../loop/config.ts";
import type { EntranceKeys } from "../loop/hooks.ts";
import { budgetSchema, onLimitSchema } from "../run/budget.ts";
import { type JsonObject, mapValues } from "../util/json.ts";
import type { Exit, NodeType } from "./node-type.ts";

export const END = "end";

export const commonSchema = z
  .object({
    input: jsonValue.describe("A template. The default is the graph's input."),
    output: jsonObject.describe("The JSON Schema of the result."),
    as: nameSchema.describe("The key of the state to write. The default is the node's name."),
    next: z.string(),
    onError: z.string(),
    maxVisits: z.int().positive(),
    onMaxVisits: z.string(),
    timeoutSeconds: z.number().positive(),
    optional: z.boolean().describe("A failure gives null."),
    critical: z.boolean().describe("A failure cancels the other branches at once."),
    undo: z
      .strictObject({
        tool: z.string(),
        input: jsonValue.optional().describe("A template that also sees result."),
      })
      .describe("The call that takes this node's work back, if the graph does not end as done."),
  })
  .partial();

export const COMMON_KEYS: string[] = commonSchema.keyof().options;

/** A node has the common settings, and also those of its own type, which are untyped here. */
export type Node = z.infer<typeof commonSchema> & Record<string, unknown>;

export type NodeTypes = Record<string, NodeType>;

/**
 * This schema accepts the keys of every node type, so that each wrong value is reported. `check.ts`
 * then checks that the keys belong together.
 */
function nodeSchema(types: NodeTypes): z.ZodType<Node> {
  const inner: z.ZodType<Node> = z.lazy(() => node);
  const shapes = Object.values(types).map((type) => type.settings(inner).shape);
  const own = mapValues<z.ZodType, z.ZodType>(Object.assign({}, ...shapes), z.optional);
  const node = z.strictObject({ ...own, ...commonSchema.shape });
  return inner;
}

export const graphsSchema = (types: NodeTypes, keys: EntranceKeys) =>
  z.strictObject({
    graphs: named(
      z.strictObject({
        description: z.string().optional(),
        ...entranceSchema(keys).shape,
        input: jsonObject.optional().describe("The JSON Schema of the input."),
        output: jsonValue.optional().describe("A template. The default is the last result."),
        limits: budgetSchema.prefault({}),
        onLimit: onLimitSchema.optional(),
        start: z.string(),
        nodes: named(nodeSchema(types)),
      }),
    ).prefault({}),
  });

type GraphSettings = z.infer<ReturnType<typeof graphsSchema>>;
export type Graph = GraphSettings["graphs"][string];

export interface GraphConfig extends LoopConfig, GraphSettings {
  nodeTypes: NodeTypes;
}

export interface GraphContext extends LoopContext {
  config: GraphConfig;
}

export const typeKeysOf = (node: Node, { nodeTypes }: GraphConfig): string[] =>
  Object.keys(node).filter((key) => nodeTypes[key] && node[key] !== undefined);

/** Finds a node's type. The cast is safe, since a type is given only nodes that have its key. */
export const typeOf = (node: Node, config: GraphConfig): NodeType<Node> | undefined =>
  config.nodeTypes[typeKeysOf(node, config)[0] ?? ""] as NodeType<Node> | undefined;

/** The key of the state that a node writes, if it writes one. */
export const keyOf = (name: string, node: Node, config: GraphConfig): string | undefined =>
  typeOf(node, config)?.silent ? undefined : (node.as ?? name);

/** Returns the exits that a node may take after it succeeds. */
export const forwardExits = (node: Node, config: GraphConfig): Exit[] =>
  typeOf(node, config)?.exits?.(node) ?? [{ to: node.next ?? END, path: "next" }];

export function exitsOf(node: Node, config: GraphConfig): Exit[] {
  const fallbacks = (["onError", "onMaxVisits"] as const).flatMap((path) => {
    const to = node[path];
    return to ? [{ to, path, label: path }] : [];
  });
  return [...forwardExits(node, config), ...fallbacks];
}

/** A node and every node inside it. */
export function* nodesWithin(node: Node, config: GraphConfig): Generator<Node> {
  yield node;
  for (const inner of Object.values(typeOf(node, config)?.inner?.(node).nodes ?? {})) {
    yield* nodesWithin(inner, config);
  }
}

/** The schema of a node's result, as far as the config says. */
export const resultOf = (node: Node, config: GraphConfig): JsonObject | undefined =>
  node.output ?? typeOf(node, config)?.result?.(node, config);
