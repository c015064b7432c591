import { contentOf, type Message, type Part } from "../../conversation/message.ts";
import { sourcesCitedIn } from "../../harness/tool/knowledge.ts";
import type { Event, Fact } from "../../run/events.ts";
import { cardFor } from "../journal/cards.ts";
import type { Journal, Place } from "../journal/journal.ts";
import { messageToUser } from "../journal/speech.ts";
import { endsTurn } from "../journal/timeline.ts";

/** Appends what a run did. If that says something to the user, it also appends the message. */
export function record(journal: Journal, fact: Fact, place: Place): Event {
  const event = journal.append(fact, { ...place, card: cardFor(fact, place.path, journal) });
  const message = messageToUser(event, journal.state.speech, journal.values);
  if (message)
    journal.append(
      { type: "message.added", message: withSources(message, journal) },
      { at: event.at },
    );
  if (endsTurn(event)) journal.closeTurn();
  for (const feature of journal.features) feature.react?.(event, journal);
  return event;
}

function withSources(message: Message, { state, values }: Journal): Message {
  const { sources } = state.memory;
  if (sources.length === 0 || message.author !== "agent") return message;
  const cited = sourcesCitedIn(contentOf(message, values), sources);
  return {
    ...message,
    parts: [...message.parts, ...cited.map((each): Part => ({ type: "source", ...each }))],
  };
}
