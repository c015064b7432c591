import {
  type Checker,
  cyclesIn,
  onlyFields,
  reachable,
  suggest,
  type Variables,
} from "../expr/checker.ts";
import { required } from "../util/assert.ts";
import { isObject, type Json } from "../util/json.ts";
import {
  END,
  exitsOf,
  forwardExits,
  type Graph,
  type GraphConfig,
  keyOf,
  resultOf,
} from "./config.ts";

type Edges = (name: string) => string[];

function edgesOf(graph: Graph, config: GraphConfig): { forward: Edges; backward: Edges } {
  const edges = Object.entries(graph.nodes).flatMap(([from, node]) =>
    exitsOf(node, config).map(({ to }) => ({ from, to })),
  );
  const leaving = Map.groupBy(edges, ({ from }) => from);
  const entering = Map.groupBy(edges, ({ to }) => to);
  return {
    forward: (name) => leaving.get(name)?.map(({ to }) => to) ?? [],
    backward: (name) => entering.get(name)?.map(({ from }) => from) ?? [],
  };
}

/** Checks that every node can be reached, can reach an end, and is on no unbounded cycle. */
export function checkFlow(graph: Graph, config: GraphConfig, check: Checker): void {
  const { forward, backward } = edgesOf(graph, config);
  const nodes = Object.entries(graph.nodes);
  const reached = reachable([graph.start], forward);
  // A node with no exits fails on purpose, and an unknown exit has an issue of its own.
  const ends = nodes.filter(
    ([name, node]) =>
      forwardExits(node, config).length === 0 || forward(name).some((to) => !graph.nodes[to]),
  );
  const ending = reachable(
    ends.map(([name]) => name),
    backward,
  );
  for (const [name] of nodes) {
    const here = check.at("nodes", name);
    if (!reached.has(name)) here.report(`"${name}" cannot be reached. Lead to it, or remove it.`);
    else if (!ending.has(name)) here.report(`"${name}" has no way to the end. Add an exit to end.`);
  }

  // `maxVisits` bounds a node's ordinary exits, but its `onMaxVisits` exit can be taken for ever.
  const unbounded: Edges = (name) => {
    const node = graph.nodes[name];
    return node?.maxVisits ? [node.onMaxVisits ?? END] : forward(name);
  };
  for (const cycle of cyclesIn(Object.keys(graph.nodes), unbounded)) {
    const message = `the cycle ${cycle.join(" > ")} could go on for ever. Set maxVisits on one of its nodes, and lead onMaxVisits out of it.`;
    check.at("nodes", required(cycle[0], "a cycle's first node")).report(message);
  }
}

/**
 * Returns a function that gives the variables which a node's templates, or the graph's output, may
 * use. They depend on which nodes can run before that point.
 */
export function variablesAt(
  graph: Graph,
  config: GraphConfig,
  isWhole: boolean,
): (name: string) => Variables {
  const { backward } = edgesOf(graph, config);
  return (name) => {
    if (!isWhole) return { input: true, state: true, visits: true, error: true };
    const before = [...reachable(backward(name), backward)].flatMap((each) => {
      const node = graph.nodes[each];
      return node ? [{ node, key: keyOf(each, node, config) }] : [];
    });
    const state = ([key, ...fields]: string[]): string | undefined => {
      if (key === undefined) return undefined;
      const writers = before.filter((each) => each.key === key);
      if (writers.length === 0) {
        const written = [...new Set(before.flatMap((each) => each.key ?? []))];
        return `no node that can run before this one writes state.${key}.${suggest(key, written)}`;
      }
      const lacks = writers.map(({ node }) =>
        lackIn(resultOf(node, config), `state.${key}`, fields),
      );
      return lacks.every(Boolean) ? lacks[0] : undefined;
    };
    return {
      input: (fields) => lackIn(graph.input, "input", fields),
      state,
      visits: onlyFields("visits", Object.keys(graph.nodes)),
      error: before.some(({ node }) => node.onError)
        ? onlyFields("error", ["node", "code", "message"])
        : () => '"error" is only in scope after an onError exit',
    };
  };
}

const MAY_ADD_FIELDS = ["patternProperties", "allOf", "anyOf", "oneOf", "if", "$ref"];

/** Returns a message if the schema shows that its values cannot have this path of fields. */
export function lackIn(
  schema: Json | undefined,
  owner: string,
  fields: string[],
): string | undefined {
  const [field, ...rest] = fields;
  if (field === undefined || !isObject(schema)) return undefined;
  if (/^(string|number|integer|boolean|array)$/.test(String(schema.type))) {
    return `${owner} is of type ${schema.type}, so it has no "${field}"`;
  }
  const { properties, required } = schema;
  if (!isObject(properties)) return undefined;
  if (Object.hasOwn(properties, field)) return lackIn(properties[field], `${owner}.${field}`, rest);
  const isOpen = schema.additionalProperties || MAY_ADD_FIELDS.some((key) => key in schema);
  if (isOpen || [required].flat().includes(field)) return undefined;
  return `the schema of ${owner} has no "${field}".${suggest(field, Object.keys(properties))}`;
}
