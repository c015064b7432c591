import { isStaffReply } from "../../conversation/message.ts";
import type { Event } from "../../run/events.ts";
import { endsTurn, type Timeline } from "../../task/journal/timeline.ts";

declare module "../../run/events.ts" {
  interface EventMap {
    /** The agent could not go on, so the task joins the Inbox. */
    "task.escalated": object;
    "task.dismissed": { by: string };
  }
}

declare module "../../harness/run-context.ts" {
  interface SharedState {
    escalatedAt?: number;
  }
}

export function foldEscalation(event: Event, { state: { shared } }: Timeline): void {
  const { type, message, at } = event;
  // A user who wrote while an approval was open may have been answering staff, so staff must see
  // the message.
  if (type === "task.escalated" || message?.isToStaff) shared.escalatedAt ??= at;
  const isAnswered =
    (message && isStaffReply(message)) || (endsTurn(event) && event.status === "done");
  if (isAnswered || type === "task.dismissed" || type === "task.forked")
    shared.escalatedAt = undefined;
}
