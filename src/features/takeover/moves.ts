// What the runs of an open turn may still do while staff have the conversation.

import type { HarnessContext } from "../../harness/run-context.ts";
import { toolStateOf } from "../../harness/tool/state.ts";
import type { Move } from "../../run/decide.ts";
import { IDLE } from "../../run/decide.ts";
import type { EventBody } from "../../run/events.ts";
import { CANCELLED } from "../../run/events.ts";
import type { TurnContext } from "../../run/kind.ts";
import type { Run } from "../../run/tree.ts";
import { lineage, ROOT } from "../../run/tree.ts";

const isGraph = ({ spec }: Run): boolean => spec.kind === "graph";

/**
 * Whether cancelling the turn would lose something. A graph would undo its work, and an approval, an outcome or a limit
 * would go undecided. An agent's question loses nothing, whether it is for the user or is a hand-off, and a call in the
 * browser is settled as any call in flight is.
 */
export const mustStayOpen = ({ runs, asking }: Pick<TurnContext, "runs" | "asking">): boolean =>
  asking.values().some(({ ask }) => ask?.kind !== "question" && ask?.kind !== "client") ||
  runs.values().some(isGraph);

export function restrain(run: Run, move: Move, context: HarnessContext): Move | undefined {
  if (!context.shared.takeover || run.stop) return undefined;
  if (lineage(run).some(isGraph)) return isSuspended(run, move) ? IDLE : undefined;

  // An agent may finish the turn that staff have approved, but may put no question to anybody.
  const opened =
    "record" in move && move.record.type === "ask.opened" ? move.record.ask : undefined;
  if ((run.ask ?? opened)?.kind !== "question") return undefined;
  const path = mustStayOpen(context) ? run.path : ROOT;
  return { record: { type: "run.stopping", ...CANCELLED }, path };
}

/** These events only finish what a run has already begun, so they are allowed during a takeover. */
const CLOSING: EventBody["type"][] = [
  "run.ended",
  "undo.noted",
  "ask.closed",
  "ask.answered",
  "children.stopping",
];

/** A graph begins nothing until the release, and does not end either, since that would speak or undo. */
function isSuspended(run: Run, move: Move): boolean {
  if (isCommitted(run)) return false;
  if (isGraph(run)) return true;
  if ("record" in move) return !CLOSING.includes(move.record.type);
  return "attempt" in move || ("awaits" in move && move.awaits === "timer");
}

/** Whether the run is part of something that must be finished: an undo, or a write that was sent or approved. */
function isCommitted(run: Run): boolean {
  const hasBegunEffect = ({ kind, state }: Run): boolean => Boolean(kind.effect?.(state));
  if (lineage(run).some(hasBegunEffect)) return true;
  // An approval covers a call and its checks. If the call starts an agent or a graph, what that does is new work.
  const isCall = (each: Run): boolean => each.spec.kind === "tool";
  const nearest = lineage(run).find(
    (each) => isCall(each) || isGraph(each) || each.spec.kind === "agent",
  );
  return Boolean(nearest && toolStateOf(nearest)?.approved.length);
}
