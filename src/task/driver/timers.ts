import type { Journal } from "../journal/journal.ts";

/** Something that a task does by itself at a set time, whether or not a turn is open. */
export interface Timer {
  /** When it is due, if it is set. This is worked out from the task's state, so it is never lost. */
  dueAt(journal: Journal): number | undefined;
  /** Appends events after which it is no longer due. The task waits meanwhile, so `signal` aborts once a request has made it no longer due. */
  fire(journal: Journal, signal: AbortSignal): void | Promise<void>;
}

const timersOf = ({ features }: Journal): Timer[] => features.flatMap(({ timer }) => timer ?? []);

export const nextTimerAt = (journal: Journal): number =>
  timersOf(journal).reduce(
    (first, timer) => Math.min(first, timer.dueAt(journal) ?? Infinity),
    Infinity,
  );

export async function fireDueTimers(journal: Journal, signal: AbortSignal): Promise<void> {
  for (const timer of timersOf(journal))
    if ((timer.dueAt(journal) ?? Infinity) <= journal.now()) await timer.fire(journal, signal);
}
