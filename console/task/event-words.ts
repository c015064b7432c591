import type { ShownEvent } from "../api/shapes.ts";
import { userName } from "../format.ts";

const DESK_STATUSES = {
  agent: "The help desk gave the conversation to the agent",
  staff: "The help desk gave the conversation to its staff",
  closed: "The help desk closed the conversation",
};

export const whyUndelivered = ({ reason, isFinal }: ShownEvent<"message.undelivered">): string =>
  isFinal ? reason : `${reason} It is still being tried.`;

/** Says what an event means for the conversation, if its type and its run do not. */
export function eventInWords(event: ShownEvent): string | undefined {
  switch (event.type) {
    case "task.takenOver":
      return `${event.name ?? event.by} took over`;
    case "task.released": {
      const who = event.by ? `${event.by} handed back` : "Handed back after staff's silence";
      return event.note ? `${who}, telling the agent: ${event.note}` : who;
    }
    case "task.escalated":
      return event.by
        ? `${userName(event.by)} asked for a person`
        : "Sent to the Inbox, since the agent could not go on";
    case "task.claimed":
      return `${userName(event.from)} signed in as ${event.by}`;
    case "task.dismissed":
      return `${event.by} dismissed this from the Inbox`;
    case "task.forked":
      return `${event.by} forked the task here`;

    case "task.restored":
      return "Restored from a backup. Whatever happened after the backup is missing here";
    case "recovery.started":
      return "Checking whether the deployment is still in recovery";
    case "recovery.finished":
      return event.goesOn
        ? "The deployment is still in recovery, so staff must approve this call"
        : "The recovery is over, so the usual rules apply";

    case "input.dropped":
      return "Queued messages were dropped";
    case "input.withdrawn":
      return "The unanswered messages were withdrawn, so the agent will not answer them";
    case "input.entered":
      return event.cutsFrom === undefined
        ? "An edit was added as a new message, and replaced nothing"
        : "An edit passed the guards, and replaced the messages from its own on";

    case "guard.deferred":
      return `A message is held for the next turn. ${event.reason.message}`;
    case "answer.withheld":
      return "An answer waits until the guards have checked its words";

    case "guard.judged":
      return event.reply && `A guard refused the message: ${event.reply}`;
    case "answer.rejected":
      return `A reply was not shown, and went back to the model. ${event.reason}`;
    case "caps.finished":
      return (
        event.caps?.map(capInWords).join(" ") ?? "The caps could not be reached, so the call waits"
      );
    case "caps.released":
      return "A call gave back what it had taken of its caps";

    case "channel.addressed":
      return `Replies go by ${event.name}${event.contact ? ` to ${event.contact}` : ""}`;
    case "channel.verified":
      return "The sender proved that the address is theirs";
    case "channel.status":
      return DESK_STATUSES[event.status];
    case "message.undelivered":
      return `Event ${event.of} was not delivered. ${whyUndelivered(event)}`;
    case "message.delivered":
      return `Event ${event.of} was delivered`;
    case "notify.requested":
      return `The user asked to have replies mailed to ${event.contact}`;
    case "notify.confirmed":
      return "The user confirmed their address, so replies are mailed while they are away";
    case "notify.stopped":
      return "The user stopped the mailing of replies";

    case "review.finished":
      return `A model judged this ${event.resolved ? "resolved" : "not resolved"}, under ${event.topic}: ${event.reason}`;
    case "review.failed":
      return `The review failed${event.retryAt ? ", and will be tried again" : ""}. ${event.error}`;
    default:
      return undefined;
  }
}

function capInWords({
  name,
  used,
  max,
  amount,
  fits,
}: NonNullable<ShownEvent<"caps.finished">["caps"]>[number]): string {
  return `Cap ${name}: ${used} of ${max} is used, and this call's ${amount} ${fits ? "may be added" : "would pass it"}.`;
}
