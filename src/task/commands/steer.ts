import { type Caller, isStaff } from "../access.ts";
import { withdraw } from "../intake.ts";
import type { Journal } from "../journal/journal.ts";
import { stopAnswering } from "../while-waiting.ts";
import { openAsks } from "./answer.ts";

/** Cancels the open turn, and drops every message that is queued or held. */
export function cancel(journal: Journal, caller: Caller): undefined {
  withdraw(journal);
  cancelTurn(journal, caller);
}

/**
 * Ends the current work, as a Stop button does. It drops no message, and closes no ask that waits
 * for staff.
 */
export function stop(journal: Journal, caller: Caller): undefined {
  const { tree, state } = journal;
  if (!tree) return;
  const needsStaff = state.isHeld || openAsks(journal).some(({ ask }) => ask.for === "staff");
  if (needsStaff) stopAnswering(journal);
  else cancelTurn(journal, caller);
}

/**
 * Cancels the open turn. Only staff can end a pause, so the task stays paused if a user cancels.
 */
export function cancelTurn(journal: Journal, caller: Caller): void {
  const { paused } = journal.state;
  const keepsPause = (paused && !isStaff(caller)) || undefined;
  if (journal.tree || (paused && !keepsPause)) {
    journal.append({ type: "task.cancelled", by: caller.id, keepsPause });
  }
}

/** Drops every message that is queued or held, and lets the open turn finish. With `user`, only if the task is theirs. */
export function clearQueue(
  journal: Journal,
  _caller: Caller,
  { user }: { user?: string } = {},
): undefined {
  if (user === undefined || user === journal.state.user)
    withdraw(journal, { turnGoesOn: Boolean(journal.tree) });
}

export function pause(journal: Journal, caller: Caller): undefined {
  if (journal.tree && !journal.state.paused) journal.append({ type: "task.paused", by: caller.id });
}

export function resume(journal: Journal, caller: Caller): undefined {
  if (journal.state.paused) journal.append({ type: "task.resumed", by: caller.id });
}
