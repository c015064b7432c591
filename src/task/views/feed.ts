import type { Event } from "../../run/events.ts";
import { LIMITS } from "../../util/limits.ts";
import type { Caller } from "../access.ts";
import type { Driver } from "../driver/driver.ts";
import { isAtRest } from "../status.ts";
import { present, type ShownEvent, shownText } from "./events.ts";

/** Text in flight. `call` is the `seq` of the `model.started` that it belongs to. */
export type LiveText =
  { type: "text.delta"; text: string; call: number } | { type: "text.reset"; call: number };

/** One thing that happened. */
export type Update = { event: Event } | { live: LiveText };

/**
 * A task's events after `after`, and then its news as it comes, until it rests. A reader pulls, so a
 * slow one holds no backlog.
 */
export async function* updates(
  { journal, attempts, news }: Driver,
  after: number,
): AsyncGenerator<Update> {
  const { clock, storage } = journal.host;
  const endsAt = clock.now() + LIMITS.streamMs;
  const joinedAt = journal.state.seq;
  /** How much of each call's text has been sent. */
  const sent = new Map<number, number>();
  let cursor = after;

  function* textUpTo(call: number, text: string | undefined): Generator<Update> {
    const from = sent.get(call) ?? 0;
    if (text === undefined && from > 0) yield { live: { type: "text.reset", call } };
    if (text === undefined || text.length <= from) return;
    sent.set(call, text.length);
    yield { live: { type: "text.delta", text: text.slice(from), call } };
  }

  while (!journal.isClosed && clock.now() < endsAt) {
    const count = news.count;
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
    for (const [call, text] of attempts.texts) if (call <= cursor) yield* textUpTo(call, text);
    if (isAtRest(committedStatus)) return;
    if (news.count === count) await news.wait(endsAt);
  }
}

export type Frame = { id?: number; data: ShownEvent | LiveText };

/** The native event stream. */
export async function* follow(
  driver: Driver,
  caller: Caller,
  after: number,
): AsyncGenerator<Frame> {
  for await (const update of updates(driver, after)) {
    if ("live" in update) {
      yield { data: update.live };
    } else {
      const data = present(update.event, caller, driver.journal);
      if (data) yield { id: data.seq, data };
    }
  }
}
