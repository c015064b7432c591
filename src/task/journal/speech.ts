import {
  type Card,
  type Message,
  partsFrom,
  type Speaker,
  textsOf,
} from "../../conversation/message.ts";
import { type Reply, spokenText } from "../../harness/model/prompt.ts";
import type { CallRecord } from "../../harness/tool/call-log.ts";
import type { Event } from "../../run/events.ts";
import { isChildOfRoot } from "../../run/tree.ts";
import { NOTHING, type Ref, type Values } from "../../run/values.ts";
import { canonical } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { textOf } from "../../util/text.ts";

declare module "../../run/events.ts" {
  interface Annotations {
    /** At the end of a call that succeeded, all that its user may see of the result. */
    card?: Card;
  }
}

/**
 * What `messageToUser` must know of the open turn to tell whether the user has already seen its
 * output, and who wrote it.
 */
export interface Speech {
  /** The last reply whose text was streamed to the user. */
  shown?: Ref<Reply>;
  /** The last reply that staff gave to a question, which may become the turn's output. */
  staffReply?: { value: Ref; speaker: Speaker };
  /** The cards that will go with the turn's next message. */
  cards: Card[];
  /** How many of the first of them are those of writes. The rest are of reads that have ended since. */
  writeCards?: number;
  /** The text of the last message to the user, in any turn. */
  last?: Ref;
}

export function foldSpeech(speech: Speech, event: Event, calls: CallRecord[]): void {
  const { message } = event;
  if (message?.role === "assistant" && !message.note && !message.isRefusal)
    [speech.last] = textsOf(message);
  foldCards(speech, event, isEndOfWrite(event, calls));
  if (event.type === "turn.started") {
    speech.shown = undefined;
    speech.staffReply = undefined;
  } else if (event.type === "model.finished" && event.shown) {
    speech.shown = event.reply;
  } else if (event.type === "speech.passed" && event.shown) {
    speech.shown = event.shown;
  } else if (event.type === "ask.answered" && event.author === "staff" && event.value) {
    const { author, by, name, value } = event;
    if (event.decision === "reply") speech.staffReply = { value, speaker: { author, by, name } };
  }
}

/** What was read before a write may no longer hold, and does not belong with the answer to another message. */
function foldCards(speech: Speech, event: Event, isWrite: boolean): void {
  const { type, card, message } = event;
  if (isWrite || type === "input.taken")
    speech.cards = speech.cards.slice(0, speech.writeCards ?? 0);
  if (card) speech.cards = [...speech.cards, card].slice(-LIMITS.messageCards);
  if (type === "turn.started" || message?.streamId) speech.cards = [];
  if (isWrite || speech.cards.length === 0) speech.writeCards = speech.cards.length;
}

/** Whether the event ends a call that has changed something outside the task. */
export function isEndOfWrite(event: Event, calls: CallRecord[]): boolean {
  if (event.type !== "run.ended" || event.kind !== "tool" || event.status !== "done") return false;
  const call = calls.findLast(({ seq }) => seq <= event.seq);
  return call?.seq === event.seq && Boolean(call.isWrite);
}

/**
 * Returns the message that an event amounts to for the user, if any: a reply that was streamed or has passed its checks, a
 * question, or an output that they have not seen. This is the only place where that is decided.
 */
export function messageToUser(event: Event, speech: Speech, values: Values): Message | undefined {
  const say = (value: Ref, more: Partial<Message>): Message => ({
    role: "assistant",
    author: "agent",
    parts: partsFrom(value, [], speech.cards),
    ...more,
  });
  if (event.type === "model.finished" && event.shown && event.reply) {
    return say(values.keep(spokenText(values.read(event.reply))), { streamId: `${event.call}` });
  }
  if (event.type === "speech.passed" && event.shown) {
    return say(values.keep(spokenText(values.read(event.shown))), { streamId: `${event.seq + 1}` });
  }
  if (event.type === "ask.opened" && event.ask.kind === "question" && event.ask.for === "user") {
    return say(values.keep(event.ask.message), { streamId: event.ask.id, path: event.path });
  }

  const isAnswer =
    event.type === "run.ended" && event.status === "done" && isChildOfRoot(event.path);
  if (!isAnswer || event.output === NOTHING) return undefined;
  const { shown, staffReply } = speech;
  if (shown && values.read(shown).text === textOf(values.read(event.output))) return undefined;
  const isByStaff = staffReply && canonical(staffReply.value) === canonical(event.output);
  return say(event.output, { streamId: `${event.seq + 1}`, ...(isByStaff && staffReply.speaker) });
}
