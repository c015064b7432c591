// Works out whether a change to a graph's state could make any difference to the rest of its run.

import { reachable } from "../expr/checker.ts";
import type { Json } from "../util/json.ts";
import {
  END,
  exitsOf,
  type Graph,
  type GraphConfig,
  keyOf,
  type Node,
  nodesWithin,
  typeKeysOf,
} from "./config.ts";
import { BUILT_IN_NODES } from "./nodes/index.ts";

/** Where a run of a graph stands. */
export interface Position {
  /** The node that is open or has just ended. It is absent before the first one. */
  node?: string;
  /** Whether that node has yet to read the state, has read it and yet to write, or has done both. */
  stage: "reading" | "working" | "ended";
  /** The key of the last result, which is the output of a graph that names no other. */
  resultKey?: string;
}

/** Whether something may read this key before a node overwrites it. Where it cannot tell, it says yes. */
export function isLive(key: string, at: Position, graph: Graph, config: GraphConfig): boolean {
  /** The nodes that can follow this one with the key as it was. A node that fails writes nothing. */
  function onward(name: string, willWrite = true): string[] {
    const node = graph.nodes[name];
    if (!node) return [];
    const overwrites = willWrite && keyOf(name, node, config) === key;
    const exits = exitsOf(node, config).filter(({ path }) => !overwrites || path.startsWith("on"));
    return exits.map(({ to }) => to);
  }
  function reads(name: string): boolean {
    if (name === END) {
      return graph.output === undefined ? key === at.resultKey : mentions(graph.output, key);
    }
    const node = graph.nodes[name];
    return node !== undefined && (hasOwnCode(node, config) || mentions(node as Json, key));
  }

  const { node = graph.start, stage } = at;
  const open = graph.nodes[node];
  // The branches of an open node may each start later, and read the state then. So does its undo.
  const mayStillRead = open && (open.undo || hasOwnCode(open, config) || hasBranches(open, config));
  const isBehind = stage === "ended" || (stage === "working" && !mayStillRead);
  const ahead = isBehind ? onward(node, stage === "working") : [node];
  return [...reachable(ahead, (name) => onward(name))].some(reads);
}

const hasBranches = (node: Node, config: GraphConfig): boolean =>
  [...nodesWithin(node, config)].length > 1;

/** A plugin's node is given the whole state, and may read any of it. */
const hasOwnCode = (node: Node, config: GraphConfig): boolean =>
  nodesWithin(node, config).some((each) => !BUILT_IN_NODES[typeKeysOf(each, config)[0] ?? ""]);

/** Whether the settings use this key, or use `state` in some way that names no key. */
function mentions(settings: Json, key: string): boolean {
  const uses = JSON.stringify(settings).matchAll(/(?:\b|\\[nt])state\b(?:\.\??(\w+))?(\(?)/g);
  return uses.some(([, name, call]) => name === undefined || name === key || call === "(");
}
