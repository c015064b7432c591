import { z } from "zod";
import { type Checker, cyclesIn, reachable } from "../expr/checker.ts";
import type { Names } from "../harness/check.ts";
import { checkPrices, toolsListedBy } from "../loop/check.ts";
import { required } from "../util/assert.ts";
import { LIMITS } from "../util/limits.ts";
import { checkFlow, lackIn, variablesAt } from "./check-flow.ts";
import {
  COMMON_KEYS,
  END,
  exitsOf,
  type Graph,
  type GraphConfig,
  type Node,
  nodesWithin,
  resultOf,
  typeKeysOf,
  typeOf,
} from "./config.ts";
import type { CheckContext } from "./node-type.ts";

/**
 * Checks every graph. `declared` gives a graph's node names as written, including those of nodes
 * that were too broken to parse.
 */
export function checkGraphs(
  config: GraphConfig,
  names: Names,
  declared: (graph: string) => string[],
  check: Checker,
): void {
  for (const [name, graph] of Object.entries(config.graphs)) {
    const here = check.at("graphs", name);
    const size = allNodes(graph, config).length;
    if (size > LIMITS.graphNodes) {
      const message = `has ${size} nodes, and may have ${LIMITS.graphNodes}. Move some to a subgraph.`;
      here.at("nodes").report(message);
      continue;
    }
    checkGraph(graph, declared(name), config, names, here);
    if (!graph.limits.costUsd) continue;
    checkPrices(config, agentsIn(name, config), here.at("limits", "costUsd"));
  }
  checkNesting(config, check);
  checkGraphTools(config, check);
}

const allNodes = (graph: Graph | undefined, config: GraphConfig): Node[] =>
  Object.values(graph?.nodes ?? {}).flatMap((node) => [...nodesWithin(node, config)]);

/** The agents, subgraphs or tools that a graph's own nodes run. */
const namedIn = (graph: string, key: "agent" | "graph" | "tool", config: GraphConfig): string[] =>
  allNodes(config.graphs[graph], config)
    .map((node) => node[key])
    .filter((name) => typeof name === "string");

/** The agents that a graph runs, through its subgraphs too. */
export const agentsIn = (graph: string, config: GraphConfig): string[] =>
  [...reachable([graph], (each) => namedIn(each, "graph", config))].flatMap((each) =>
    namedIn(each, "agent", config),
  );

/** The agents and graphs that an agent or a graph starts itself. */
const startedBy = (name: string, config: GraphConfig): string[] =>
  config.graphs[name]
    ? [...namedIn(name, "agent", config), ...namedIn(name, "graph", config)]
    : toolsListedBy(config, name).filter((each) => config.agents[each] ?? config.graphs[each]);

/** The tools that these agents and graphs may come to call, through the agents and graphs that they start too. */
export function toolsReachedFrom(entrances: string[], config: GraphConfig): Set<string> {
  const toolsOf = (name: string): string[] =>
    config.graphs[name] ? namedIn(name, "tool", config) : toolsListedBy(config, name);
  return reachable(entrances, (name) => [...startedBy(name, config), ...toolsOf(name)]);
}

/** Checks what follows from an agent's listing a graph: a cycle through both, and the prices under its limit. */
function checkGraphTools(config: GraphConfig, check: Checker): void {
  const callers = Object.keys(config.agents).filter((name) =>
    startedBy(name, config).some((each) => config.graphs[each]),
  );
  for (const cycle of cyclesIn(callers, (name) => startedBy(name, config))) {
    const agent = cycle
      .slice(0, -1)
      .find(
        (name, at) =>
          config.agents[name] && config.graphs[required(cycle[at + 1], "the next name")],
      );
    const message = `"${cycle[0]}" contains itself: ${cycle.join(" > ")}. Take the graph out of the list.`;
    if (agent !== undefined) check.at("agents", agent, "tools").report(message);
  }
  for (const name of callers.filter((each) => config.agents[each]?.limits.costUsd)) {
    const graphs = [...reachable([name], (each) => startedBy(each, config))].filter(
      (each) => config.graphs[each],
    );
    checkPrices(
      config,
      graphs.flatMap((graph) => namedIn(graph, "agent", config)),
      check.at("agents", name, "limits", "costUsd"),
    );
  }
}

