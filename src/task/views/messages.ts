import { z } from "zod";
import {
  AUTHORS,
  contentOf,
  type EarlierMessage,
  type Message,
} from "../../conversation/message.ts";
import type { Values } from "../../run/values.ts";
import { LIMITS } from "../../util/limits.ts";
import { jsonBytes } from "../../util/text.ts";
import { iso } from "../../util/time.ts";
import { type Caller, isStaff, type Refusal, refuse } from "../access.ts";
import { createdIn, type JournalReader } from "../journal/reader.ts";
import { excerpting } from "./excerpts.ts";
import { type DatedMessage, logOf } from "./log.ts";

export const messageSchema = z.object({
  role: z.enum(["user", "assistant"]),
  content: z.string(),
  id: z.string(),
  at: z.iso.datetime(),
  turn: z.int().describe("For a queued message, the turn that was open when it came."),
  author: z.enum(AUTHORS),
  name: z.string().optional().describe("A member of staff's name."),
  by: z.string().optional().describe("A member of staff's id. Only staff get it."),
  queued: z.literal(true).optional().describe("Its turn has not begun."),
  note: z.literal(true).optional().describe("It is for staff, who alone get it."),
});
export type ShownMessage = z.infer<typeof messageSchema>;

export interface MessagePage {
  limit?: number;
  /** The id of a message. Only older ones are given. */
  before?: string;
}

/** A chat's earlier history is numbered up to 0, so that ids rise through the whole list. */
const idOf = (seq: number): string => `message-${seq}`;

export const maySee = (caller: Pick<Caller, "role">, { note }: Message): boolean =>
  !note || isStaff(caller);

/** A message as this caller may see it. It is built field by field, so a new field stays hidden. */
export function showMessage(
  { seq, turn, message }: { seq: number; turn: number; message: DatedMessage },
  caller: Pick<Caller, "role">,
  values: Pick<Values, "read">,
): ShownMessage {
  const { role, author, name, by, queued, note, at } = message;
  const content = contentOf(message, excerpting(values));
  const who = { role, author, name, by: isStaff(caller) ? by : undefined };
  return { id: idOf(seq), at: iso(at), turn, ...who, content, queued, note };
}

/** The history that a chat began with, if it had any. */
export function earlierMessagesOf(journal: JournalReader): EarlierMessage[] {
  const { history } = createdIn(journal);
  return history ? journal.values.read(history) : [];
}

/** Returns the newest messages that match the page and fit in one response, oldest first. */
export function messagesOf(
  journal: JournalReader,
  caller: Caller,
  { limit = Infinity, before }: MessagePage = {},
): { messages: ShownMessage[]; more: boolean } | Refusal {
  // `before` is compared as a number, so it still works if an edit has removed that message.
  const beforeSeq = before === undefined ? Infinity : Number(/^message-(-?\d+)$/.exec(before)?.[1]);
  if (Number.isNaN(beforeSeq)) return refuse("invalid", "before must be the id of a message.");

  const messages: ShownMessage[] = [];
  let bytes = 0;
  for (const message of newestFirst(journal, caller, beforeSeq)) {
    bytes += jsonBytes(message);
    const isFull = messages.length >= limit || (bytes > LIMITS.pageBytes && messages.length > 0);
    if (isFull) return { messages: messages.reverse(), more: true };
    messages.push(message);
  }
  return { messages: messages.reverse(), more: false };
}

function* newestFirst(
  journal: JournalReader,
  caller: Caller,
  before: number,
): Generator<ShownMessage> {
  for (const logged of logOf(journal).toReversed()) {
    if (logged.seq >= before || !maySee(caller, logged.message)) continue;
    const queued = logged.enteredAt === undefined || undefined;
    yield { ...showMessage(logged, caller, journal.values), queued };
  }
  const at = iso(createdIn(journal).at);
  for (const [back, { role, content }] of earlierMessagesOf(journal).toReversed().entries()) {
    const author = role === "user" ? "user" : "agent";
    if (-back < before) yield { id: idOf(-back), at, turn: 0, role, author, content };
  }
}
