import { isAtRest } from "../../api/status.ts";
import { contentOf, type Message } from "../../conversation/message.ts";
import { LIMITS } from "../../util/limits.ts";
import { jsonBytes } from "../../util/text.ts";
import type { Caller } from "../access.ts";
import { eventsBetween, type JournalReader } from "../journal/reader.ts";
import { latestFirst, messageAt, messagesBetween } from "../views/log.ts";
import { earlierMessagesOf } from "../views/messages.ts";
import { type ChatPart, filePartsOf, ReplyProjection } from "./projection.ts";
import { replyIdOf, replyOpenedBy } from "./reply.ts";

/** A message, under the id that it had when it was sent or streamed. */
export interface PastMessage {
  id: string;
  role: "user" | "assistant";
  parts: ChatPart[];
}

export interface HistoryPage {
  messages: PastMessage[];
  /** Older messages exist. */
  more: boolean;
}

/** The newest messages that fit in one answer. With `before`, only those before the message of that id. */
export function historyOf(
  journal: JournalReader,
  caller: Caller,
  { before }: { before?: string } = {},
): HistoryPage {
  // The page is read from ever further back until it is full, so it costs the same however long the chat is.
  const end = before === undefined ? journal.committedSeq : openingOf(before, journal);
  for (let events = FIRST_READ_EVENTS; ; events *= 4) {
    const after = Math.max(0, end - events);
    const page = pageOf(pastMessages(journal, caller, { after, upTo: end }), before);
    if (page.more || after === 0) return page;
  }
}

const PAGE_MESSAGES = 500;

/** Most chats have fewer events than this, and are read once. */
const FIRST_READ_EVENTS = 5000;

/** The event at which the message with this id entered the conversation, or at which the reply with this id began. */
function openingOf(id: string, journal: JournalReader): number {
  const seq = journal.seqOfSent(id) ?? seqIn(id, journal);
  if (seq === undefined) return journal.committedSeq;
  const said = messageAt(seq, journal);
  return Math.min(said ? (said.enteredAt ?? Infinity) : seq, journal.committedSeq);
}

/** Reads one of our own ids, or searches for a client's. Those after an edit that counted as a new message are in no index. */
function seqIn(id: string, journal: JournalReader): number | undefined {
  const [, kind, digits] = /^(said|reply|earlier)-(\d+)$/.exec(id) ?? [];
  if (kind) return kind === "earlier" ? 0 : Number(digits);
  return latestFirst(journal).find(({ message }) => message.clientId === id)?.seq;
}

function pageOf(messages: Iterable<PastMessage>, before: string | undefined): HistoryPage {
  const page: { message: PastMessage; bytes: number }[] = [];
  let total = 0;
  let more = false;
  for (const message of messages) {
    if (message.id === before) break;
    if (message.parts.length === 0) continue;
    const bytes = jsonBytes(message);
    page.push({ message, bytes });
    for (
      total += bytes;
      (total > LIMITS.pageBytes && page.length > 1) || page.length > PAGE_MESSAGES;
      more = true
    ) {
      total -= page.shift()?.bytes ?? 0;
    }
  }
  return { messages: page.map(({ message }) => message), more };
}

/** Rebuilds a chat as a client that missed nothing would have it: each input, then its reply. */
function* pastMessages(
  journal: JournalReader,
  caller: Caller,
  { after, upTo }: { after: number; upTo: number },
): Generator<PastMessage> {
  const isNewest = upTo === journal.committedSeq;
  const log = messagesBetween(beforeInputsIn(after, upTo, journal), upTo, journal);
  const standing = new Map(log.map(({ seq, message }) => [seq, message]));
  for (const [index, { role, content }] of after === 0
    ? earlierMessagesOf(journal).entries()
    : []) {
    yield plain(`earlier-${index}`, role, content);
  }

  // The reply to a message that an edit has replaced is passed over.
  let reply: { projection: ReplyProjection; message: PastMessage } | undefined;
  for (const event of eventsBetween(after, upTo, journal)) {
    const seq = replyOpenedBy(event);
    if (seq !== undefined) {
      if (reply) yield reply.message;
      reply = undefined;
      const said = standing.get(seq);
      if (!said) continue;
      yield fromUser(said.clientId ?? `said-${event.seq}`, said, journal);
      const id = replyIdOf(said.clientId ? seq : event.seq);
      const message: PastMessage = { id, role: "assistant", parts: [] };
      reply = { projection: new ReplyProjection(journal, caller), message };
    }
    reply?.message.parts.push(...reply.projection.partsOf(event));
  }
  if (isNewest && journal.tree && isAtRest(journal.status)) {
    reply?.message.parts.push(...reply.projection.pause());
  }
  if (reply) yield reply.message;

  const queued = log.filter(({ enteredAt }) => isNewest && enteredAt === undefined);
  for (const [index, { message }] of queued.entries()) {
    yield fromUser(message.clientId ?? `queued-${index}`, message, journal);
  }
}

/** An input that entered the conversation among these events, or is still queued, may have been said long before them. */
function beforeInputsIn(after: number, upTo: number, journal: JournalReader): number {
  if (after === 0) return 0;
  const taken = eventsBetween(after, upTo, journal).map(
    ({ takesMessage = Infinity }) => takesMessage,
  );
  const queued = journal.state.queue.map(({ messageSeq }) => messageSeq);
  return [...taken, ...queued].reduce((first, seq) => Math.min(first, seq - 1), after);
}

function fromUser(id: string, message: Message, journal: JournalReader): PastMessage {
  const { parts } = plain(id, "user", contentOf(message, journal.values));
  return { id, role: "user", parts: [...parts, ...filePartsOf(message, journal)] };
}

const plain = (id: string, role: PastMessage["role"], text: string): PastMessage => ({
  id,
  role,
  parts: [{ type: "text", id, text }],
});
