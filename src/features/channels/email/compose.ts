// Makes a mail of a message. It is loaded when the first is sent.

import MarkdownIt, { type Token } from "markdown-it";
import { required } from "../../../util/assert.ts";
import type { ChannelPart } from "../type.ts";
import type { MailAddress } from "./address.ts";
import type { MailSettings } from "./index.ts";

/** Cloudflare takes 5 MiB in all, and base64 makes everything a third larger. */
const ROOM_BYTES = 3.5 * 2 ** 20;

const escaped = (text: string): string =>
  text.replace(/[&<>"']/g, (found) => `&#${found.charCodeAt(0)};`);

/** A link shows where it leads, so that no words can disguise it. */
function linkTo(href: string, words: string): string {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return escaped(words);
  const shown = href.replace(/^mailto:/i, "");
  const link = `<a href="${escaped(href)}">${escaped(shown)}</a>`;
  return !words || words === shown ? link : `${escaped(words)} (${link})`;
}

/** HTML in a message is shown as text, and an image is only linked to, so that nothing is loaded. */
const markdown = new MarkdownIt({ breaks: true, linkify: true }).disable([
  "reference",
  "strikethrough",
]);
markdown.linkify.set({ fuzzyLink: false });
markdown.core.ruler.push("plain links", ({ tokens }) => {
  for (const block of tokens) {
    let link: Token | undefined;
    for (const token of block.children ?? []) {
      if (token.type === "link_open") link = token;
      else if (token.type === "link_close") link = undefined;
      else if (link) link.content += token.content;
      token.hidden ||= link !== undefined && token !== link;
    }
    block.children &&= block.children.filter(
      ({ hidden, type }) => !hidden && type !== "link_close",
    );
  }
});
markdown.renderer.rules.link_open = markdown.renderer.rules.image = (tokens, at) => {
  const token = required(tokens[at], "the token to render");
  return linkTo(String(token.attrGet("href") ?? token.attrGet("src")), token.content);
};

const oneLine = (text: string): string => text.replace(/[\p{Cc}\u2028\u2029]+/gu, " ").trim();

export function compose(
  { text: words, files, author, token }: Extract<ChannelPart, { type: "message" }>,
  { to, subject, references }: MailAddress,
  { from, name }: MailSettings,
): { mail: EmailMessageBuilder; leftOut: number } {
  const text = words || files.map((file) => file.name).join("\n");
  const html = markdown.render(text);
  let room = ROOM_BYTES - Buffer.byteLength(text + html);
  const attachments: EmailAttachment[] = [];
  for (const { name: filename, type, data } of files) {
    if (data.length > room) continue;
    room -= data.length;
    attachments.push({
      disposition: "attachment",
      filename: oneLine(filename).replace(/["\\]/g, "_"),
      type,
      content: data,
    });
  }
  const headers = {
    ...(references.length > 0 && {
      "In-Reply-To": references.at(-1),
      References: references.join(" "),
    }),
    // These keep a well-behaved responder from answering in turn.
    ...(author === "agent" && { "Auto-Submitted": "auto-replied" }),
    "X-Auto-Response-Suppress": "OOF, AutoReply",
  };
  const mail = {
    from: name ? { name, email: from } : from,
    to,
    ...(token && { replyTo: from.replace("@", `+${token}@`) }),
    // A mail program would decode "=?…?=" in a subject, which could then hold anything.
    subject: oneLine(subject).replaceAll("=?", "= ?"),
    text,
    html,
    headers: headers as Record<string, string>,
    attachments,
  };
  return { mail, leftOut: files.length - attachments.length };
}
