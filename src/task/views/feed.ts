import type { LiveText, ShownEvent } from "../../api/event.ts";
import { isAtRest } from "../../api/status.ts";
import type { Event } from "../../run/events.ts";
import { LIMITS } from "../../util/limits.ts";
import type { Notifier } from "../../util/notifier.ts";
import type { Caller } from "../access.ts";
import type { JournalReader } from "../journal/reader.ts";
import { mayOpen } from "../journal/state.ts";
import { present, shownText } from "./events.ts";

/** An update is a journal event, or a change to the text that is being streamed. */
export type Update = { event: Event } | { live: LiveText };

/** A loaded task, as those who watch it see it. */
export interface Live {
  journal: JournalReader;
  /** The text so far of each model call that streams, by the `seq` at which it started. */
  texts: ReadonlyMap<number, string>;
  /** This notifier fires after each commit, and for each piece of streamed text. */
  news: Pick<Notifier, "count" | "wait">;
  /** Resolves once all that has been committed is durable. */
  sync(): Promise<void>;
}

/** One watcher's place in a task's events, and in the text of its calls in flight. */
export class Cursor {
  /** The last event that it has been given. */
  seq: number;
  readonly #joinedAt: number;
  /** How much of each call's text it has been given. */
  readonly #given = new Map<number, number>();

  /**
   * The cursor starts behind the event `after`. For a call that ended by `joinedAt`, it gives the
   * events but no live text.
   */
  constructor(after: number, joinedAt: number) {
    this.seq = after;
    this.#joinedAt = joinedAt;
  }

  /** Yields every update that is new to this cursor, up to and including the event `through`. */
  *catchUp({ journal, texts }: Live, through: number): Generator<Update> {
    for (const event of this.seq < through ? journal.events(this.seq) : []) {
      if (event.seq > through || journal.isClosed) break;
      if ("call" in event && event.seq > this.#joinedAt) {
        yield* this.#textUpTo(event.call, shownText(event, journal.values));
        this.#given.delete(event.call);
      }
      this.seq = event.seq;
      yield { event };
    }
    for (const [call, text] of texts) if (call <= this.seq) yield* this.#textUpTo(call, text);
  }

  /**
   * Yields the part of a call's text that is new. If the call ended with no text, it yields a
   * reset, which withdraws what was streamed.
   */
  *#textUpTo(call: number, text: string | undefined): Generator<Update> {
    const from = this.#given.get(call) ?? 0;
    if (text === undefined && from > 0) yield { live: { type: "text.reset", call } };
    if (text === undefined || text.length <= from) return;
    this.#given.set(call, text.length);
    yield { live: { type: "text.delta", text: text.slice(from), call } };
  }
}

/**
 * A task's events after `after`, and then its news as it comes, until it rests. A reader pulls, so a
 * slow one holds no backlog.
 */
export async function* updates(live: Live, after: number): AsyncGenerator<Update> {
  const { journal, news } = live;
  const endsAt = journal.now() + LIMITS.streamMs;
  const cursor = new Cursor(after, journal.state.seq);
  while (!journal.isClosed && journal.now() < endsAt) {
    const { count } = news;
    const { committedSeq, committedStatus = "running" } = journal;
    // Events are made durable first, so that a client never holds an id that a crash could undo.
    if (cursor.seq < committedSeq) await live.sync();
    for (const update of cursor.catchUp(live, committedSeq)) yield update;
    if (isAtRest(committedStatus)) return;
    if (news.count === count) await news.wait(endsAt);
  }
}

export type Frame = { id?: number; data: ShownEvent | LiveText };

/** An update as this caller may see it, if they may. */
export function frameOf(
  update: Update,
  caller: Pick<Caller, "role">,
  journal: JournalReader,
): Frame | undefined {
  if ("live" in update) return { data: update.live };
  const data = present(update.event, caller, journal);
  return data && { id: data.seq, data };
}

/** The native event stream. */
export async function* follow(live: Live, caller: Caller, after: number): AsyncGenerator<Frame> {
  for await (const update of updates(live, after)) {
    if (!mayOpen(caller, live.journal.state)) return;
    const frame = frameOf(update, caller, live.journal);
    if (frame) yield frame;
  }
}
