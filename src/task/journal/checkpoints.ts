// A long journal has a checkpoint after each stretch of events. It holds what a reader would otherwise learn only by
// reading all the other stretches, so a page of a trace or of messages costs the same however long the task is.
// Checkpoints are only a cache of folding, and a task that lacks them makes them as it is loaded.

import type { LogChange } from "../../conversation/log.ts";
import type { Event } from "../../run/events.ts";
import { required } from "../../util/assert.ts";
import { checkpointName, openRunsName } from "./names.ts";
import { noRunsAt, OpenRuns, type RunsAt } from "./open-runs.ts";
import { eventsBetween, type JournalReader } from "./reader.ts";
import type { Store } from "./store.ts";

/** Most tasks have fewer events than this, and so store no checkpoint. */
export const STRETCH_EVENTS = 512;

/** A change to messages that were said before its own stretch. */
export type LateChange = Omit<LogChange, "message"> & { seq: number; turn: number };

interface Checkpoint {
  /** Those of its own stretch. Most stretches have none, since most changes concern the newest messages. */
  lateChanges: LateChange[];
  /** The last checkpoint before this one that has any. */
  earlierChangesAt: number;
  /** The last checkpoint at which the open runs were stored, and how many they were. */
  runs: { seq: number; count: number };
}

type Texts = Pick<JournalReader, "text">;

/** The `seq` of the last checkpoint that is not after this one. */
export const checkpointSeqOf = (seq: number): number => seq - (seq % STRETCH_EVENTS);

function checkpointAt(seq: number, journal: Texts): Checkpoint {
  if (seq === 0) return { lateChanges: [], earlierChangesAt: 0, runs: { seq: 0, count: 0 } };
  return JSON.parse(required(journal.text(checkpointName(seq)), "a checkpoint"));
}

/** The open runs as they were last stored, up to a `seq`. */
export function storedRunsAt(upTo: number, journal: Texts): RunsAt {
  const { seq } = checkpointAt(checkpointSeqOf(upTo), journal).runs;
  if (seq === 0) return noRunsAt(0);
  return JSON.parse(required(journal.text(openRunsName(seq)), "a checkpoint's runs"));
}

/** Brings the open runs forward to a later `seq`. */
export function foldRuns(
  from: RunsAt,
  seq: number,
  journal: Pick<JournalReader, "event" | "events">,
): OpenRuns {
  const runs = new OpenRuns(from, journal);
  for (const event of eventsBetween(from.seq, seq, journal)) runs.fold(event);
  return runs;
}

/** Stores the checkpoint of each stretch that ends among these events, which must be stored already. */
export function storeCheckpoints(store: Store, after: number, upTo: number): void {
  const keep = (name: string, value: object): void => store.texts.add(name, JSON.stringify(value));
  for (let from = checkpointSeqOf(after); from + STRETCH_EVENTS <= upTo; from += STRETCH_EVENTS) {
    const seq = from + STRETCH_EVENTS;
    const last = checkpointAt(from, store);
    const checkpoint: Checkpoint = {
      lateChanges: [...lateChangesIn(eventsBetween(from, seq, store), from)],
      earlierChangesAt: last.lateChanges.length > 0 ? from : last.earlierChangesAt,
      runs: last.runs,
    };
    // At most one run is stored for each event, or a wide map's checkpoints would grow with its square.
    if (seq - checkpoint.runs.seq >= checkpoint.runs.count) {
      const runs = foldRuns(storedRunsAt(from, store), seq, store).now;
      keep(openRunsName(seq), runs);
      checkpoint.runs = { seq, count: runs.open.length };
    }
    keep(checkpointName(seq), checkpoint);
  }
}

/** `lastSeq` is that of the journal's last event. */
export function storeMissingCheckpoints(store: Store, lastSeq: number): void {
  const newest = checkpointSeqOf(lastSeq);
  if (newest > 0 && store.text(checkpointName(newest)) === undefined)
    store.storage.transaction(() => storeCheckpoints(store, 0, newest));
}

/** Gives the late changes of each stretch that has any, from the newest back. */
export function* lateChangesByStretch(
  journal: Pick<JournalReader, "text" | "events" | "committedSeq">,
): Generator<{ from: number; changes: LateChange[] }> {
  const newest = checkpointSeqOf(journal.committedSeq);
  yield { from: newest, changes: [...lateChangesIn(journal.events(newest), newest)] };
  for (let seq = newest; seq > 0; ) {
    const { lateChanges, earlierChangesAt } = checkpointAt(seq, journal);
    yield { from: seq - STRETCH_EVENTS, changes: lateChanges };
    seq = earlierChangesAt;
  }
}

/** The changes among these events that may concern a message that was said up to the `seq` `from`. */
function* lateChangesIn(events: Iterable<Event>, from: number): Generator<LateChange> {
  // An earlier message that is taken up here enters the conversation here, so a cut that goes back only to it counts too.
  let lastEntry = from;
  for (const { seq, turn, dropsFrom, cutsFrom, takesMessage } of events) {
    const takesEarlier = (takesMessage ?? Infinity) <= from;
    if (takesEarlier || (dropsFrom ?? Infinity) <= from || (cutsFrom ?? Infinity) <= lastEntry)
      yield { seq, turn, dropsFrom, cutsFrom, takesMessage };
    if (takesEarlier) lastEntry = seq;
  }
}
