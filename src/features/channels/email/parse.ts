// Reads a mail as its writer meant it. It is loaded when the first one arrives.

import PostalMime, { type Attachment, type Email } from "postal-mime";
import { LIMITS } from "../../../util/limits.ts";
import { digest, paragraphs } from "../../../util/text.ts";
import type { ChannelFile, ReceivedFile } from "../type.ts";
import { textOfHtml } from "./html.ts";
import { type OwnWords, ownWords } from "./quotes.ts";

export interface Mail extends OwnWords {
  from: string;
  /** The addresses in its headers, which have the token if the mail was forwarded to the Worker. */
  recipients: string[];
  subject: string;
  /** It is the same for a mail that is delivered again, and differs even if a program reuses a Message-ID. */
  id: string;
  /** The ids of the thread's mails, ending with its own. */
  references: string[];
  /** All of its text, with its quotes and its signature. */
  whole: string;
  files: ReceivedFile[];
  isAutomatic: boolean;
}

/** `ours` are the addresses and names that the channels send from. */
export async function readMail(raw: ReadableStream<Uint8Array>, ours: string[]): Promise<Mail> {
  const mail = await PostalMime.parse(raw, { rfc822Attachments: false });
  const { messageId = "", subject = "", date = "", attachments } = mail;
  const from = mail.from?.address?.toLowerCase() ?? "";
  const isHtml = !mail.text?.trim() && Boolean(mail.html);
  const whole = (isHtml ? textOfHtml(mail.html ?? "") : (mail.text ?? ""))
    .replace(/\r\n?/g, "\n")
    .replaceAll("\u00A0", " ")
    .trim();
  if (whole.length > LIMITS.requestBytes) throw new RangeError("its text is over 1 MiB");
  const files = attachments.filter((each) => !isDecoration(each)).map(fileOf);
  return {
    from,
    recipients: [...(mail.to ?? []), ...(mail.cc ?? [])].flatMap(({ address }) => address ?? []),
    subject,
    id: digest(
      JSON.stringify([
        from,
        messageId || date,
        subject,
        whole,
        files.map(({ data }) => data.length),
      ]),
    ),
    references: [...(mail.references ?? mail.inReplyTo ?? "").split(/\s+/), messageId],
    ...ownWords(whole, {
      subject,
      names: [mail.from?.name ?? "", ...from.split("@", 1)],
      hasFiles: files.length > 0,
      repliesTo: mail.inReplyTo || REPLY.test(subject) ? ours : [],
    }),
    // A small picture may be a screenshot after all, so staff can see that there was one.
    whole: paragraphs(
      whole,
      ...attachments.filter(isDecoration).map((each) => `[${fileOf(each).name} was left out.]`),
    ),
    files,
    isAutomatic: isAutomatic(mail, from),
  };
}

const REPLY = /^\s*(re|aw|sv|回复|回覆|答复)\s*[:：]/i;

/** Each header says that no person wrote the mail, if its value matches. `List-Id` is not here, since a Google Group adds it to customers' mail. */
const AUTOMATIC: Record<string, RegExp> = {
  "auto-submitted": /^(?!no\b)./i,
  "x-failed-recipients": /^/,
  "x-autoreply": /^(?!no\b)/i,
  "x-autorespond": /^/,
  precedence: /^(auto_reply|bulk|junk)\b/i,
  "content-type": /^multipart\/report/i,
};

const isAutomatic = ({ headers }: Email, from: string): boolean =>
  /^(mailer-daemon|postmaster)@/.test(from) ||
  headers.some(
    ({ key, value }) => Object.hasOwn(AUTOMATIC, key) && AUTOMATIC[key]?.test(value.trim()),
  );

/** An image in the text that is smaller than this is taken for a logo. A pasted screenshot is larger. */
const LOGO_BYTES = 15_000;

function isDecoration(attachment: Attachment): boolean {
  const { mimeType, related, contentId, disposition } = attachment;
  const isInText =
    mimeType.startsWith("image/") &&
    (related || (Boolean(contentId) && disposition !== "attachment"));
  return isInText
    ? fileOf(attachment).data.length < LOGO_BYTES
    : /signature$|vcard$/.test(mimeType);
}

const fileOf = ({ filename, mimeType: type, content }: Attachment): ChannelFile => ({
  name: filename ?? type.replace(/^.*\//, "file."),
  type,
  data: typeof content === "string" ? Buffer.from(content) : new Uint8Array(content),
});
