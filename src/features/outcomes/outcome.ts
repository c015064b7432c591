import type { Summary } from "../../api/task.ts";
import { SCHEDULE } from "../../task/access.ts";
import type { JournalReader } from "../../task/journal/reader.ts";
import { isRealWork } from "../../task/outbox/sink.ts";
import { waitingSince } from "../../task/views/inbox.ts";

/** Nobody converses in a fork, a trial, a side call or a scheduled task. */
export const isConversation = (journal: JournalReader): boolean =>
  isRealWork(journal) && !journal.state.user.startsWith(SCHEDULE);

/** The first line that holds decides. Silence is never taken for success. */
export function outcomeOfTask(journal: JournalReader): NonNullable<Summary["outcome"]> {
  const { state, tree } = journal;
  const { hadStaff, answer, review } = state.shared.progress;
  const isResolved = review?.verdict?.resolved;
  if (tree || state.isHeld || state.queue.length > 0 || waitingSince(journal) !== undefined)
    return "open";
  if (hadStaff) return "staff";
  // A follow-up comes only after a turn that was done, which stands unless the user has spoken since.
  const isDone = state.outcome?.status === "done" || (answer && state.turn === state.unaskedTurn);
  if (!isDone || answer?.rating === "down" || isResolved === false) return "unresolved";
  return answer?.rating === "up" || isResolved ? "resolved" : "answered";
}
