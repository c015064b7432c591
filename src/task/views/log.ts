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
export function logOf(journal: JournalReader): readonly Logged<DatedMessage>[] {
  const known = folded.get(journal) ?? { log: new MessageLog(), seq: 0 };
  folded.set(journal, known);
  for (const event of journal.events(known.seq)) {
    known.log.fold({ ...event, message: event.message && { ...event.message, at: event.at } });
    known.seq = event.seq;
  }
  return known.log.entries;
}
