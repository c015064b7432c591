import type { ShownMessage } from "../../api/message.ts";
import type { FileRecord } from "../../conversation/file.ts";
import {
  cardsOf,
  contentOf,
  contextOf,
  type EarlierMessage,
  filesOf,
  type Message,
  sourcesOf,
} from "../../conversation/message.ts";
import { mergedOf } from "../../run/feature.ts";
import { unlessEmpty } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { jsonBytes } from "../../util/text.ts";
import { iso } from "../../util/time.ts";
import { type Caller, isStaff, type Refusal, refuse } from "../access.ts";
import { createdIn, type JournalReader } from "../journal/reader.ts";
import { excerpting } from "./excerpts.ts";
import { type DatedMessage, latestFirst } from "./log.ts";

export interface MessagePage {
  limit?: number;
  /** The id of a message. Only older ones are given. */
  before?: string;
  /** Also gives the messages that an edit, a regenerate or a cancel removed. */
  replaced?: boolean;
}

/** A chat's earlier history is numbered up to 0, so that ids rise through the whole list. */
export const idOfMessage = (seq: number): string => `message-${seq}`;

/** The `seq` in a message's id, or NaN if it is no such id. */
export const seqOfMessage = (id: string): number => Number(/^message-(-?\d+)$/.exec(id)?.[1]);

export type ShownFile = Pick<FileRecord, "id" | "name" | "type" | "bytes">;

export const showFile = ({ id, name, type, bytes }: FileRecord): ShownFile => ({
  id,
  name,
  type,
  bytes,
});

/** A file of some message that the caller may see. */
export function fileOf(
  journal: JournalReader,
  caller: Caller,
  fileId: string,
): ShownFile | Refusal {
  const file = latestFirst(journal, { withReplaced: true })
    .flatMap(({ message }) => (maySee(caller, message) ? filesOf(message).toReversed() : []))
    .find(({ id }) => id === fileId);
  return file ? showFile(file) : refuse("not_found", "There is no such file.");
}

export const maySee = (caller: Pick<Caller, "role">, { note }: Message): boolean =>
  !note || isStaff(caller);

/** A message as this caller may see it. It is built field by field, so a new field stays hidden. */
export function showMessage(
  { seq, turn, message }: { seq: number; turn: number; message: DatedMessage },
  caller: Pick<Caller, "role">,
  journal: JournalReader,
): ShownMessage {
  const { values, features } = journal;
  const { role, author, name, by, queued, note, at, clientMessageId } = message;
  const context = contextOf(message);
  const content = contentOf(message, excerpting(values));
  const who = { role, author, name, by: isStaff(caller) ? by : undefined };

  const beside = {
    clientMessageId,
    context: context === undefined ? undefined : values.read(context),
    files: unlessEmpty(filesOf(message).map(showFile)),
    cards: unlessEmpty(
      cardsOf(message).map(({ tool, data }) => ({ tool, data: values.read(data) })),
    ),
    sources: unlessEmpty(sourcesOf(message)),

    ...mergedOf(features, ({ views }) => views?.message?.({ seq, message }, journal, caller)),
  };
  return { id: idOfMessage(seq), at: iso(at), turn, ...who, content, queued, note, ...beside };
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
  { limit = Infinity, before, replaced = false }: MessagePage = {},
): { messages: ShownMessage[]; more: boolean } | Refusal {
  // `before` is compared as a number, so it still works if an edit has removed that message.
  const beforeSeq = before === undefined ? Infinity : seqOfMessage(before);
  if (Number.isNaN(beforeSeq)) return refuse("invalid", "before must be the id of a message.");

  const messages: ShownMessage[] = [];
  let bytes = 0;
  for (const message of newestFirst(journal, caller, beforeSeq, replaced)) {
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
  withReplaced: boolean,
): Generator<ShownMessage> {
  for (const logged of latestFirst(journal, { upTo: before - 1, withReplaced })) {
    if (!maySee(caller, logged.message)) continue;
    const { enteredAt, replaced } = logged;
    const queued = (enteredAt === undefined && !replaced) || undefined;
    yield { ...showMessage(logged, caller, journal), queued, replaced };
  }
  const at = iso(createdIn(journal).at);
  for (const [back, { role, content }] of earlierMessagesOf(journal).toReversed().entries()) {
    const author = role === "user" ? "user" : "agent";
    if (-back < before) yield { id: idOfMessage(-back), at, turn: 0, role, author, content };
  }
}
