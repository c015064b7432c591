// Keeps the conversation's transcript, which prompts are made from, in step with the log of messages.

import type { EarlierMessage, Message } from "../../conversation/message.ts";
import { contextOf, filesOf, isStaffReply, textsOf } from "../../conversation/message.ts";
import { identifiersOf } from "../../harness/context/plan.ts";
import {
  compact,
  type Entry,
  emptyTranscript,
  rewind,
  type Transcript,
} from "../../harness/context/transcript.ts";
import type { SharedState } from "../../harness/run-context.ts";
import { describeWrites, standingWrites } from "../../harness/tool/call-log.ts";
import type { Event } from "../../run/events.ts";
import type { Values } from "../../run/values.ts";
import { unlessEmpty } from "../../util/json.ts";
import type { Input } from "./state.ts";

/**
 * Makes a transcript of a chat's earlier messages. They get negative `seq`s, so that they sort
 * before every event.
 */
export function transcriptOf(history: EarlierMessage[], values: Values): Transcript {
  const entries = history.map(
    ({ role, content }, index): Entry => ({
      role: role === "user" ? "user" : "answer",
      seq: index - history.length,
      content: values.keep(content),
    }),
  );
  return { ...emptyTranscript(), entries };
}

/** An input enters the conversation, in place of whatever it is an edit of. */
export function transcribeInput(
  input: Input,
  event: Event,
  shared: SharedState,
  values: Values,
): void {
  const { seq, cutsFrom } = event;
  if (cutsFrom !== undefined) cut(cutsFrom, seq, shared, values);
  const isByStaff = input.author === "staff" || undefined;
  const { joinedAt, input: content, files, context } = input;
  if (!joinedAt)
    shared.conversation.entries.push({ role: "user", seq, content, files, context, isByStaff });
  if (event.type !== "turn.started") return;
  shared.conversation.goal = joinedAt ?? seq;
  shared.dialogue = [];
}

/** Takes withdrawn inputs out of the transcript, unless the agent has begun to work on them. */
export function untranscribe(inputs: Input[], { conversation }: SharedState): void {
  const first = Math.min(...inputs.map(({ joinedAt = Infinity }) => joinedAt));
  const lastStep = conversation.entries.findLast(({ role }) => role === "assistant")?.seq ?? 0;
  conversation.entries = conversation.entries.filter(
    ({ role, seq }) => role !== "user" || seq < first || seq < lastStep,
  );
}

/**
 * Cuts the conversation back for an edit. Writes that were made in the removed part cannot be
 * undone, so the model is told of them in a note.
 */
function cut(from: number, seq: number, shared: SharedState, values: Values): void {
  const { conversation } = shared;
  rewind(conversation, from, values);
  shared.pins = shared.pins.filter((pin) => pin.seq < from);
  conversation.pins = Math.min(conversation.pins, shared.pins.length);
  const knownThrough = conversation.entries.at(-1)?.seq ?? conversation.compacted?.through ?? 0;
  const hidden = standingWrites({ shared, read: values.read }, knownThrough);
  const writes = describeWrites(hidden, values);
  if (writes) conversation.entries.push({ role: "note", seq, content: values.keep(writes) });
}

/**
 * Transcribes a message. If an agent runs the turn, only staff's replies are added to the
 * transcript: the agent records its own replies as steps, and takes what was asked and answered
 * within a call from `dialogue`.
 */
export function transcribeMessage(
  message: Message,
  seq: number,
  isAgentsTurn: boolean,
  shared: SharedState,
): void {
  // An input is transcribed when it is taken up. A word that approves a call is left out, because
  // the call itself shows the approval.
  if (
    message.note ||
    message.isRefusal ||
    (message.role === "user" && !message.path && !message.isToStaff)
  )
    return;
  for (const content of textsOf(message)) {
    const role = message.role === "user" ? "user" : "answer";
    const entry = {
      role,
      seq,
      content,
      files: unlessEmpty(filesOf(message)),
      context: contextOf(message),
      isByStaff: message.author === "staff" || undefined,
    } as const;
    if (message.path) shared.dialogue.push({ path: message.path, entry });
    if (!isAgentsTurn || isStaffReply(message) || message.isToStaff)
      shared.conversation.entries.push({ ...entry });
  }
}

/**
 * A graph may have no agent that compacts its conversation, so the entries are also cut by count.
 */
const GRAPH_ENTRIES = { most: 200, kept: 100, identifierBytes: 4000 };

export function trimGraphTranscript({ conversation, pins }: SharedState, values: Values): void {
  const { entries } = conversation;
  if (entries.length <= GRAPH_ENTRIES.most) return;
  const drop = entries.length - GRAPH_ENTRIES.kept;
  const digestBytes = Math.max(GRAPH_ENTRIES.identifierBytes, conversation.digestBytes);
  const identifiers = identifiersOf(entries.slice(0, drop), GRAPH_ENTRIES.identifierBytes, values);
  compact(conversation, { drop, digestBytes, identifiers }, pins.length, values);
}
