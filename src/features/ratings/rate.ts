import type { Ref } from "../../run/values.ts";
import { type Caller, type Refusal, refuse } from "../../task/access.ts";
import { speakerOnUsersSide } from "../../task/commands/speaker.ts";
import type { Journal } from "../../task/journal/journal.ts";
import { messageAt } from "../../task/views/log.ts";
import { seqOfMessage } from "../../task/views/messages.ts";

export interface Rating {
  rating: "up" | "down";
  comment?: Ref<string>;
}

declare module "../../harness/run-context.ts" {
  interface SharedState {
    /** What the user thinks of each message that they have rated, by its `seq`. */
    ratings: Record<number, Rating>;
  }
}

declare module "../../api/event.ts" {
  interface ShownEventMap {
    "message.rated": { messageId: string; rating: Rating["rating"]; comment?: string };
  }
}

declare module "../../run/events.ts" {
  interface EventMap {
    /** `previous` is the rating that this one replaces. */
    "message.rated": Rating & { messageSeq: number; previous?: Rating["rating"] };
  }
}

export interface Feedback {
  messageId: string;
  rating: Rating["rating"];
  comment?: string;
}

export function rate(journal: Journal, caller: Caller, feedback: Feedback): Refusal | undefined {
  const { state, values } = journal;
  if (speakerOnUsersSide(caller, state).author !== "user") {
    return refuse("forbidden", "Only the task's user may rate its messages.");
  }
  const messageSeq = seqOfMessage(feedback.messageId);
  const message = messageAt(messageSeq, journal)?.message;
  if (!message || message.note) return refuse("not_found", "There is no such message.");
  if (message.author === "user") return refuse("invalid", "A user cannot rate their own message.");

  const comment = feedback.comment?.trim() ? values.keep(feedback.comment) : undefined;
  const previous = state.shared.ratings[messageSeq]?.rating;
  journal.append({ type: "message.rated", messageSeq, rating: feedback.rating, comment, previous });
  return undefined;
}
