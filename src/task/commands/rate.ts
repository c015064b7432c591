import { type Caller, type Refusal, refuse } from "../access.ts";
import type { Journal } from "../journal/journal.ts";
import type { Rating } from "../journal/state.ts";
import { logOf } from "../views/log.ts";
import { seqOfMessage } from "../views/messages.ts";
import { speakerOnUsersSide } from "./speaker.ts";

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
  const message = logOf(journal).findLast(({ seq }) => seq === messageSeq)?.message;
  if (!message || message.note) return refuse("not_found", "There is no such message.");
  if (message.author === "user") return refuse("invalid", "A user cannot rate their own message.");

  const comment = feedback.comment?.trim() ? values.keep(feedback.comment) : undefined;
  const previous = state.ratings[messageSeq]?.rating;
  journal.append({ type: "message.rated", messageSeq, rating: feedback.rating, comment, previous });
  return undefined;
}
