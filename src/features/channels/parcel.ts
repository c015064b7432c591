import { filesOf } from "../../conversation/message.ts";
import type { Event } from "../../run/events.ts";
import type { Journal } from "../../task/journal/journal.ts";
import { fileName } from "../../task/journal/names.ts";
import type { JournalReader } from "../../task/journal/reader.ts";
import { confirmNotice, endNotice } from "../../task/views/notices.ts";
import { required } from "../../util/assert.ts";
import { tokenFor } from "./token.ts";
import type { ChannelPart } from "./type.ts";
import { messageInWords, noteInWords } from "./wording.ts";

/** One part to send. It is about the event at `seq`, and `piece` says which piece of a long text it is. */
export interface Parcel {
  kind: "message" | "approval" | "notice" | "note" | "status" | "confirmation";
  seq: number;
  piece?: number;
  /** A notice depends on the hour, so its words are kept. */
  text?: string;
}

export const noticeAt = (seq: number, text: string | false | undefined): Parcel[] =>
  text ? [{ kind: "notice", seq, text }] : [];

/** What a user is told of a turn that has just ended. Nobody asked for a follow-up, so only a user who has answered it is told that it failed. */
export const noticeOfEnd = (end: Event<"run.ended">, journal: JournalReader): string | undefined =>
  end.turn === journal.state.unaskedTurn ? undefined : endNotice(end, journal)?.text;

/** The whole text of a parcel, before it is cut into pieces. */
export function wordsOf({ kind, seq, text = "" }: Parcel, journal: JournalReader): string {
  const event = required(journal.event(seq), "the event of a parcel");
  if (kind === "message" && event.message) return messageInWords(event.message, journal);
  if (kind === "approval" && event.type === "ask.opened") return confirmNotice(event.ask, journal);
  return kind === "note" ? noteInWords(event, journal) : text;
}

export function messagePartOf(
  { seq }: Parcel,
  text: string,
  journal: JournalReader,
): Extract<ChannelPart, { type: "message" }> {
  const { message } = required(journal.event(seq), "the event of a parcel");
  const files = (message ? filesOf(message) : []).map(({ id, name, type }) => ({
    name,
    type,
    data: Buffer.from(required(journal.text(fileName(id)), "a stored file"), "base64"),
  }));
  const author = message?.author === "staff" ? "staff" : "agent";
  return { type: "message", text, files, author, token: tokenFor(seq, "reply", journal) };
}

/** The parcels that have yet to be taken, with how often each has been tried. */
export function unsentOf({ store, committedStatus }: Journal): (Parcel & { attempts: number })[] {
  const query = "SELECT payload, attempts FROM outbox WHERE sink = 'channel'";
  const rows = committedStatus
    ? store.storage.exec<{ payload: string; attempts: number }>(query)
    : [];
  return rows.map(({ payload, attempts }) => ({ ...JSON.parse(payload), attempts }));
}
