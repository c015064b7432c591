import type { Summary } from "../../api/task.ts";
import type { JournalReader } from "../../task/journal/reader.ts";
import { waitingSince } from "../../task/views/inbox.ts";

/** The first line that holds decides. Silence is never taken for success. */
export function outcomeOfTask(journal: JournalReader): NonNullable<Summary["outcome"]> {
  const { state, tree } = journal;
  const { hadStaff, answer, review } = state.shared.progress;
  const isResolved = review?.verdict?.resolved;
  if (tree || state.isHeld || state.queue.length > 0 || waitingSince(journal) !== undefined)
    return "open";
  if (hadStaff) return "staff";
  if (state.outcome?.status !== "done" || answer?.rating === "down" || isResolved === false)
    return "unresolved";
  return answer?.rating === "up" || isResolved ? "resolved" : "answered";
}
