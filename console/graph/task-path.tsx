import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { TracedRun } from "../api/shapes.ts";
import { Empty } from "../ui/states.tsx";
import { RunDiagram } from "./diagram.tsx";

interface Props {
  taskId: string;
  runs: TracedRun[];
  /** The graph whose latest run is shown first. */
  graph?: string;
  onSelect?(seq: number): void;
}

/** One of a task's graph runs, over its graph. The default is the latest turn's outermost. */
export function TaskPath({ taskId, runs, graph, onSelect }: Props): VNode {
  const [chosen, setChosen] = useState<number>();
  const graphRuns = runs.filter(({ kind }) => kind === "graph");
  const latestTurn = graphRuns.at(-1)?.turn;
  const first = graph
    ? graphRuns.findLast(({ name }) => name === graph)
    : graphRuns.find(({ turn }) => turn === latestTurn);
  const run = graphRuns.find(({ seq }) => seq === chosen) ?? first;
  if (!run)
    return (
      <Empty title={graph ? `This task has not run ${graph}` : "This task has run no graph"}>
        The waterfall shows what it did.
      </Empty>
    );
  return (
    <>
      {graphRuns.length > 1 && (
        <select
          class="graph-run"
          aria-label="Graph run"
          value={run.seq}
          onChange={(event) => setChosen(Number(event.currentTarget.value))}
        >
          {graphRuns.map(({ seq, turn, path }) => (
            <option key={seq} value={seq}>
              Turn {turn}: {path}
            </option>
          ))}
        </select>
      )}
      <RunDiagram key={run.seq} taskId={taskId} run={run} onSelect={onSelect} />
    </>
  );
}
