import type { Watch } from "../../harness/transport.ts";
import type { Event } from "../../run/events.ts";
import type { Host } from "../host.ts";
import type { Commit, EndedTurn } from "../journal/journal.ts";
import type { JournalReader } from "../journal/reader.ts";
import { isForkOrTrial } from "../journal/state.ts";

/** What one delivery may use. */
export interface Delivery extends Watch {
  journal: JournalReader;
  host: Host;
  /** When the turn can next move by itself: 0 for at once, Infinity for never. */
  workAt: number;
}

/** Takes news of a task to one kind of receiver, at least once. */
export interface Sink<Payload = unknown> {
  /** What a commit leaves to deliver, as small JSON. A parcel replaces an equal one that waits. */
  payloadsIn(commit: Commit, journal: JournalReader): Payload[];
  /** Throws to be tried again. Its message is logged, so it must hold no text from outside. */
  deliver(payload: Payload, delivery: Delivery): Promise<void>;
  /** Names the receiver, where the courier has several. */
  receiverOf?(payload: Payload): number;
  /** The default is never to give up. */
  attempts?: number;
}

/** Forks, trials and a frontend's side calls are not the tenant's work, so others do not hear of them. */
export const isRealWork = ({ state }: JournalReader): boolean =>
  !isForkOrTrial(state) && !state.aside;

export function* eventsOf({ first, last }: EndedTurn, journal: JournalReader): Generator<Event> {
  for (const event of journal.events(first - 1)) {
    if (event.seq > last) return;
    yield event;
  }
}
