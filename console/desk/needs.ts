// Who waits for what, in words for staff.

import type { Summary } from "../api/shapes.ts";
import { kindOf } from "../ask/decisions.ts";
import { userName } from "../format.ts";

const staffAskOf = ({ asks }: Summary): Summary["asks"][number] | undefined =>
  asks.find((ask) => ask.for === "staff");

/** Whether a dismissal has something to clear: a failed delivery, or a wait with no ask and no held message. */
export const isEscalated = (task: Summary): boolean =>
  Boolean(task.undelivered) ||
  (Boolean(task.waitingSince) && !staffAskOf(task) && !task.takeover?.unanswered);

/** What a task that waits for staff needs of them, in a word or two. */
export function needOf(task: Summary, ask = staffAskOf(task)): string {
  const { takeover, reason, status } = task;
  if (ask) return kindOf(ask);
  if (takeover?.unanswered) return "unanswered";
  if (task.undelivered) return "not delivered";
  if (task.escalated === "byUser") return "asked for a person";
  if (reason?.code === "daily" || reason?.code === "userDaily") return "budget spent";
  const hasGivenUp = (status === "stopped" || status === "failed") && reason?.code !== "refused";
  return hasGivenUp ? `agent ${status}` : "needs a reply";
}

/** Who has the task, and who waits. `holder` is the member of staff who has it, if one does. */
export function standingOf(task: Summary, holder: string | undefined, hasGraph: boolean): string {
  const { agent, status, asks } = task;
  const user = userName(task.user);
  if (holder) {
    const owed = task.takeover?.unanswered ? ` ${user} waits for a reply.` : "";
    return `With ${holder}. ${agent} is ${hasGraph ? "suspended" : "silent"}.${owed}`;
  }
  if (status !== "waiting" || asks.length === 0) return `With ${agent}, ${status}`;
  if (asks.every(({ kind }) => kind === "client")) return `${agent} waits for ${user}'s browser`;
  return `${agent} waits for ${staffAskOf(task) ? "staff" : user}`;
}
