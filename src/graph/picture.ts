import {
  END,
  exitsOf,
  type Graph,
  type GraphConfig,
  type Node,
  typeKeysOf,
  typeOf,
} from "./config.ts";

export interface NodePicture {
  name: string;
  type: string;
  /** The agent, tool or graph that it runs. */
  runs?: string;
  maxVisits?: number;
  /** The tool that undoes it. */
  undo?: string;
  exits: { to: string; label?: string }[];
  branches?: NodePicture[];
}

export function pictureOf(graph: Graph, config: GraphConfig): NodePicture[] {
  return Object.entries(graph.nodes).map(([name, node]) => ({
    ...nodePicture(name, node, config),
    exits: exitsOf(node, config).map(({ to, label }) => ({ to, label })),
  }));
}

function nodePicture(name: string, node: Node, config: GraphConfig): NodePicture {
  const [type = "unknown"] = typeKeysOf(node, config);
  const inner = typeOf(node, config)?.inner?.(node).nodes;
  return {
    name,
    type,
    runs: (node.agent ?? node.tool ?? node.graph) as string | undefined,
    maxVisits: node.maxVisits,
    undo: node.undo?.tool,
    exits: [],
    branches:
      inner &&
      Object.entries(inner).map(([path, branch]) =>
        nodePicture(path.split(".").at(-1) ?? path, branch, config),
      ),
  };
}

export function mermaidOf(graph: Graph, config: GraphConfig): string {
  const nodes = pictureOf(graph, config);
  // Ids are made up, since names such as `end` and `graph` are words of Mermaid's own.
  const idOf = (name: string): string =>
    name === END ? "finish" : `n${nodes.findIndex((node) => node.name === name)}`;
  const lines = [`begin((start)) --> ${idOf(graph.start)}`, 'finish(("end"))'];
  for (const node of nodes) {
    const label = quoted(labelOf(node));
    lines.push(
      node.type === "switch" ? `${idOf(node.name)}{${label}}` : `${idOf(node.name)}[${label}]`,
    );
    for (const exit of node.exits) {
      const arrow = exit.label === "onError" || exit.label === "onMaxVisits" ? "-.->" : "-->";
      const text = exit.label ? `|${quoted(exit.label)}|` : "";
      lines.push(`${idOf(node.name)} ${arrow}${text} ${idOf(exit.to)}`);
    }
  }
  return ["flowchart TD", ...lines.map((line) => `  ${line}`)].join("\n");
}

function labelOf({ name, type, runs, branches }: NodePicture): string {
  const detail = runs ?? branches?.map((branch) => branch.name).join(", ");
  return `${name}: ${type}${detail ? ` ${detail}` : ""}`;
}

const quoted = (text: string): string =>
  `"${text.replace(/["#&<>|`\n]/g, (character) => `#${character.charCodeAt(0)};`)}"`;
