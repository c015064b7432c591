import type { Event } from "../../run/events.ts";
import type { Ref } from "../../run/values.ts";
import { LIMITS } from "../../util/limits.ts";

// A row is a JSON list of events. Each leaves out what follows from the one before it: its `seq`, an
// output that only passes a value on, and any of these keys that stays the same. Null ends one.
const CARRIED = ["at", "turn", "path", "decided"];

type Fields = Record<string, unknown>;

/** Each row is under the `seq` of its last event. */
export function* packRows(events: Event[]): Generator<{ seq: number; text: string }> {
  let row = "";
  let before: Event | undefined;
  for (const event of events) {
    row = before ? `${row},${JSON.stringify(packed(event, before))}` : JSON.stringify(event);
    before = event;
    if (row.length < LIMITS.rowChars && event !== events.at(-1)) continue;
    yield { seq: event.seq, text: `[${row}]` };
    before = undefined;
  }
}

function packed(event: Event, before: Event): Fields {
  const own: Fields = { ...event, seq: undefined };
  const earlier = before as Event & Fields;
  for (const key of CARRIED) own[key] = own[key] === earlier[key] ? undefined : (own[key] ?? null);
  if (event.type === "run.ended" && JSON.stringify(own.output) === JSON.stringify(valueIn(before)))
    own.output = undefined;
  return own;
}

export function unpackRow(text: string): Event[] {
  const events: (Event & Fields)[] = JSON.parse(text);
  for (const [index, event] of events.entries()) {
    const before = events[index - 1];
    if (!before) continue;
    event.seq = before.seq + 1;
    if (event.type === "run.ended" && !Object.hasOwn(event, "output"))
      event.output = valueIn(before) as Ref;
    for (const key of CARRIED) {
      if (event[key] === null) delete event[key];
      else if (key in before) event[key] ??= before[key];
    }
  }
  return events;
}

function valueIn(event: Event): Ref | undefined {
  if (event.type === "model.finished") return event.reply;
  if (event.type === "tool.returned" && event.verdict === "ok") return event.result;
  return event.type === "run.ended" ? event.output : undefined;
}
