import type { NodePicture, RunPicture, TracedRun } from "../api/shapes.ts";
import { arrowId, END, START } from "./layout.ts";

/** Where one run of a graph has been. */
export interface Walk {
  visits: Map<string, TracedRun[]>;
  /** The undos of each node, and of whatever ran within it. */
  undos: Map<string, TracedRun[]>;
  arrows: Set<string>;
  hasEnded: boolean;
}

export function walkOf(run: TracedRun, picture: RunPicture): Walk {
  const steps = run.children.filter(({ kind }) => kind === "node");
  const hasEnded = run.status === "done";
  const arrows = steps.flatMap((step, index) => {
    const to = steps[index + 1]?.name ?? (hasEnded ? END : undefined);
    return to ? arrowsBetween(step, to, picture) : [];
  });
  const visits = Map.groupBy(steps, ({ name }) => name);
  const undone = run.children.filter(({ kind }) => kind === "undo");
  const undos = Map.groupBy(undone, ({ undoes = "" }) =>
    undoes.slice(run.path.length + 1).replace(/[#/].*/, ""),
  );
  return { visits, undos, arrows: new Set([arrowId(START, 0), ...arrows]), hasEnded };
}

function arrowsBetween(step: TracedRun, to: string, { nodes, cases }: RunPicture): string[] {
  const exitsOf = (from: string): (NodePicture["exits"][number] & { id: string })[] =>
    (nodes.find(({ name }) => name === from)?.exits ?? []).map((exit, index) => ({
      ...exit,
      id: arrowId(from, index),
    }));
  const hasFailed = step.status !== "done";
  const held = cases[step.endSeq ?? 0];
  const possible = exitsOf(step.name).filter(({ label }, index) => {
    if (hasFailed) return label === "onError";
    return label !== "onError" && label !== "onMaxVisits" && index === (held ?? index);
  });
  const direct = possible.find((exit) => exit.to === to);
  if (direct) return [direct.id];
  // A node that has had all its visits is passed through, and leaves no run.
  return possible.flatMap((exit) => {
    const onward = exitsOf(exit.to).find((next) => next.label === "onMaxVisits" && next.to === to);
    return onward ? [exit.id, onward.id] : [];
  });
}
