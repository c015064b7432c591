import { Graph, layout, type Point } from "@dagrejs/dagre";
import type { GraphPicture, NodePicture } from "../api/shapes.ts";
import { clip } from "../format.ts";

/** No node can have the first name, and the second is the config's own word. */
export const START = "(start)";
export const END = "end";

export interface Box extends Point {
  name: string;
  width: number;
  height: number;
  /** Absent for the start and the end. */
  node?: NodePicture;
  detail: string;
}

export interface Arrow extends Point {
  id: string;
  label?: string;
  shortLabel: string;
  points: Point[];
}

export interface Drawing {
  width: number;
  height: number;
  boxes: Box[];
  arrows: Arrow[];
}

/** Text is measured by its length, since the layout is made before anything is drawn. */
const CHAR_PX = 6.4;

export const arrowId = (from: string, exitIndex: number): string => `${from}:${exitIndex}`;

export function drawingOf({ start, nodes }: GraphPicture): Drawing {
  const graph = new Graph({ multigraph: true });
  graph.setGraph({ ranksep: 26, nodesep: 28, edgesep: 14, marginx: 16, marginy: 16 });
  for (const name of [START, END]) graph.setNode(name, { name, detail: "", width: 60, height: 26 });
  for (const node of nodes) {
    const detail = clip(detailOf(node), 36);
    const width = Math.max(node.name.length * 8 + 104, detail.length * CHAR_PX + 24);
    graph.setNode(node.name, { name: node.name, node, detail, width, height: 46 });
  }
  const entrance: Pick<NodePicture, "name" | "exits"> = { name: START, exits: [{ to: start }] };
  for (const { name, exits } of [entrance, ...nodes]) {
    for (const [index, { to, label }] of exits.entries()) {
      const id = arrowId(name, index);
      const shortLabel = clip(label?.replaceAll("state.", "") ?? "", 28);
      const size = { width: shortLabel.length * CHAR_PX, height: label ? 14 : 0 };
      graph.setEdge(name, to, { id, label, shortLabel, labelpos: "c", ...size }, id);
    }
  }
  layout(graph);
  const { width, height } = graph.graph();
  const boxes = graph.nodes().map((name) => graph.node(name));
  return { width, height, boxes, arrows: graph.edges().map((edge) => graph.edge(edge)) };
}

function detailOf({ type, runs, branches, maxVisits }: NodePicture): string {
  const inner = branches
    ?.map((branch) => (type === "map" && branch.runs) || branch.name)
    .join(", ");
  return [type, runs ?? inner, maxVisits && `at most ${maxVisits}`].filter(Boolean).join(" · ");
}

/** An SVG path that rounds the corners between the points. */
export function curveOf(points: Point[]): string {
  const steps = points.map(({ x, y }, index) => {
    const next = points[index + 1];
    if (index === 0) return `M${x},${y}`;
    return next ? `Q${x},${y} ${(x + next.x) / 2},${(y + next.y) / 2}` : `L${x},${y}`;
  });
  return steps.join(" ");
}
