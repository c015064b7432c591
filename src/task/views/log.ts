// An event changes only the messages before it, so the end of the log can be folded from the end of the journal.
// Reading the latest messages then costs the same however long the task is.

import { type Logged, MessageLog } from "../../conversation/log.ts";
import type { Message } from "../../conversation/message.ts";
import type { JournalReader } from "../journal/reader.ts";

export type DatedMessage = Message & { at: number };

/** It has been folded from the events after `after`, up to `seq`. */
type Folded = { log: MessageLog<DatedMessage>; after: number; seq: number };

/** A loaded task folds only the events that are new, unless older messages are wanted. */
const folded = new WeakMap<JournalReader, Folded>();

/** Most tasks have fewer events than this, and are read once. */
const FIRST_READ_EVENTS = 2000;

/**
 * Returns the messages that no edit or cancel has removed, less any history that the chat began
 * with. Those that were said up to the `seq` `after` may be left out.
 */
export const logOf = (journal: JournalReader, after = 0): readonly Logged<DatedMessage>[] =>
  upToDate(journal, after).log.entries;

/** Gives the messages lazily. `withReplaced` adds the removed ones, and marks them. */
export function* latestFirst(
  journal: JournalReader,
  { withReplaced = false } = {},
): Generator<Logged<DatedMessage> & { replaced?: true }> {
  for (let upTo = journal.committedSeq, events = FIRST_READ_EVENTS; upTo > 0; events *= 4) {
    const after = Math.max(0, upTo - events);
    const { entries, removed } = upToDate(journal, after).log;
    const marked = withReplaced
      ? removed.map((entry) => ({ ...entry, replaced: true as const }))
      : [];
    const stretch = [...entries, ...marked].filter(({ seq }) => seq > after && seq <= upTo);
    yield* stretch.sort((a, b) => b.seq - a.seq);
    upTo = after;
  }
}

function upToDate(journal: JournalReader, after: number): Folded {
  const cached = folded.get(journal);
  const known: Folded =
    cached && cached.after <= after ? cached : { log: new MessageLog(), after, seq: after };
  folded.set(journal, known);
  for (const event of journal.events(known.seq)) {
    known.log.fold({ ...event, message: event.message && { ...event.message, at: event.at } });
    known.seq = event.seq;
  }
  return known;
}
