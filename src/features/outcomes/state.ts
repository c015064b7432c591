import { isStaffReply } from "../../conversation/message.ts";
import type { Event } from "../../run/events.ts";
import { endsTurn, type Timeline } from "../../task/journal/timeline.ts";
import { waitingSince } from "../../task/views/inbox.ts";
import type { Verdict } from "./events.ts";

/** What a task must remember in order to know its outcome. */
export interface Progress {
  /** The event at which anything was last said, or a turn ended that somebody had asked for. */
  movedSeq: number;
  movedAt: number;
  hadStaff?: true;
  /** The `seq` of the agent's latest message, and what the user thinks of that one. */
  answer?: { seq: number; rating?: "up" | "down" };
  /** How the review of the conversation as it now stands has gone. */
  review?: { verdict?: Verdict; failures?: number; retryAt?: number };
  /** Since when the task has been in the Inbox, and how long it was there before. */
  waitsSince?: number;
  waitedMs?: number;
}

declare module "../../harness/run-context.ts" {
  interface SharedState {
    progress: Progress;
  }
}

/** No other event puts a task in the Inbox or takes it out. */
const MOVES_INBOX = /^(ask|task|input|message|answer)\./;

export function foldProgress(event: Event, task: Timeline): void {
  const { progress } = task.state.shared;
  const { seq, at, message } = event;
  const isSaid = message && !message.note;
  if (isSaid || (endsTurn(event) && event.turn !== task.state.unaskedTurn))
    Object.assign(progress, { movedSeq: seq, movedAt: at, review: undefined });
  // A follow-up that nobody answers does not take back what the user thought of the answer before it.
  const rating = task.state.current?.isFollowUp && progress.answer?.rating;
  if (isSaid) progress.answer = message.author === "agent" ? { seq, rating } : undefined;
  if (isStaffsPart(event)) progress.hadStaff = true;
  if (event.type === "message.rated" && event.messageSeq === progress.answer?.seq)
    progress.answer.rating = event.rating;

  if (event.type === "review.finished" && event.of === progress.movedSeq) {
    const { topic, resolved, reason } = event;
    progress.review = { verdict: { topic, resolved, reason } };
  } else if (event.type === "review.failed" && event.of === progress.movedSeq) {
    progress.review = { failures: (progress.review?.failures ?? 0) + 1, retryAt: event.retryAt };
  }

  if (progress.waitsSince === undefined && !MOVES_INBOX.test(event.type)) return;
  const since = waitingSince(task);
  if (since === undefined && progress.waitsSince !== undefined)
    progress.waitedMs = (progress.waitedMs ?? 0) + at - progress.waitsSince;
  progress.waitsSince = since === undefined ? undefined : (progress.waitsSince ?? at);
}

/** Deciding an approval is no part in the conversation, and neither is what staff write in a playground of their own. */
const isStaffsPart = (event: Event): boolean =>
  event.type === "task.takenOver" ||
  (event.message !== undefined && isStaffReply(event.message)) ||
  (event.type === "ask.answered" && event.author === "staff" && event.decision === "reply");
