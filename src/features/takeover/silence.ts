import type { HarnessContext } from "../../harness/run-context.ts";
import type { Move } from "../../run/decide.ts";
import { isAboutCall } from "../../run/decide.ts";
import { CANCELLED } from "../../run/events.ts";
import type { TurnContext } from "../../run/kind.ts";
import type { Run } from "../../run/tree.ts";
import { ROOT } from "../../run/tree.ts";

/** While staff have the task, its turn may put no question to anybody. */
export function keepSilent(run: Run, move: Move, context: HarnessContext): Move | undefined {
  if (!context.memory.takeover) return undefined;
  const isAsking = run.ask?.kind === "question" && !run.stop;
  const wouldAsk =
    "fact" in move && move.fact.type === "ask.opened" && move.fact.ask.kind === "question";
  return isAsking || wouldAsk ? giveWay(run, context) : undefined;
}

/**
 * Cancels a turn that has a question while staff have its task. If a call of the turn waits for a
 * decision, which must stay open, only the run with the question is cancelled.
 */
function giveWay(run: Run, turn: TurnContext): Move {
  const path = awaitsDecision(turn.asking) ? run.path : ROOT;
  return { fact: { type: "run.stopping", ...CANCELLED }, path };
}

/** Whether some call waits to be approved, to have its outcome settled, or to be tried again as an undo. */
export const awaitsDecision = (asking: TurnContext["asking"]): boolean =>
  asking.values().some(({ ask }) => isAboutCall(ask));
