import type { Message } from "../../conversation/message.ts";
import { isStaffReply } from "../../conversation/message.ts";
import type { SharedState } from "../../harness/run-context.ts";
import { seqOfAsk } from "../../run/decide.ts";
import type { Event } from "../../run/events.ts";
import { askInTurn } from "../../task/commands/answer.ts";
import type { Timeline } from "../../task/journal/timeline.ts";
import { LIMITS } from "../../util/limits.ts";
import type { Destination } from "./events.ts";
import type { DeskStatus } from "./type.ts";

/** The thread that a task belongs to. */
export interface Thread extends Destination {
  /** Who has the conversation at the help desk, as far as is known, and since when. */
  status: DeskStatus;
  statusAt: number;
  /** The `seq` of the takeover or the release that the help desk must be told of. */
  statusSeq?: number;
  /** The `seq` of a takeover that began while the help desk had yet to echo our last release. */
  overtakingSeq?: number;
  /** The user has had no word since they last wrote, or since the agent went on. */
  isOwedWord?: boolean;
  /** The approval that was last put to the user, and when the platform took it. */
  approvalId?: string;
  approvalSentAt?: number;
  /** The latest of the user's messages, by the platform's clock. */
  lastWritten?: Message["written"];
  isVerified?: boolean;
  /** The `seq` at which the task last came to wait with something new to say: an approval, or else a notice. */
  prompt?: { seq: number; approvalId?: string };
  /** The turn in which a guard last replied, which says all that there is to say of its failure. */
  refusedTurn?: number;
}

/** A user of the widget wants replies by mail. `seq` is that of their request. */
export interface Subscription extends Destination {
  seq: number;
  isConfirmed?: boolean;
  /** Staff have decided something since the user last wrote, or let an ask expire, so what the agent says next is mailed too. */
  isAfterDecision?: boolean;
}

declare module "../../harness/run-context.ts" {
  interface SharedState {
    thread?: Thread;
    notify?: Subscription;
    notifyRequests?: number;
    /** Why each event that has not reached the user has not, by its `seq`. */
    undelivered?: Record<number, { reason: string; isFinal: boolean }>;
    /** What staff must look at, and since when: an event that was not delivered, or a mail that became a note. */
    channelAlerts?: { seq: number; at: number }[];
  }
}

/** The ids of those who work at a help desk begin with this. */
export const AT_DESK = "channel:";

export function foldChannels(event: Event, task: Timeline): void {
  const { shared } = task.state;
  if (event.type === "channel.addressed")
    shared.thread = { status: "agent", statusAt: 0, ...shared.thread, ...destinationIn(event) };
  foldSubscription(event, task);
  foldAlerts(event, shared);
  if (event.type === "task.forked") shared.thread = undefined;
  if (!shared.thread) return;
  if (event.type === "channel.verified") {
    shared.thread.isVerified = true;
    // Moving `userSince` keeps words that anybody could have sent from grounding a call.
    Object.assign(task.state, { claims: event.claims, userSince: event.seq });
  }
  foldPrompt(shared.thread, event, task);
  if (shared.thread.isDesk) foldStatus(shared.thread, event);
}

const destinationIn = ({
  name,
  address,
  contact,
  isDesk,
  maxTextLength,
  configVersion,
}: Destination): Destination => ({
  name,
  address,
  contact,
  isDesk,
  maxTextLength,
  configVersion,
});

/** A thread shows no state, so the user is told once, in words, each time that the task comes to wait. */
function foldPrompt(thread: Thread, event: Event, { state, tree }: Timeline): void {
  const { message } = event;
  if (message && !message.note) {
    if (message.role === "user") thread.isOwedWord = true;
    else if (state.current?.stillSince || message.author === "staff") thread.isOwedWord = false;
    if (message.isRefusal) thread.refusedTurn = event.turn;
  }
  if (event.type === "message.delivered" && event.of === seqOfAsk(thread.approvalId ?? ""))
    thread.approvalSentAt = event.at;
  if (event.type !== "status.changed" || event.status !== "waiting" || state.isHeld) return;
  const ask = askInTurn({ tree, now: () => event.at })?.ask;
  const approvalId = ask?.kind === "approval" && ask.id !== thread.approvalId ? ask.id : undefined;
  if (!approvalId && !thread.isOwedWord) return;
  thread.prompt = { seq: event.seq, approvalId };
  if (approvalId) Object.assign(thread, { approvalId, approvalSentAt: undefined });
  thread.isOwedWord = false;
}

function foldStatus(thread: Thread, event: Event): void {
  const written = event.message?.written;
  if (written && written.at > (thread.lastWritten?.at ?? 0)) thread.lastWritten = written;
  if (event.type === "channel.status") {
    Object.assign(thread, {
      status: event.status,
      statusAt: event.changedAt,
      statusSeq: undefined,
      overtakingSeq: undefined,
    });
  }
  // The time never goes back, or a help desk whose clock is ahead could have one change taken twice.
  const outdate = (): void => {
    thread.statusAt = Math.max(thread.statusAt, event.at);
  };
  // The release may have reached the help desk after the takeover began, so its echo is out of date up to this moment.
  if (event.type === "message.delivered" && event.of === thread.overtakingSeq) outdate();
  const isTaken = event.type === "task.takenOver" && thread.status !== "staff";
  const isReleased = event.type === "task.released" && thread.status === "staff";
  if (!isTaken && !isReleased) return;
  // What the help desk says of earlier times is now out of date. A person's reply there may have come late, though.
  const isNow = !event.by?.startsWith(`${AT_DESK}${thread.name}:`);
  if (isNow) outdate();
  thread.overtakingSeq = isNow && isTaken && thread.statusSeq ? event.seq : undefined;
  Object.assign(thread, { status: isTaken ? "staff" : "agent", statusSeq: event.seq });
}

function foldSubscription(event: Event, { state }: Timeline): void {
  const { shared } = state;
  const { type, seq, message } = event;
  if (event.type === "notify.requested") {
    shared.notify = { ...destinationIn(event), seq };
    shared.notifyRequests = (shared.notifyRequests ?? 0) + 1;
  }
  // An address that a visitor gave must not be sent what is said to the user who claims their task.
  if (type === "notify.stopped" || type === "task.forked" || state.userSince === seq)
    shared.notify = undefined;
  if (!shared.notify) return;
  if (type === "notify.confirmed") shared.notify.isConfirmed = true;
  if (type === "task.released" || (event.type === "ask.answered" && event.author !== "user"))
    shared.notify.isAfterDecision = true;
  if (message?.role === "user") shared.notify.isAfterDecision = false;
}

function foldAlerts(event: Event, shared: SharedState): void {
  const { type, seq, at, message } = event;
  const alert = (about: number): void => {
    shared.channelAlerts = [...(shared.channelAlerts ?? []), { seq: about, at }].slice(
      0,
      LIMITS.queuedMessages,
    );
  };
  if (event.type === "message.undelivered") {
    shared.undelivered = {
      ...shared.undelivered,
      [event.of]: { reason: event.reason, isFinal: event.isFinal },
    };
    alert(event.of);
  } else if (event.type === "message.delivered") {
    delete shared.undelivered?.[event.of];
    shared.channelAlerts = shared.channelAlerts?.filter((each) => each.seq !== event.of);
  } else if (message?.note && message.author === "user") {
    alert(seq);
  } else if (
    shared.channelAlerts &&
    (type === "task.dismissed" || type === "task.forked" || (message && isStaffReply(message)))
  ) {
    shared.channelAlerts = undefined;
  }
}
