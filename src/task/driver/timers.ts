import type { Journal } from "../journal/journal.ts";

/** Something that a task does by itself at a set time, whether or not a turn is open. */
export interface Timer {
  /** When it is due, if it is set. This is worked out from the task's state, so it is never lost. */
  dueAt(journal: Journal): number | undefined;
  /** Appends events after which it is no longer due. The task waits meanwhile, so `signal` aborts once a request has made it no longer due. */
  fire(journal: Journal, signal: AbortSignal): void | Promise<void>;
}

export function nextTimerAt(journal: Journal): number {
  let first = Infinity;
  for (const { timer } of journal.features)
    first = Math.min(first, timer?.dueAt(journal) ?? Infinity);
  return first;
}

export async function fireDueTimers(journal: Journal, signal: AbortSignal): Promise<void> {
  for (const { timer } of journal.features)
    if ((timer?.dueAt(journal) ?? Infinity) <= journal.now()) await timer?.fire(journal, signal);
}
