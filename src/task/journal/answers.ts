import type { Event } from "../../run/events.ts";

/**
 * Keeps the number of the latest follow-up turn, until the user answers an ask. Nobody asked for that
 * turn, so nobody is owed a word if it fails.
 */
export function unaskedTurnAfter(event: Event, before: number | undefined): number | undefined {
  if (event.type === "turn.started" && event.isFollowUp) return event.turn;
  const isAnswer =
    (event.type === "ask.answered" && event.author === "user") ||
    (event.message?.role === "user" && event.message.answers);
  return isAnswer ? undefined : before;
}