function checkGraph(
  graph: Graph,
  declared: string[],
  config: GraphConfig,
  names: Names,
  check: Checker,
): void {
  check.at("input").schema(graph.input);

  check.at("start").name("node", graph.start, new Set(declared));
  const targets = new Set([...declared, END]);
  const isWhole = declared.length === Object.keys(graph.nodes).length && graph.start in graph.nodes;
  const variables = variablesAt(graph, config, isWhole);
  for (const [name, node] of Object.entries(graph.nodes)) {
    const here = check.at("nodes", name);
    if (name === END) here.report('"end" means the end of the graph. Give the node another name.');
    for (const { to, path } of exitsOf(node, config)) here.at(path).name("node", to, targets);
    if (node.onMaxVisits && !node.maxVisits) here.at("onMaxVisits").report("needs maxVisits");
    if (node.critical) here.at("critical").report("only a branch can be critical");
    checkNode(node, config, here, { names, variables: variables(name) });
  }
  check.at("output").template(graph.output, variables(END));
  if (isWhole) checkFlow(graph, config, check);
}

const NOT_IN_A_BRANCH = ["next", "onError", "maxVisits", "onMaxVisits", "as"] as const;

function checkNode(node: Node, config: GraphConfig, check: Checker, context: CheckContext): void {
  const [key, ...others] = typeKeysOf(node, config);
  const type = typeOf(node, config);
  if (!type || others.length > 0) {
    const has = key ? `, but has ${[key, ...others].join(" and ")}` : "";
    check.report(`needs exactly one of ${Object.keys(config.nodeTypes).join(", ")}${has}`);
    return;
  }
  const { shape } = type.settings(z.any());
  const unused = [
    ...Object.keys(node).filter((each) => !(each in shape) && !COMMON_KEYS.includes(each)),
    ...(type.input ? [] : ["input"]),
    ...(type.exits ? ["next", "optional"] : []),
    ...(type.silent ? ["as", "output"] : []),
  ];
  for (const each of unused) {
    if (node[each] !== undefined) check.at(each).report(`a ${key} node has no ${each}. Remove it.`);
  }
  const missing = Object.keys(shape).filter(
    (each) => node[each] === undefined && !shape[each].safeParse(undefined).success,
  );
  for (const each of missing) check.at(each).report(`a ${key} node needs ${each}`);
  if (missing.length > 0) return;

  if (node.optional && node.critical) check.report("cannot be both optional and critical");
  check.at("input").template(node.input, context.variables);
  check.at("output").schema(node.output);
  type.check?.(node, check, context);
  checkUndo(node, config, check.at("undo"), context);

  const inner = type.inner?.(node);
  const variables = { ...context.variables, ...inner?.variables };
  for (const [path, branch] of Object.entries(inner?.nodes ?? {})) {
    const here = check.at(path);
    for (const each of NOT_IN_A_BRANCH) {
      if (branch[each]) here.at(each).report(`a branch has no ${each}. Use a subgraph for that.`);
    }
    if (typeOf(branch, config)?.exits?.(branch).length) {
      here.report("a branch cannot choose an exit. Use a subgraph for that.");
    }
    checkNode(branch, config, here, { ...context, variables });
  }
}

function checkUndo(
  node: Node,
  config: GraphConfig,
  check: Checker,
  { names, variables }: CheckContext,
): void {
  if (!node.undo) return;
  const { tool, input } = node.undo;
  check.at("tool").name("tool", tool, names.tools);
  const result = (fields: string[]): string | undefined =>
    lackIn(resultOf(node, config), "result", fields);
  check.at("input").template(input, { ...variables, result });
  if ((config.catalog[tool]?.approval ?? "none") !== "none") {
    check
      .at("tool")
      .warn(
        `${tool} needs approval, so this undo would wait for a person. Set its approval to none`,
      );
  }
}

function checkNesting(config: GraphConfig, check: Checker): void {
  const names = Object.keys(config.graphs);
  const cycles = cyclesIn(names, (name) => namedIn(name, "graph", config));
  for (const cycle of cycles) {
    const last = required(cycle.at(-2), "the graph that closes a cycle");
    const nodes = Object.entries(config.graphs[last]?.nodes ?? {});
    const [at = ""] =
      nodes.find(([, node]) => nodesWithin(node, config).some(({ graph }) => graph === cycle[0])) ??
      [];
    const message = `"${cycle[0]}" contains itself: ${cycle.join(" > ")}. Use a cycle with maxVisits.`;
    check.at("graphs", last, "nodes", at).report(message);
  }
  if (cycles.length > 0) return;

  // Each pass keeps the graphs that have one more level below them.
  let deep = new Set(names);
  for (let depth = 0; depth <= LIMITS.subgraphDepth; depth++) {
    const holdsOne = (name: string): boolean =>
      namedIn(name, "graph", config).some((inner) => deep.has(inner));
    deep = new Set([...deep].filter(holdsOne));
  }
  for (const name of deep) {
    const message = `has subgraphs more than ${LIMITS.subgraphDepth} deep. Merge some of them.`;
    check.at("graphs", name).report(message);
  }
}
