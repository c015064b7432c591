// Sends a task's news to its thread, or to the address of a user who has left.

import { seqOfAsk } from "../../run/decide.ts";
import type { Event } from "../../run/events.ts";
import { usersAsks } from "../../task/commands/answer.ts";
import type { JournalReader } from "../../task/journal/reader.ts";
import { taskKeyOf } from "../../task/journal/state.ts";
import { endsTurn } from "../../task/journal/timeline.ts";
import { latestConfig } from "../../task/latest-config.ts";
import { finalFailure } from "../../task/outbox/post.ts";
import type { Sink } from "../../task/outbox/sink.ts";
import { isDeskOpen, noticeOf } from "../../task/views/notices.ts";
import { LIMITS } from "../../util/limits.ts";
import { clip } from "../../util/text.ts";
import { takeAllowance } from "./allowance.ts";
import { openChannel } from "./config.ts";
import { notificationOf, notificationsOf } from "./notify.ts";
import type { Parcel } from "./parcel.ts";
import { messagePartOf, noticeAt, noticeOfEnd, wordsOf } from "./parcel.ts";
import type { Thread } from "./state.ts";
import type { ChannelPart } from "./type.ts";
import { split } from "./wording.ts";

/** By this try some minutes have passed, so staff are told, though the tries go on. */
const TRIES_BEFORE_ALERT = 10;

/** Anybody can have one sent to any address, so they must not use up what that address may be sent. */
const CONFIRMATIONS_PER_DAY = 3;

export const channelSink: Sink<Parcel> = {
  isOrdered: true,
  isOutward: true,
  attempts: LIMITS.deliveryAttempts,

  payloadsIn({ events }, journal) {
    const { thread, notify } = journal.state.shared;
    if (thread)
      return events
        .flatMap((event) => parcelsOf(event, thread, journal))
        .flatMap((parcel) => piecesOf(parcel, thread, journal));
    return notify ? events.flatMap((event) => notificationsOf(event, notify, journal)) : [];
  },

  async deliver(parcel, delivery) {
    const { journal, host, signal } = delivery;
    const { thread, notify } = journal.state.shared;
    const destination = thread ?? notify;
    const part = thread
      ? partOf(parcel, thread, journal)
      : notify && notificationOf(parcel, notify, delivery);
    if (!destination || !part) return;
    // The current config may have mended the channel's settings.
    const config = await latestConfig(destination.configVersion, journal, host);
    if (!config.channels[destination.name])
      throw finalFailure(`The config no longer has the channel "${destination.name}".`);
    const opened = openChannel(destination.name, config, { ...host, signal });
    if (!opened.ok) throw new Error(opened.message);
    const { type, context, withoutSecrets } = opened.value;
    const address = journal.values.read(destination.address);
    const limit =
      part.type === "message" &&
      part.author === "agent" &&
      type.dailyLimit?.(address, context.settings);
    const message = `${taskKeyOf(journal.state)} ${parcel.kind} ${parcel.seq}`;
    if (limit && parcel.kind === "confirmation")
      await takeAllowance(
        { key: `confirmation ${limit.key}`, most: CONFIRMATIONS_PER_DAY },
        message,
        host,
      );
    if (limit) await takeAllowance(limit, message, host);
    await type.deliver(part, address, context).catch((thrown: unknown) => {
      const failure = thrown instanceof Error ? thrown : new Error(String(thrown));
      throw Object.assign(failure, {
        message: clip(withoutSecrets(failure.message), LIMITS.quoteBytes),
      });
    });
  },

  afterTry({ seq: of, kind }, failure, journal) {
    // An address that nobody has confirmed is not worth staff's time.
    if (kind === "confirmation") return;
    if (!failure) {
      const { thread, undelivered } = journal.state.shared;
      const known = undelivered?.[of];
      // These two are compared with what the platform says later, so the time of their delivery is kept.
      const needsItsTime = thread && (kind === "approval" || of === thread.overtakingSeq);
      if (known ? !known.isFinal : needsItsTime) journal.append({ type: "message.delivered", of });
    } else if (failure.givesUp || failure.attempts === TRIES_BEFORE_ALERT) {
      journal.append({
        type: "message.undelivered",
        of,
        reason: failure.error,
        isFinal: failure.givesUp,
      });
    }
  },
};

function parcelsOf(event: Event, thread: Thread, journal: JournalReader): Parcel[] {
  const { seq, message } = event;
  if (message?.role === "assistant" && !message.note && !message.isFromChannel)
    return [{ kind: "message", seq }];
  if (seq === thread.statusSeq) return [{ kind: "status", seq }];
  if (seq === thread.prompt?.seq) {
    const { approvalId } = thread.prompt;
    return approvalId
      ? [{ kind: "approval", seq: seqOfAsk(approvalId) }]
      : noticeAt(seq, noticeOf(journal)?.text);
  }
  if (endsTurn(event)) {
    const isTold = event.reason?.code === "refused" && thread.refusedTurn === event.turn;
    return isTold ? [] : noticeAt(seq, noticeOfEnd(event, journal));
  }
  const needsStaff =
    event.type === "task.escalated" || (event.type === "ask.opened" && event.ask.for === "staff");
  if (!thread.isDesk || !needsStaff) return [];
  // A hand-off is a takeover at once, so the task never comes to wait with a notice of its own.
  const isHandOff = event.type === "ask.opened" && event.ask.handOff;
  const waiting = journal.config.notices[isDeskOpen(journal) ? "waiting" : "closed"];
  return [...noticeAt(seq, isHandOff && waiting), { kind: "note", seq }];
}

function piecesOf(parcel: Parcel, { maxTextLength }: Thread, journal: JournalReader): Parcel[] {
  return split(wordsOf(parcel, journal), maxTextLength).map((_text, piece) => ({
    ...parcel,
    piece,
  }));
}

/** There is no part for what has been overtaken while it waited. */
function partOf(parcel: Parcel, thread: Thread, journal: JournalReader): ChannelPart | undefined {
  const { kind, seq, piece = 0 } = parcel;
  if (kind === "status") {
    const status = thread.status === "staff" ? "staff" : "agent";
    return seq === thread.statusSeq ? { type: "status", status } : undefined;
  }
  if (kind === "approval" && !usersAsks(journal).some(({ ask }) => seqOfAsk(ask.id) === seq))
    return undefined;
  const pieces = split(wordsOf(parcel, journal), thread.maxTextLength);
  const text = pieces[piece] ?? "";
  if (kind === "note") return { type: "note", text };
  const part = messagePartOf(parcel, text, journal);
  const files = piece === pieces.length - 1 ? part.files : [];
  return text || files.length > 0 ? { ...part, files } : undefined;
}
