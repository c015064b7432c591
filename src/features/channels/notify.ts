// Mails replies to a user of the widget who has left. Anybody can type any address, so it gets nothing but one fixed
// mail until its owner has confirmed it.

import type { Pinned } from "../../config/configs.ts";
import type { Event } from "../../run/events.ts";
import type { Caller, Refusal } from "../../task/access.ts";
import { isRefusal, isStaff, NO_TASK, refuse } from "../../task/access.ts";
import type { Journal } from "../../task/journal/journal.ts";
import type { JournalReader } from "../../task/journal/reader.ts";
import { endsTurn } from "../../task/journal/timeline.ts";
import type { Delivery } from "../../task/outbox/sink.ts";
import { required } from "../../util/assert.ts";
import { paragraphs } from "../../util/text.ts";
import type { MailAddress } from "./email/address.ts";
import type { Parcel } from "./parcel.ts";
import { messagePartOf, noticeAt, noticeOfEnd, wordsOf } from "./parcel.ts";
import type { Subscription } from "./state.ts";
import { seqOfToken, tokenFor } from "./token.ts";
import type { ChannelPart } from "./type.ts";

/** A user may correct a slip, but cannot have one task mail many strangers. */
const MOST_REQUESTS = 3;

const CONFIRMATION =
  "Somebody has asked in a chat with us for replies to be sent to this address. If that was you, confirm it here:";
const OTHERWISE = "If it was not, do nothing. Nothing from that chat will be sent to you.";
const GO_BACK = "Please go back to the chat to answer this. It cannot be answered by mail.";
const STOP = "To get no more of these mails:";

export function requestNotify(
  journal: Journal,
  caller: Caller,
  { email, name, config }: { email: string; name: string; config: Pinned },
): Refusal | undefined {
  const { state, values } = journal;
  const { thread, notify, notifyRequests = 0 } = state.shared;
  if (isStaff(caller)) return refuse("forbidden", "Only the task's user may ask for this.");
  if (thread || state.isSideCall)
    return refuse("conflict", "This task's replies cannot be mailed to another address.");
  if (notify?.contact === email) return undefined;
  if (notifyRequests >= MOST_REQUESTS)
    return refuse("conflict", `A task may be given ${MOST_REQUESTS} addresses.`);
  journal.pin(config);
  const address: MailAddress = { to: email, subject: "Your conversation with us", references: [] };
  journal.append({
    type: "notify.requested",
    name,
    address: values.keep(address),
    contact: email,
    configVersion: config.version,
  });
  return undefined;
}

/** Where the subscription that a link is for stands. There is none if the link is false, or has been overtaken. */
export function subscriptionOf(
  journal: JournalReader,
  _caller: Caller,
  { token }: { token: string },
): { isConfirmed: boolean } | Refusal {
  const { notify } = journal.state.shared;
  return notify && seqOfToken(token, "link", journal) === notify.seq
    ? { isConfirmed: Boolean(notify.isConfirmed) }
    : NO_TASK;
}

export function followLink(
  journal: Journal,
  caller: Caller,
  { token, action }: { token: string; action: "confirm" | "stop" },
): Refusal | undefined {
  const found = subscriptionOf(journal, caller, { token });
  if (isRefusal(found)) return found;
  if (action === "stop") journal.append({ type: "notify.stopped" });
  else if (!found.isConfirmed) journal.append({ type: "notify.confirmed" });
  return undefined;
}

export function notificationsOf(
  event: Event,
  notify: Subscription,
  journal: JournalReader,
): Parcel[] {
  const { seq, message } = event;
  if (seq === notify.seq) return [{ kind: "confirmation", seq }];
  if (!notify.isConfirmed) return [];
  if (endsTurn(event) && notify.isAfterDecision) return noticeAt(seq, noticeOfEnd(event, journal));
  // The chat cannot go on without its user, so an ask of theirs is mailed whatever led to it.
  if (event.type === "ask.opened" && event.ask.kind === "approval" && event.ask.for === "user")
    return [{ kind: "approval", seq }];
  const isReply = message?.role === "assistant" && !message.note;
  return isReply && (message.author === "staff" || notify.isAfterDecision || askIdIn(event))
    ? [{ kind: "message", seq }]
    : [];
}

/** The ask that an event opens, or puts to the user as a message. Such a message has its ask's id as `streamId`. */
const askIdIn = (event: Event): string | undefined =>
  event.type === "ask.opened" ? event.ask.id : event.message?.path && event.message.streamId;

/** An answer to the mail becomes a note, so it must not invite one. An ask that has closed meanwhile has no words. */
function wordsToMail(parcel: Parcel, journal: JournalReader): string | undefined {
  const askId = askIdIn(required(journal.event(parcel.seq), "the event of a parcel"));
  if (!askId) return wordsOf(parcel, journal);
  const ask = journal.tree?.asking.get(askId)?.ask;
  if (!ask) return undefined;
  const words = ask.kind === "approval" ? ask.message : wordsOf(parcel, journal);
  return paragraphs(words, GO_BACK);
}

export function notificationOf(
  parcel: Parcel,
  notify: Subscription,
  { journal, host }: Delivery,
): ChannelPart | undefined {
  const isWatched = host.sockets().some(({ subscription }) => !isStaff(subscription));
  const isConfirmation = parcel.kind === "confirmation";
  if (parcel.seq < notify.seq || (isWatched && !isConfirmation)) return undefined;
  const base = required(journal.configAt(notify.configVersion).publicUrl, "publicUrl").replace(
    /\/$/,
    "",
  );
  const link = `${base}/v1/notify/${tokenFor(notify.seq, "link", journal)}`;
  // The fixed mail has no token to reply with, since its reader may be a stranger to the task.
  if (isConfirmation)
    return {
      type: "message",
      text: paragraphs(CONFIRMATION, link, OTHERWISE),
      files: [],
      author: "agent",
      token: "",
    };
  const words = wordsToMail(parcel, journal);
  if (words === undefined) return undefined;
  return messagePartOf(parcel, paragraphs(words, `${STOP} ${link}`), journal);
}
