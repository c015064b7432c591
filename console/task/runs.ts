import type { TracedRun } from "../api/shapes.ts";

/** Every run, each before those inside it. */
export const allRuns = (runs: TracedRun[]): TracedRun[] =>
  runs.flatMap((run) => [run, ...allRuns(run.children)]);

export const titleOf = (run: TracedRun): string =>
  run.kind === "turn" ? `Turn ${run.turn}` : run.name;
