import type { Watch } from "../../harness/transport.ts";
import type { Event } from "../../run/events.ts";
import type { Host } from "../host.ts";
import type { Commit, EndedTurn, Journal } from "../journal/journal.ts";
import type { JournalReader } from "../journal/reader.ts";
import { eventsBetween } from "../journal/reader.ts";
import { isForkOrTrial } from "../journal/state.ts";

/** What one delivery may use. */
export interface Delivery extends Watch {
  journal: JournalReader;
  host: Host;
  /** When the turn can next move by itself: 0 for at once, Infinity for never. */
  workAt: number;
}

export interface FailedTry {
  error: string;
  attempts: number;
  givesUp: boolean;
}

/** A sink delivers news of a task to one kind of receiver, at least once. */
export interface Sink<Payload = unknown> {
  /**
   * Returns what to deliver for a commit, as small JSON. A payload replaces an equal one that is
   * still waiting.
   */
  payloadsIn(commit: Commit, journal: JournalReader): Payload[];
  /**
   * Delivers one payload, and throws if it must be tried again. The error's message is logged, so
   * it must hold no text from outside.
   */
  deliver(payload: Payload, delivery: Delivery): Promise<void>;
  /** How long to hold a payload back, if an equal one is likely to replace it in a moment. */
  delayMs?(journal: JournalReader): number;
  /** Says which receiver a payload is for, if the sink has several. */
  receiverOf?(payload: Payload): number;
  /** No payload is sent while an earlier one for its receiver waits to be tried again. */
  isOrdered?: true;
  /** Is told how each try went. It may append events, which are stored together with the outbox's own change. */
  afterTry?(payload: Payload, failure: FailedTry | undefined, journal: Journal): void;
  /** Its receiver is outside the deployment, and so was not restored with a backup. */
  isOutward?: true;
  /** How often a delivery is tried. The default is never to give up. */
  attempts?: number;
  /** How a payload that still waits gets past its task's deletion. Without this, it goes with the task. */
  handOver?: {
    /** Gives all that is needed to deliver it without the task, as JSON. */
    pack(payload: Payload, journal: JournalReader): unknown;
    deliver(packed: never, host: Host): Promise<void>;
    /** It tells of the task's user, so their erasure drops it. */
    isPersonal?: true;
  };
}

/**
 * Forks, trials and a chat client's side calls are not real work, so they are left out of webhooks,
 * traces and statistics.
 */
export const isRealWork = ({ state }: JournalReader): boolean =>
  !isForkOrTrial(state) && !state.isSideCall;

export const eventsOf = ({ first, last }: EndedTurn, journal: JournalReader): Generator<Event> =>
  eventsBetween(first - 1, last, journal);
