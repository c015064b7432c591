import type { VNode } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { agentPath, taskPath } from "../api/client.ts";
import type { GraphPicture, RunPicture, TracedRun } from "../api/shapes.ts";
import { duration } from "../format.ts";
import { useResource } from "../hooks/use-resource.ts";
import { Loaded } from "../ui/states.tsx";
import { type Box, drawingOf, START } from "./layout.ts";
import { type Walk, walkOf } from "./walk.ts";

interface Props {
  /** Gets the `seq` of a node's last visit. */
  onSelect?(seq: number): void;
}

/** Below this, labels are too small to read, so the drawing scrolls. */
const LEAST_SCALE = 0.7;

/** A graph as the current config has it. */
export function Diagram({ name }: { name: string }): VNode {
  const picture = useResource<GraphPicture>(agentPath(name));
  return <Loaded resource={picture}>{(graph) => <Drawn graph={graph} />}</Loaded>;
}

/** A run's path, over its graph as the run's turn had pinned it. */
export function RunDiagram(props: Props & { taskId: string; run: TracedRun }): VNode {
  const { taskId, run, onSelect } = props;
  const picture = useResource<RunPicture>(`${taskPath(taskId)}/events/${run.seq}/graph`);
  useEffect(() => {
    if (picture.value || run.status === "open") picture.reload();
  }, [run.children.length, run.status]);
  return (
    <Loaded resource={picture}>
      {(graph) => <Drawn graph={graph} walk={walkOf(run, graph)} onSelect={onSelect} />}
    </Loaded>
  );
}

function centre(scroller: HTMLElement | null): void {
  queueMicrotask(() => scroller?.scrollTo((scroller.scrollWidth - scroller.clientWidth) / 2, 0));
}

function Drawn({ graph, walk, onSelect }: Props & { graph: GraphPicture; walk?: Walk }): VNode {
  const { width, height, boxes, arrows } = useMemo(() => drawingOf(graph), [graph]);
  const size = { maxWidth: `${width}px`, minWidth: `${width * LEAST_SCALE}px` };
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: A keyboard must be able to scroll it.
    <div class="diagram" data-walked={Boolean(walk)} ref={centre} tabIndex={0}>
      <svg viewBox={`0 0 ${width} ${height}`} style={size} aria-label={`The graph ${graph.name}`}>
        {["head", "head-taken"].map((id) => (
          <marker
            key={id}
            id={id}
            viewBox="0 0 8 8"
            refX="7"
            refY="4"
            markerWidth="8"
            markerHeight="8"
            markerUnits="userSpaceOnUse"
            orient="auto"
          >
            <path d="M0,0 L8,4 L0,8 z" />
          </marker>
        ))}
        {arrows.map(({ id, label, shortLabel, path, x, y }) => {
          const isTaken = walk?.arrows.has(id);
          return (
            <g key={id} class="arrow" data-taken={isTaken} data-label={label}>
              {label && <title>{label}</title>}
              <path d={path} marker-end={isTaken ? "url(#head-taken)" : "url(#head)"} />
              {label && (
                <text x={x} y={y}>
                  {shortLabel}
                </text>
              )}
            </g>
          );
        })}
        {boxes.map((box) => (
          <NodeBox key={box.name} box={box} walk={walk} onSelect={onSelect} />
        ))}
      </svg>
    </div>
  );
}

function NodeBox({
  box,
  walk,
  onSelect,
}: { box: Box; walk?: Walk } & Pick<Props, "onSelect">): VNode {
  const { name, node, detail, x, y, width, height } = box;
  const place = `translate(${x - width / 2} ${y - height / 2})`;
  if (!node) {
    const isReached = walk && (name === START || walk.hasEnded);
    return (
      <g class="box terminal" transform={place} data-status={isReached ? "done" : undefined}>
        <rect width={width} height={height} rx={height / 2} />
        <text x={width / 2} y={height / 2}>
          {name === START ? "start" : name}
        </text>
      </g>
    );
  }
  const visits = walk?.visits.get(name) ?? [];
  const last = visits.at(-1);
  const totalMs = visits.reduce((sum, visit) => sum + visit.durationMs, 0);
  const pressable = last &&
    onSelect && {
      role: "button" as const,
      tabindex: 0,
      onClick: () => onSelect(last.seq),
      onKeyDown: (event: KeyboardEvent) => event.key === "Enter" && onSelect(last.seq),
    };
  return (
    <g class="box" transform={place} data-node={name} data-status={last?.status} {...pressable}>
      <rect width={width} height={height} rx={node.type === "switch" ? 18 : 7} />
      <text class="name" x={12} y={16}>
        {name}
      </text>
      <text class="detail" x={12} y={32}>
        {detail}
      </text>
      <UndoMark undos={walk?.undos.get(name) ?? []} x={width - 12} y={height} />
      {last && (
        <text class="visits" x={width - 12} y={16}>
          {visits.length}× · {duration(totalMs)}
        </text>
      )}
    </g>
  );
}

const UNDO_MARKS: Record<string, [tone: string, label: string]> = {
  done: ["stopped", "undone"],
  open: ["open", "undoing"],
};

/** A tag on a node's lower edge, which says what became of its undos. */
function UndoMark({ undos, x, y }: { undos: TracedRun[]; x: number; y: number }): VNode | null {
  if (undos.length === 0) return null;
  const unfinished = undos.findLast(({ status }) => status !== "done")?.status ?? "done";
  const [status, label] = UNDO_MARKS[unfinished] ?? ["failed", "not undone"];
  return (
    <g class="undo" data-status={status} transform={`translate(${x - 80} ${y - 6})`}>
      <rect width={80} height={17} rx={8.5} />
      <text x={40} y={8.5}>
        ↩ {label}
      </text>
    </g>
  );
}
