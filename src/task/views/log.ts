import { type Logged, MessageLog } from "../../conversation/log.ts";
import type { Message } from "../../conversation/message.ts";
import type { JournalReader } from "../journal/reader.ts";

export type DatedMessage = Message & { at: number };

/** A loaded task folds its log once, and after that only the events that are new. */
const folded = new WeakMap<JournalReader, { log: MessageLog<DatedMessage>; seq: number }>();

/**
 * Returns the messages that no edit or cancel has removed, less any history that the chat began
 * with.
 */
export const logOf = (journal: JournalReader): readonly Logged<DatedMessage>[] =>
  upToDate(journal).entries;

/** Returns every message that is stored, in the order in which they were said, with the removed ones marked. */
export function wholeLogOf(journal: JournalReader): (Logged<DatedMessage> & { replaced?: true })[] {
  const { entries, removed } = upToDate(journal);
  const marked = removed.map((entry) => ({ ...entry, replaced: true as const }));
  return [...entries, ...marked].sort((a, b) => a.seq - b.seq);
}

function upToDate(journal: JournalReader): MessageLog<DatedMessage> {
  const known = folded.get(journal) ?? { log: new MessageLog(), seq: 0 };
  folded.set(journal, known);
  for (const event of journal.events(known.seq)) {
    known.log.fold({ ...event, message: event.message && { ...event.message, at: event.at } });
    known.seq = event.seq;
  }
  return known.log;
}
