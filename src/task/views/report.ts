import type { Json } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { clip, jsonBytes, textOf } from "../../util/text.ts";
import type { JournalReader } from "../journal/reader.ts";
import { isStaffOnly } from "../journal/state.ts";
import { isAtRest } from "../status.ts";
import { type Summary, summaryOf } from "./summary.ts";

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

/** A listing holds many tasks, so larger values are cut. The task itself has them whole. */
const LISTED_BYTES = 8192;

/** A value, or its beginning as text if it is large. */
export const preview = (value: Json, maxBytes = LISTED_BYTES): Json =>
  jsonBytes(value) <= maxBytes ? value : clip(textOf(value), maxBytes);

export function reportOf(journal: JournalReader, workAt: number): Report {
  const task = summaryOf(journal, { role: "staff" });
  const { output, reason } = summaryOf(journal, { role: "user" });
  const brief = (value: Json | undefined): Json | undefined => value && preview(value);
  const dueAt = isAtRest(task.status) ? workAt : journal.state.updatedAt;
  const asks: Summary["asks"] = [];
  let bytes = 0;
  for (const ask of task.asks) {
    const listed = {
      ...ask,
      args: brief(ask.args),
      data: brief(ask.data),
      schema: brief(ask.schema),
    };
    bytes += jsonBytes(listed);
    if (bytes > LIMITS.listedAskBytes) break;
    asks.push(listed);
  }
  return {
    task: {
      ...task,
      output: preview(task.output),
      metadata: jsonBytes(task.metadata ?? {}) <= LISTED_BYTES ? task.metadata : undefined,
      asks,
    },
    forUser: isStaffOnly(journal.state) ? undefined : { output: preview(output), reason },
    due: dueAt < Infinity ? dueAt : null,
  };
}
