import type { Event } from "../../run/events.ts";
import { LIMITS } from "../../run/limits.ts";
import type { Caller } from "../access.ts";
import type { Driver } from "../driver.ts";
import { isAtRest } from "../status.ts";
import { present, type ShownEvent, shownText } from "./events.ts";

/** Text in flight. `call` is the `seq` of the `model.started` that it belongs to. */
export type LiveText =
  { type: "text.delta"; text: string; call: number } | { type: "text.reset"; call: number };

/** One thing that happened. */
export type Beat = { event: Event } | { live: LiveText };

/**
 * A task's events after `after`, and then its news as it comes, until it rests. A reader pulls, so a
 * slow one holds no backlog.
 */
export async function* beats(
  { journal, calls, news }: Driver,
  after: number,
): AsyncGenerator<Beat> {
  const { clock, storage } = journal.host;
  const endsAt = clock.now() + LIMITS.streamMs;
  const joinedAt = journal.state.seq;
  /** How much of each call's text has been sent. */
  const sent = new Map<number, number>();
  let cursor = after;

  function* textUpTo(call: number, text: string | undefined): Generator<Beat> {
    const from = sent.get(call) ?? 0;
    if (text === undefined && from > 0) yield { live: { type: "text.reset", call } };
    if (text === undefined || text.length <= from) return;
    sent.set(call, text.length);
    yield { live: { type: "text.delta", text: text.slice(from), call } };
  }

  while (!journal.isClosed && clock.now() < endsAt) {
    const rings = news.rings;
    const { committedSeq, committedStatus = "running" } = journal;
    // No id leaves before its event is durable.
    if (cursor < committedSeq) await storage.sync();
    for (const event of cursor < committedSeq ? journal.store.events(cursor) : []) {
      if (event.seq > committedSeq || journal.isClosed) break;
      if ("call" in event && event.seq > joinedAt) {
        yield* textUpTo(event.call, shownText(event, journal.values));
        sent.delete(event.call);
      }
      cursor = event.seq;
      yield { event };
    }
    for (const [call, text] of calls.texts) if (call <= cursor) yield* textUpTo(call, text);
    if (isAtRest(committedStatus)) return;
    if (news.rings === rings) await news.wait(endsAt);
  }
}

export type Frame = { id?: number; data: ShownEvent | LiveText };

/** The native event stream. */
export async function* follow(
  driver: Driver,
  caller: Caller,
  after: number,
): AsyncGenerator<Frame> {
  for await (const beat of beats(driver, after)) {
    if ("live" in beat) {
      yield { data: beat.live };
    } else {
      const data = present(beat.event, caller, driver.journal);
      if (data) yield { id: data.seq, data };
    }
  }
}
