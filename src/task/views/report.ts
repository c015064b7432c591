import { isAtRest } from "../../api/status.ts";
import type { Summary } from "../../api/task.ts";
import { LIMITS } from "../../util/limits.ts";
import { jsonBytes } from "../../util/text.ts";
import type { JournalReader } from "../journal/reader.ts";
import { isStaffOnly } from "../journal/state.ts";
import { preview } from "./excerpts.ts";
import { showOutput, showReason, summaryOf } from "./summary.ts";

/** What the Tenant lists of a task. */
export interface Report {
  task: Summary;
  /**
   * The fields that the task's user sees in place of staff's. It is absent if the task is hidden
   * from them.
   */
  forUser?: Pick<Summary, "output" | "reason">;
  /** When the task's alarm should next move it, or null if only a request can. */
  due: number | null;
}

export function reportOf(journal: JournalReader, workAt: number): Report {
  const { state } = journal;
  const task = summaryOf(journal, { role: "staff" }, { whole: 0, excerpts: LIMITS.listedAskBytes });
  const forUser = {
    output: preview(showOutput(journal, { role: "user" })),
    reason: showReason(state.outcome, { role: "user" }),
  };
  const dueAt = isAtRest(task.status) ? workAt : state.updatedAt;
  const hasBriefMetadata = jsonBytes(task.metadata ?? {}) <= LIMITS.listedValueBytes;
  return {
    task: {
      ...task,
      // A notice depends on the hour at which it is read.
      notice: undefined,
      output: preview(task.output),
      metadata: hasBriefMetadata ? task.metadata : undefined,
    },
    forUser: isStaffOnly(state) ? undefined : forUser,
    due: dueAt < Infinity ? dueAt : null,
  };
}
