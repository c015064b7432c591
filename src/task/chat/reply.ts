import type { Status } from "../../api/status.ts";
import { isAtRest } from "../../api/status.ts";
import { addUsage, noUsage, type Usage } from "../../run/budget.ts";
import type { Event } from "../../run/events.ts";
import type { Caller } from "../access.ts";
import type { JournalReader } from "../journal/reader.ts";
import { endsTurn } from "../journal/timeline.ts";
import { type Live, updates } from "../views/feed.ts";
import type { Sent } from "./message-index.ts";
import { type ChatPart, ReplyProjection } from "./projection.ts";

/** Says which part of a journal makes up a reply. */
export interface Reading {
  after: number;
  /**
   * The message that is being replied to. Without one, the reading continues the reply under way.
   */
  sent?: Pick<Sent, "seq" | "id">;
  /** The reply also includes what happens before that message's turn begins. */
  withEarlier?: boolean;
  /** The client's message before `sent`. Any of its messages between the two has been replaced. */
  previousSeq?: number;
  /** The calls on which the client has just decided. */
  decided?: string[];
}

/** A reply as it streams. `end` comes last. */
export type ReplyPart = ChatPart | { type: "end"; status: Status; usage: Usage };

/**
 * The `seq` of the user's message whose reply begins at this event, if one does. A reply runs from
 * one thing that the user said to the next, or to the end of the turn.
 */
export const replyOpenedBy = ({ takesMessage, message, seq }: Event): number | undefined =>
  takesMessage ?? (message?.answers ? seq : undefined);

/**
 * Returns the id that a chat client knows a reply by, given the `seq` of the message it answers.
 */
export const replyIdOf = (seq: number): string => `reply-${seq}`;

export async function* replyFrames(
  live: Live,
  caller: Caller,
  reading: Reading,
): AsyncGenerator<{ data: ReplyPart }> {
  for await (const data of reply(live, caller, reading)) yield { data };
}

async function* reply(live: Live, caller: Caller, reading: Reading): AsyncGenerator<ReplyPart> {
  const { journal } = live;
  const { after, sent, withEarlier, previousSeq = Infinity, decided } = reading;
  const projection = new ReplyProjection(journal, caller, decided);
  const usage = noUsage();
  let hasBegun = !sent;
  let isEarlierWanted = Boolean(withEarlier);

  for await (const update of updates(live, after)) {
    if ("live" in update) {
      if (hasBegun || isEarlierWanted) yield projection.live(update.live);
    } else {
      const { event } = update;
      const opened = replyOpenedBy(event);
      if (hasBegun && opened !== undefined) return yield { type: "end", status: "done", usage };
      hasBegun ||= opened === sent?.seq;
      if (hasBegun && opened !== undefined && event.type === "input.joined") {
        return yield { type: "end", status: "waiting", usage };
      }
      if (opened !== undefined && opened > previousSeq) {
        isEarlierWanted = journal.event(opened)?.message?.clientId === undefined;
      }
      if (!hasBegun && !isEarlierWanted) continue;
      if ("usage" in event) addUsage(usage, event.usage);
      yield* projection.partsOf(event);
      if (hasBegun && endsTurn(event)) return yield { type: "end", status: event.status, usage };
    }
  }
  // A reply that is cut short gets no `end` part, so that no client takes it for complete.
  if (journal.isClosed || !isAtRest(journal.status)) return;
  if (journal.tree) yield* projection.pause();
  yield { type: "end", status: journal.status, usage };
}

/**
 * Returns the `seq` at which the response to `previous` ended, if that was before `nextSeq`. The
 * client has not been sent any text that came later.
 */
export function lateTextAfter(
  journal: JournalReader,
  previous: Sent,
  nextSeq: number,
): number | undefined {
  // A message that is sent during a pause has its response at once, and no event marks that.
  if (wasPausedAt(previous.seq, journal)) return previous.seq;
  let hasBegun = false;
  for (const event of journal.events(previous.seq - 1)) {
    if (event.seq >= nextSeq) break;
    hasBegun ||= replyOpenedBy(event) === previous.seq;
    const waits = event.type === "status.changed" && event.status === "waiting";
    const isOver = hasBegun && (endsTurn(event) || event.type === "input.joined");
    if (waits || isOver || event.type === "task.paused") return event.seq;
  }
  return undefined;
}

function wasPausedAt(seq: number, journal: JournalReader): boolean {
  for (const { type } of journal.events(seq))
    if (type === "task.paused" || type === "task.resumed") return type === "task.resumed";
  return Boolean(journal.state.paused);
}
