import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ShownEvent, TracedRun } from "../api/shapes.ts";
import { Value } from "../ui/value.tsx";
import { ForkDialog } from "./fork-dialog.tsx";
import { PromptView } from "./prompt-view.tsx";
import { RunDetails } from "./run-details.tsx";
import { titleOf } from "./runs.ts";

/** A run is named by the `seq` of its first event. */
export interface Selection {
  kind: "run" | "event";
  seq: number;
}

interface Props {
  taskId: string;
  selection: Selection;
  runs: TracedRun[];
  events: ShownEvent[];
  onClose(): void;
}

export function Inspector({ taskId, selection, runs, events, onClose }: Props): VNode {
  const { kind, seq } = selection;
  const [isForking, setIsForking] = useState(false);
  const run = kind === "run" ? runs.find((each) => each.seq === seq) : undefined;
  const event = events.find((each) => each.seq === seq);
  return (
    <aside class="panel inspector" aria-label="Details">
      <header class="panel-head line">
        <h2 class="grow cut">{run ? titleOf(run) : `Event ${seq}`}</h2>
        <button type="button" onClick={() => setIsForking(true)}>
          Fork from here…
        </button>
        <button type="button" class="plain" onClick={onClose}>
          Close
        </button>
      </header>
      <div class="stack body">
        {run ? <RunDetails taskId={taskId} run={run} events={events} /> : <Value value={event} />}
        {!run && event?.type === "model.started" && <PromptView taskId={taskId} seq={seq} />}
      </div>
      {isForking && <ForkDialog taskId={taskId} seq={seq} onClose={() => setIsForking(false)} />}
    </aside>
  );
}
