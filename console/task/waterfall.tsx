import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { TracedRun } from "../api/shapes.ts";
import { duration } from "../format.ts";
import { Empty } from "../ui/states.tsx";
import { Windowed } from "../ui/windowed.tsx";
import { titleOf } from "./runs.ts";

interface Props {
  turns: TracedRun[];
  selected?: number;
  onSelect(seq: number): void;
}

interface Row {
  run: TracedRun;
  /** Its bar is drawn on this turn's time. */
  turn: TracedRun;
  depth: number;
}

export function Waterfall({ turns, selected, onSelect }: Props): VNode {
  const [folded, setFolded] = useState<ReadonlySet<number>>(new Set());
  const rows = useMemo(() => {
    const rowsOf = (run: TracedRun, turn: TracedRun, depth: number): Row[] => [
      { run, turn, depth },
      ...(folded.has(run.seq) ? [] : run.children).flatMap((child) =>
        rowsOf(child, turn, depth + 1),
      ),
    ];
    return turns.flatMap((turn) => rowsOf(turn, turn, 0));
  }, [turns, folded]);

  if (rows.length === 0) return <Empty title="Nothing has run yet" />;
  return (
    <Windowed label="Runs" items={rows} rowPx={30} keyOf={({ run }) => run.seq}>
      {({ run, turn, depth }) => (
        <div class="row run-row" aria-current={run.seq === selected} style={{ "--depth": depth }}>
          <button
            type="button"
            class="fold"
            aria-label={`Runs inside ${titleOf(run)}`}
            aria-expanded={!folded.has(run.seq)}
            disabled={run.children.length === 0}
            onClick={() => setFolded(folded.symmetricDifference(new Set([run.seq])))}
          />
          <button type="button" class="run" data-row onClick={() => onSelect(run.seq)}>
            <span class="cut">
              {titleOf(run)} <span class="quiet small">{remarkOn(run)}</span>{" "}
              <i class="quiet small">{run.why}</i>
            </span>
            <span class="lane">
              <span data-kind={run.kind} data-status={run.status} style={barOf(run, turn)} />
            </span>
            <span class="quiet small end">{duration(run.durationMs)}</span>
          </button>
        </div>
      )}
    </Windowed>
  );
}

function remarkOn({ kind, name, status, attempts }: TracedRun): string {
  const remarks = [
    kind !== "turn" && kind !== name && kind,
    attempts.length > 1 && `${attempts.length} attempts`,
    status !== "done" && status,
  ];
  return remarks.filter(Boolean).join(" · ");
}

function barOf(run: TracedRun, turn: TracedRun): { left: string; width: string } {
  const percent = (ms: number): string => `${(100 * ms) / Math.max(1, turn.durationMs)}%`;
  const offsetMs = Date.parse(run.startedAt) - Date.parse(turn.startedAt);
  return { left: percent(offsetMs), width: percent(run.durationMs) };
}
