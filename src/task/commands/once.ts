// A request with an `Idempotency-Key` takes effect once, however often it is sent.

import type { Event } from "../../run/events.ts";
import { required } from "../../util/assert.ts";
import { type Caller, type Refusal, refuse } from "../access.ts";
import type { Journal } from "../journal/journal.ts";

/** `hash` tells a repeat from another use of the key. */
export interface Once {
  key: string;
  hash: string;
}

/** Tells by its key whether a request has been taken before. */
export function recognise(
  { store, committedStatus }: Journal,
  caller: Caller,
  once: Once | undefined,
): "new" | "repeat" | Refusal {
  const hash = once && committedStatus && store.requestHash(`${caller.id} ${once.key}`);
  if (hash === undefined) return "new";
  if (hash === once?.hash) return "repeat";
  return refuse("conflict", "This Idempotency-Key was used for another request.");
}

export function noteTaken(journal: Journal, caller: Caller, once: Once | undefined): void {
  if (once)
    journal.alsoWrite(() => journal.store.addRequest(`${caller.id} ${once.key}`, once.hash));
}

/** Has `append` record a request's event or, if the request is a repeat, finds the event that it made. */
export function performOnce(
  journal: Journal,
  caller: Caller,
  once: Once | undefined,
  append: () => Event,
): Event | Refusal {
  const seen = recognise(journal, caller, once);
  const key = `${once?.key} seq`;
  if (seen === "repeat") {
    const seq = Number(journal.store.requestHash(`${caller.id} ${key}`));
    return required(journal.event(seq), "the event of a repeated request");
  }
  if (seen !== "new") return seen;
  const event = append();
  noteTaken(journal, caller, once);
  noteTaken(journal, caller, once && { key, hash: `${event.seq}` });
  return event;
}
