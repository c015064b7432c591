// Format 1 had no log of messages. No event can be inserted into a journal, since asks and clients
// hold on to its numbers, so each old event is given the change to the log that it stood for.

import { type Message, partsFrom, type Speaker } from "../../../conversation/message.ts";
import type { Ask, Event } from "../../../run/events.ts";
import type { Values } from "../../../run/values.ts";
import { required } from "../../../util/assert.ts";
import { SNAPSHOT, valueName, valuesIn } from "../names.ts";
import { unpackRow } from "../rows.ts";
import { foldSpeech, messageToUser, type Speech } from "../speech.ts";
import type { Store } from "../store.ts";
import { endsTurn } from "../timeline.ts";

/** An event as format 1 has it. An edit named the turn that it replaced, and a cancel emptied the queue. */
type OldEvent = Event & { replaces?: number; keepsQueue?: true };

export function toFormat2(store: Store): void {
  const { exec } = store.storage;
  exec("ALTER TABLE outbox RENAME COLUMN courier TO sink");
  exec("ALTER TABLE outbox RENAME COLUMN parcel TO payload");
  exec("ALTER TABLE sent RENAME COLUMN turn TO isWrapped");
  // Format 2 stores a link to the previous message only where the index has that message.
  exec(
    "UPDATE sent SET isWrapped = 0, follows = (SELECT id FROM sent AS s WHERE s.id = sent.follows)",
  );
  store.texts.delete(SNAPSHOT);

  const values = valuesIn(store);
  const upgrade = eventUpgrader(values);
  // One row is in memory at a time, however long the journal is.
  const next = "SELECT seq, events FROM journal WHERE seq > ? ORDER BY seq LIMIT 1";
  type Row = { seq: number; events: string };
  for (let [row] = exec<Row>(next, 0); row; [row] = exec<Row>(next, row.seq)) {
    const events = unpackOldRow(row.events).map(upgrade);
    exec("DELETE FROM journal WHERE seq = ?", row.seq);
    store.appendEvents(events);
    for (const [id, text] of values.takeUnsaved()) store.texts.add(valueName(id), text);
    // Format 1 indexed an edit under the `seq` of the cancel before it. Format 2 uses the
    // message's.
    for (const { type, seq } of events) {
      if (type === "task.cancelled") exec("UPDATE sent SET seq = seq + 1 WHERE seq = ?", seq);
    }
  }
}

/** Format 1 left out the output of a run's end where the event before had the same value. */
function unpackOldRow(text: string): OldEvent[] {
  const events = unpackRow(text);
  for (const [index, event] of events.entries()) {
    const before: Record<string, unknown> = { ...events[index - 1] };
    if (event.type !== "run.ended" || Object.hasOwn(event, "output")) continue;
    const source = ["reply", "result", "output"].find((key) => key in before);
    Object.assign(event, { output: before[required(source, "an output to pass on")] });
  }
  return events;
}

/** Returns a function that upgrades a journal's events, which it must be given in order from the first. */
function eventUpgrader(values: Values): (event: OldEvent) => Event {
  const speech: Speech = { cards: [] };
  const asks = new Map<string, Ask>();
  const turnStarts = new Map<number | undefined, number>();
  let queue: { takesMessage: number; cutsFrom?: number }[] = [];
  let isTurnOpen = false;
  let task: Event<"task.created"> | undefined;

  const speakerOf = (by: string): Speaker =>
    by === task?.user || task?.trial ? { author: "user" } : { author: "staff", by };

  function additionsTo(event: OldEvent): object {
    switch (event.type) {
      case "task.created":
        task = event;
        return {};
      case "input.received": {
        const { seq, input, by, messageId: clientId } = event;
        const willCutFrom = turnStarts.get(event.replaces);
        const speaker = speakerOf(by);
        const queued = isTurnOpen || undefined;
        const message: Message = {
          role: "user",
          ...speaker,
          parts: partsFrom(input),
          queued,
          clientId,
        };
        queue.push({ takesMessage: seq, cutsFrom: willCutFrom });
        return { message, messageSeq: seq, author: speaker.author, willCutFrom };
      }
      case "turn.started":
        isTurnOpen = true;
        turnStarts.set(event.turn, event.seq);
        return required(queue.shift(), "an input for the turn");
      case "task.cancelled":
      case "task.forked":
        if (event.keepsQueue || queue.length === 0) return {};
        queue = [];
        return { dropsFrom: 0 };
      case "ask.opened":
        asks.set(event.ask.id, event.ask);
        return {};
      case "ask.answered":
        return additionsToAnswer(event);
      default:
        if (endsTurn(event)) isTurnOpen = false;
        return {};
    }
  }

  function additionsToAnswer(event: Event<"ask.answered">): object {
    const { askId, by, decision, messageId: clientId } = event;
    const isForUser = asks.get(askId)?.for === "user";
    asks.delete(askId);
    if (by === undefined) return {};
    if (!isForUser) return { author: "staff" };
    const speaker = speakerOf(by);
    const words = event.said ?? (decision === "reply" ? event.value : undefined);
    if (words === undefined) return { author: speaker.author };
    const path = decision === "approve" ? undefined : event.path;
    const message: Message = {
      role: "user",
      ...speaker,
      parts: partsFrom(words),
      answers: askId,
      clientId,
      path,
    };
    return { author: speaker.author, message };
  }

  return (old) => {
    const event: Event = { ...old, ...additionsTo(old) };
    foldSpeech(speech, event, []);
    const message = event.message ?? messageToUser(event, speech, values);
    return JSON.parse(JSON.stringify({ ...event, message }));
  };
}
