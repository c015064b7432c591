// The log of messages is read a stretch of events at a time. Checkpoints say what later events did to a stretch, so
// a message costs the same to read wherever it is, and however long the task is.

import { type Logged, MessageLog } from "../../conversation/log.ts";
import type { Message } from "../../conversation/message.ts";
import type { Event } from "../../run/events.ts";
import {
  checkpointSeqOf,
  type LateChange,
  lateChangesByStretch,
  STRETCH_EVENTS,
} from "../journal/checkpoints.ts";
import { eventsBetween, type JournalReader } from "../journal/reader.ts";

export type DatedMessage = Message & { at: number };

export type LoggedMessage = Logged<DatedMessage> & { replaced?: true };

/** The messages that were said after the checkpoint `from`, as they stand at the event `seq`. */
type Stretch = { from: number; seq: number; log: MessageLog<DatedMessage> };

/** A loaded task keeps its newest stretch, and folds only the events that are new. */
const newestOf = new WeakMap<JournalReader, Stretch>();

/**
 * Gives the messages that were said after one `seq` and up to another, lazily, less any history that the chat began with.
 * `withReplaced` adds those that an edit or a cancel has removed, and marks them.
 */
export function* latestFirst(
  journal: JournalReader,
  { after = 0, upTo = Infinity, withReplaced = false } = {},
): Generator<LoggedMessage> {
  const newest = checkpointSeqOf(journal.committedSeq);
  const changesAfter = lateChangesReader(journal);
  const last = Math.min(upTo, journal.committedSeq);
  const oldest = checkpointSeqOf(Math.max(after, 0));
  for (let from = checkpointSeqOf(last - 1); last > 0 && from >= oldest; from -= STRETCH_EVENTS) {
    const { entries, removed } =
      from === newest ? newestLog(from, journal) : olderLog(from, changesAfter(from), journal);
    const marked = withReplaced
      ? removed.map((entry) => ({ ...entry, replaced: true as const }))
      : [];
    yield* [...entries, ...marked]
      .filter(({ seq }) => seq > after && seq <= last)
      .sort((a, b) => b.seq - a.seq);
  }
}

/** Gives the same messages all at once, oldest first. */
export const messagesBetween = (
  after: number,
  upTo: number,
  journal: JournalReader,
): LoggedMessage[] => [...latestFirst(journal, { after, upTo })].reverse();

/** The message that was said at a `seq`, unless an edit or a cancel has removed it. */
export const messageAt = (seq: number, journal: JournalReader): LoggedMessage | undefined =>
  messagesBetween(seq - 1, seq, journal)[0];

function newestLog(from: number, journal: JournalReader): Stretch["log"] {
  const kept = newestOf.get(journal);
  const stretch =
    kept?.from === from ? kept : { from, seq: from, log: new MessageLog<DatedMessage>() };
  newestOf.set(journal, stretch);
  for (const event of journal.events(stretch.seq)) {
    stretch.log.fold(dated(event));
    stretch.seq = event.seq;
  }
  return stretch.log;
}

function olderLog(from: number, late: LateChange[], journal: JournalReader): Stretch["log"] {
  const log = new MessageLog<DatedMessage>();
  for (const event of eventsBetween(from, from + STRETCH_EVENTS, journal)) log.fold(dated(event));
  for (const change of late) log.fold(change);
  return log;
}

/** Gives the late changes of the stretches after one. It must be asked about ever older ones. */
function lateChangesReader(journal: JournalReader): (from: number) => LateChange[] {
  const stretches = lateChangesByStretch(journal);
  let next: ReturnType<typeof stretches.next> | undefined;
  let changes: LateChange[] = [];
  return (from) => {
    for (next ??= stretches.next(); !next.done && next.value.from > from; next = stretches.next())
      changes = [...next.value.changes, ...changes];
    return changes;
  };
}

const dated = (event: Event): Omit<Event, "message"> & { message?: DatedMessage } => ({
  ...event,
  message: event.message && { ...event.message, at: event.at },
});
