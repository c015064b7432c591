// The task's side of a mail that has a token.

import type { Upload } from "../../../conversation/file.ts";
import type { Caller, Refusal } from "../../../task/access.ts";
import { NO_TASK } from "../../../task/access.ts";
import { noteTaken, recognise } from "../../../task/commands/idempotency.ts";
import type { Journal } from "../../../task/journal/journal.ts";
import type { JournalReader } from "../../../task/journal/reader.ts";
import { addWords, idempotencyKeyOf } from "../take.ts";
import { seqOfToken } from "../token.ts";
import type { MailAddress } from "./address.ts";

export interface MailThread {
  taskId: string;
  user: string;
  /** The `seq` of the message that the token was sent with. */
  repliesTo: number;
  /** Its channel and its address. A task of the widget's, which has only been notified by mail, has neither. */
  name?: string;
  address?: MailAddress;
  contact?: string;
}

export function threadOfToken(
  journal: JournalReader,
  _caller: Caller,
  { token }: { token: string },
): MailThread | Refusal {
  const { state, values } = journal;
  const { thread, notify } = state.shared;
  const repliesTo = seqOfToken(token, "reply", journal);
  if (repliesTo === undefined) return NO_TASK;
  const about = {
    taskId: state.id,
    user: state.user,
    repliesTo,
    contact: (thread ?? notify)?.contact,
  };
  const isByMail =
    thread && journal.configAt(thread.configVersion).channels[thread.name]?.type === "email";
  return isByMail
    ? { ...about, name: thread.name, address: values.read(thread.address) as MailAddress }
    : about;
}

/** Keeps a mail that may not speak for the task's user, for staff to read. It puts the task in the Inbox. */
export function takeMailAsNote(
  journal: Journal,
  caller: Caller,
  mail: { id: string; text: string; files?: Upload[] },
): undefined {
  const idempotency = idempotencyKeyOf(mail.id);
  if (recognise(journal, caller, idempotency) !== "new") return;
  addWords(journal, mail, { author: "user", note: true });
  noteTaken(journal, caller, idempotency);
}
