import type { VNode } from "preact";
import { eventsOfType } from "../../src/api/event.ts";
import type { ShownEvent, Summary } from "../api/shapes.ts";
import { userName } from "../format.ts";
import { useAction } from "../hooks/use-action.ts";
import type { LiveTask } from "../hooks/use-task.ts";
import { Problem } from "../ui/states.tsx";

/** Says why a task with no ask is in the Inbox, and lets staff take it out without a reply. */
export function Escalation({ task, live }: { task: Summary; live: LiveTask }): VNode {
  const action = useAction();
  return (
    <section class="warning line escalation" aria-label="Why it is in the Inbox">
      <p class="grow">
        <b>{causeOf(task, live.feed.events)}</b> Reply below, or dismiss this if no reply is needed.
      </p>
      <button
        type="button"
        disabled={action.isBusy}
        onClick={() => action.run(() => live.post("dismiss"))}
      >
        Dismiss
      </button>
      <Problem message={action.error} />
    </section>
  );
}

function causeOf(task: Summary, events: ShownEvent[]): string {
  const { agent, user, escalated, waitingSince = "" } = task;
  if (task.undelivered) return `Something was not delivered. ${task.undelivered}`;
  const isFromOutside = ({ message, at }: ShownEvent): boolean =>
    Boolean(message?.note) && message?.author === "user" && at >= waitingSince;
  if (!escalated && events.some(isFromOutside))
    return "A mail came that the agent has not read. It is the note above.";
  if (escalated === "byUser") return `${userName(user)} asked for a person.`;
  // A message that may be for staff counts as `byAgent` too, but leaves no such event.
  const hasGivenUp = eventsOfType(events, "task.escalated").some(({ at }) => at >= waitingSince);
  return hasGivenUp
    ? `${agent} could not go on, and ${userName(user)} waits for a person.`
    : `${userName(user)} wrote while an approval was open, perhaps to staff.`;
}
