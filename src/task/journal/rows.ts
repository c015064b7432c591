// A row is a JSON list of events. To save space, each leaves out what follows from the one before it:
// its `seq`, each carried key whose value is the same, and an output that only passes a value on.

import type { Event } from "../../run/events.ts";
import { LIMITS } from "../../util/limits.ts";

/** An event inherits these keys from the one before it. Where it must not, the row says null. */
const CARRIED = ["at", "turn", "path", "decided"];

/** Stands in for `output`, and names the field of the event before that has the same value. */
const SAME_AS = "=";

type Fields = Record<string, unknown>;

/** Packs events into rows, each keyed by the `seq` of its last event. */
export function* packRows(events: Event[]): Generator<{ seq: number; text: string }> {
  let row = "";
  let before: Event | undefined;
  for (const event of events) {
    row = before
      ? `${row},${JSON.stringify(packed({ ...event }, { ...before }))}`
      : JSON.stringify(event);
    before = event;
    if (row.length < LIMITS.rowChars && event !== events.at(-1)) continue;
    yield { seq: event.seq, text: `[${row}]` };
    before = undefined;
  }
}

function packed(own: Fields, before: Fields): Fields {
  own.seq = undefined;
  for (const key of CARRIED) own[key] = own[key] === before[key] ? undefined : (own[key] ?? null);
  if (typeof own.output !== "object" && typeof own.output !== "string") return own;
  const output = JSON.stringify(own.output);
  const source = Object.keys(before).find((key) => JSON.stringify(before[key]) === output);
  return source ? { ...own, output: undefined, [SAME_AS]: source } : own;
}

export function unpackRow(text: string): Event[] {
  const events: (Event & Fields)[] = JSON.parse(text);
  for (const [index, event] of events.entries()) {
    const before = events[index - 1];
    if (!before) continue;
    event.seq = before.seq + 1;
    for (const key of CARRIED) {
      if (event[key] === null) delete event[key];
      else if (key in before) event[key] ??= before[key];
    }
    const source = event[SAME_AS];
    if (typeof source !== "string") continue;
    Object.assign(event, { output: before[source] });
    delete event[SAME_AS];
  }
  return events;
}
