import type { Message } from "../../conversation/message.ts";
import { partsFrom } from "../../conversation/message.ts";
import type { Event } from "../../run/events.ts";
import type { Journal } from "../../task/journal/journal.ts";
import { endsTurn } from "../../task/journal/timeline.ts";

/** Appends what follows from a verdict: the edit or the answers that waited for it, and the guard's reply. */
export function followThrough(event: Event, journal: Journal): void {
  const hasEnded = event.type === "run.ended" && (event.kind === "guard" || endsTurn(event));
  if (hasEnded) deferRest(event, journal);
  if (event.type !== "guard.judged" && event.type !== "guard.deferred" && !hasEnded) return;

  const { state, tree } = journal;
  const { edit, withheld } = state.shared.guards;
  const id = "id" in event ? event.id : undefined;
  const hasPassed = event.type === "guard.judged" && event.reply === undefined;
  if (edit && (hasEnded || id === edit.input.messageSeq)) {
    // Staff may have replied meanwhile, and what they have replied to must stand.
    const cuts = hasPassed && !state.isHeld && (edit.cutsFrom ?? 0) > (state.staffSeq ?? 0);
    journal.append({
      type: "input.entered",
      takesMessage: edit.takesMessage,
      cutsFrom: cuts ? edit.cutsFrom : undefined,
    });
  }
  for (const { after, path, answer } of hasPassed ? withheld : []) {
    const run = tree?.asking.get(answer.askId);
    if (after === id && run && !run.stop) journal.append(answer, { path });
  }
  if (event.type === "guard.judged" && event.reply && event.refuses) {
    const parts = partsFrom(journal.values.keep(event.reply), [], state.speech.cards);
    const message: Message = {
      role: "assistant",
      author: "agent",
      parts,
      streamId: `${event.seq}`,
      isRefusal: true,
    };
    journal.append({ type: "message.added", message }, { at: event.at });
  }
}

/** A guard that a limit or a fault has ended must not be started again at once, so what is left is deferred. */
function deferRest({ reason }: Event<"run.ended">, journal: Journal): void {
  const { tree, state } = journal;
  if (!reason || !tree || tree.root.stop) return;
  for (const { id } of state.shared.guards.unchecked)
    journal.append({ type: "guard.deferred", id, reason });
}
