import type { Event, EventBody } from "../../run/events.ts";
import { cardFor } from "../journal/cards.ts";
import type { Journal, Place } from "../journal/journal.ts";
import { messageToUser } from "../journal/speech.ts";
import { endsTurn } from "../journal/timeline.ts";

/** Appends what a run did. If that says something to the user, it also appends the message. */
export function record(journal: Journal, body: EventBody, place: Place): Event {
  const event = journal.append(body, { ...place, card: cardFor(body, place.path, journal) });
  const message = messageToUser(event, journal.state.speech, journal.values);
  if (message) journal.append({ type: "message.added", message }, { at: event.at });
  if (endsTurn(event)) journal.closeTurn();
  for (const feature of journal.features) feature.react?.(event, journal);
  return event;
}
