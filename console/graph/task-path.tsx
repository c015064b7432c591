import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { TracedRun } from "../api/shapes.ts";
import { Empty } from "../ui/states.tsx";
import { RunDiagram } from "./diagram.tsx";

interface Props {
  taskId: string;
  runs: TracedRun[];
  onSelect?(seq: number): void;
}

/** One of a task's graph runs, over its graph. The default is the latest turn's outermost. */
export function TaskPath({ taskId, runs, onSelect }: Props): VNode {
  const [chosen, setChosen] = useState<number>();
  const graphRuns = runs.filter(({ kind }) => kind === "graph");
  const latestTurn = graphRuns.at(-1)?.turn;
  const run = graphRuns.find(({ seq, turn }) => (chosen ? seq === chosen : turn === latestTurn));
  if (!run)
    return <Empty title="This task has run no graph">The waterfall shows what it did.</Empty>;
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
