import { isStaffReply } from "../../conversation/message.ts";
import type { Event } from "../../run/events.ts";
import { endsTurn, type Timeline } from "../../task/journal/timeline.ts";

declare module "../../run/events.ts" {
  interface EventMap {
    /** The task joins the Inbox, because its agent could not go on, or because the user `by` has asked. */
    "task.escalated": { by?: string };
    "task.dismissed": { by: string };
  }
}

declare module "../../harness/run-context.ts" {
  interface SharedState {
    escalatedAt?: number;
    /** The user has asked for a person, so no answer of the agent's takes the task out of the Inbox. */
    wantsPerson?: true;
  }
}

export function foldEscalation(event: Event, { state: { shared } }: Timeline): void {
  const { type, message, at } = event;
  // A user who wrote while an approval was open may have been answering staff, so staff must see
  // the message.
  if (type === "task.escalated" || message?.isToStaff) shared.escalatedAt ??= at;
  if (event.type === "task.escalated" && event.by) shared.wantsPerson = true;
  const isAnswered =
    (message && isStaffReply(message)) ||
    (endsTurn(event) && event.status === "done" && !shared.wantsPerson);
  if (isAnswered || type === "task.dismissed" || type === "task.forked")
    Object.assign(shared, { escalatedAt: undefined, wantsPerson: undefined });
}
