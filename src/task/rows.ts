import type { Event } from "../run/events.ts";
import { LIMITS } from "../run/limits.ts";

// A row is a JSON list of events. Each leaves out what follows from the one before it: its `seq`, and
// its time, turn and path where they are the same. A path of null means that it has none.

/** Each row is under the `seq` of its last event. */
export function* packRows(events: Event[]): Generator<{ seq: number; text: string }> {
  let row = "";
  let before: Event | undefined;
  for (const event of events) {
    row = before ? `${row},${JSON.stringify(differenceOf(event, before))}` : JSON.stringify(event);
    before = event;
    if (row.length < LIMITS.rowChars && event !== events.at(-1)) continue;
    yield { seq: event.seq, text: `[${row}]` };
    before = undefined;
  }
}

const differenceOf = (event: Event, before: Event): object => ({
  ...event,
  seq: undefined,
  at: event.at === before.at ? undefined : event.at,
  turn: event.turn === before.turn ? undefined : event.turn,
  path: event.path === before.path ? undefined : (event.path ?? null),
});

export function unpackRow(text: string): Event[] {
  const events: Event[] = JSON.parse(text);
  for (const [index, event] of events.entries()) {
    const before = events[index - 1];
    if (!before) continue;
    event.seq = before.seq + 1;
    event.at ??= before.at;
    event.turn ??= before.turn;
    if (event.path === null) delete event.path;
    else if (before.path !== undefined) event.path ??= before.path;
  }
  return events;
}
