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
  /** As SVG path data. */
  path: string;
}

export interface Drawing {
  width: number;
  height: number;
  boxes: Box[];
  arrows: Arrow[];
}

/** Text is measured by its length, since the layout is made before anything is drawn. */
const CHAR_PX = 6.4;
const BOX_PX = 46;
const PORT_MARGIN_PX = 20;

export const arrowId = (from: string, exitIndex: number): string => `${from}:${exitIndex}`;

export function drawingOf({ start, nodes }: GraphPicture): Drawing {
  const graph = new Graph({ multigraph: true });
  graph.setGraph({ ranksep: 34, nodesep: 28, edgesep: 14, marginx: 16, marginy: 16 });
  for (const name of [START, END]) graph.setNode(name, { name, detail: "", width: 60, height: 26 });
  for (const node of nodes) {
    const detail = clip(detailOf(node), 36);
    const width = Math.max(node.name.length * 8 + 104, detail.length * CHAR_PX + 24);
    graph.setNode(node.name, { name: node.name, node, detail, width, height: BOX_PX });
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
  const rows = new Set(boxes.map(({ y }) => y));
  const arrows = graph.edges().map((edge) => {
    const [arrow, from, to] = [graph.edge(edge), graph.node(edge.v), graph.node(edge.w)];
    const path = from === to ? loopOf(from) : curveOf(routeOf(arrow.points, from, to, rows));
    return { ...arrow, path };
  });
  return { width, height, boxes, arrows };
}

function detailOf({ type, runs, branches, maxVisits }: NodePicture): string {
  const inner = branches
    ?.map((branch) => (type === "map" && branch.runs) || branch.name)
    .join(", ");
  return [type, runs ?? inner, maxVisits && `at most ${maxVisits}`].filter(Boolean).join(" · ");
}

/**
 * Dagre aims a line at the middle of each row of boxes, and a slanting one then cuts through a
 * neighbour. This route leaves by a box's top or bottom, and crosses each row straight.
 */
function routeOf(points: Point[], from: Box, to: Box, rows: Set<number>): Point[] {
  const down = Math.sign(to.y - from.y);
  const between = points.slice(1, -1);
  function portOf({ x, y, width, height }: Box, toward: Point | undefined, side: number): Point {
    const reach = width / 2 - PORT_MARGIN_PX;
    const offset = Math.max(-reach, Math.min(reach, ((toward?.x ?? x) - x) * 0.6));
    return { x: x + offset, y: y + (side * height) / 2 };
  }
  const crossings = between.flatMap(({ x, y }) =>
    rows.has(y) ? [-down, down].map((side) => ({ x, y: y + (side * BOX_PX) / 2 })) : { x, y },
  );
  return [portOf(from, between[0], down), ...crossings, portOf(to, between.at(-1), -down)];
}

/** An SVG path that is upright at each point, so that every bend stays between two of them. */
function curveOf(points: Point[]): string {
  const steps = points.map(({ x, y }, index) => {
    const last = points[index - 1];
    if (!last) return `M${x},${y}`;
    const middle = (last.y + y) / 2;
    return `C${last.x},${middle} ${x},${middle} ${x},${y}`;
  });
  return steps.join(" ");
}

/** A loop on a box's right side, where dagre has left room for it. */
function loopOf({ x, y, width }: Box): string {
  return `M${x + width / 2},${y - 10} c32,-14 32,34 0,20`;
}
