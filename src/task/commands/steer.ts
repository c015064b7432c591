import { type Caller, isStaff, type Refusal, refuse } from "../access.ts";
import { dropQueued } from "../intake.ts";
import type { Journal } from "../journal/journal.ts";

/** Cancels the open turn, and drops every queued message. */
export function cancel(journal: Journal, caller: Caller): undefined {
  dropQueued(journal, 0);
  cancelTurn(journal, caller);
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

/** Drops every queued message, and lets the open turn finish. */
export const clearQueue = (journal: Journal, _caller: Caller, _request?: undefined): undefined =>
  void dropQueued(journal, 0);

const STAFF_ONLY = refuse("forbidden", "Only staff may pause or resume a task.");

export function pause(journal: Journal, caller: Caller): Refusal | undefined {
  if (!isStaff(caller)) return STAFF_ONLY;
  if (journal.tree && !journal.state.paused) journal.append({ type: "task.paused", by: caller.id });
  return undefined;
}

export function resume(journal: Journal, caller: Caller): Refusal | undefined {
  if (!isStaff(caller)) return STAFF_ONLY;
  if (journal.state.paused) journal.append({ type: "task.resumed", by: caller.id });
  return undefined;
}
