// A request with an `Idempotency-Key` takes effect once, however often it is sent.

import type { Event } from "../../run/events.ts";
import { required } from "../../util/assert.ts";
import { type Caller, type Refusal, refuse } from "../access.ts";
import type { Journal } from "../journal/journal.ts";

/**
 * Requests carry this in the field `once`. Do not rename that field: after a deploy, a Worker and a task
 * may run different releases for some minutes, and a key that is not read lets a request take effect twice.
 */
export interface Idempotency {
  key: string;
  /** The hash of the request, which tells a repeat from another use of the key. */
  hash: string;
}

/** Each caller has keys of their own. */
const scopedKey = (caller: Caller, { key }: Idempotency): string => `${caller.id} ${key}`;

/** Tells by its key whether a request has been taken before. */
export function recognise(
  { store, committedStatus }: Journal,
  caller: Caller,
  idempotency: Idempotency | undefined,
): "new" | "repeat" | Refusal {
  const earlier = idempotency && committedStatus && store.request(scopedKey(caller, idempotency));
  if (!earlier) return "new";
  if (earlier.hash === idempotency.hash) return "repeat";
  return refuse("conflict", "This Idempotency-Key was used for another request.");
}

/** Stores a request's key with the next commit. `seq` is of the event that a repeat is answered from. */
export function noteTaken(
  journal: Journal,
  caller: Caller,
  idempotency: Idempotency | undefined,
  seq?: number,
): void {
  if (!idempotency) return;
  const request = { key: scopedKey(caller, idempotency), hash: idempotency.hash, seq };
  journal.alsoWrite(() => journal.store.addRequest(request));
}

/**
 * Calls `append` to record a request's event. If the request is a repeat, this returns the event of
 * the first one instead.
 */
export function appendIdempotently(
  journal: Journal,
  caller: Caller,
  idempotency: Idempotency | undefined,
  append: () => Event,
): Event | Refusal {
  const seen = recognise(journal, caller, idempotency);
  if (seen === "repeat") {
    const seq = idempotency && journal.store.request(scopedKey(caller, idempotency))?.seq;
    return required(seq ? journal.event(seq) : undefined, "the event of a repeated request");
  }
  if (seen !== "new") return seen;
  const event = append();
  noteTaken(journal, caller, idempotency, event.seq);
  return event;
}
