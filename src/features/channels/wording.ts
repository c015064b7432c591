// Puts what the widget would show into Markdown, which is all that a thread can carry.

import type { Message } from "../../conversation/message.ts";
import { cardsOf, contentOf, sourcesOf } from "../../conversation/message.ts";
import type { Event } from "../../run/events.ts";
import type { JournalReader } from "../../task/journal/reader.ts";
import { askOf } from "../../task/journal/reader.ts";
import { choicesInWords } from "../../task/views/notices.ts";
import type { Json } from "../../util/json.ts";
import { isObject } from "../../util/json.ts";
import { paragraphs, textOf } from "../../util/text.ts";

export function messageInWords(message: Message, journal: JournalReader): string {
  const { values } = journal;
  const question = message.path ? askOf(message.streamId ?? "", journal) : undefined;
  const sources = sourcesOf(message).map(
    ({ source, title, url }) => `[${source}] ${title}${linkOf(url, journal)}`,
  );
  return paragraphs(
    contentOf(message, values),
    question && choicesInWords(question, values),
    ...cardsOf(message).map(({ data }) => cardInWords(values.read(data))),
    sources.join("\n"),
  );
}

/** A path means nothing outside a page, so it is taken to be under `publicUrl`, or else is left out. */
function linkOf(url: string | undefined, { config }: JournalReader): string {
  const absolute = url && URL.parse(url, config.publicUrl);
  return absolute ? `: ${absolute.href}` : "";
}

function cardInWords(data: Json): string {
  if (Array.isArray(data)) return paragraphs(...data.map(cardInWords));
  if (!isObject(data)) return textOf(data);
  const { title, url, ...fields } = data;
  const lines = Object.entries(fields).map(([name, value]) => `- ${name}: ${textOf(value ?? "–")}`);
  return [title, url, ...lines].flatMap((line) => (line ? textOf(line) : [])).join("\n");
}

/** What those who work at a help desk are told when Troika needs them. */
export function noteInWords(event: Event, journal: JournalReader): string {
  const { state, config, tree } = journal;
  const base = config.publicUrl?.replace(/\/$/, "") ?? state.origin;
  const link = base && `${base}/console#/inbox/${state.id}`;
  if (event.type !== "ask.opened")
    return paragraphs("The agent could not go on, so this conversation needs a person.", link);
  const { id, handOff, message } = event.ask;
  const lead = handOff ? "The agent asks for a person:" : "The agent waits for staff:";
  return paragraphs(
    `${lead} ${message}`,
    tree?.asking.has(id) && `Answer this in Troika's console. ${link}`.trim(),
  );
}

/** Cuts a text into pieces of at most this length, between paragraphs where it can, and else between lines or words. */
export function split(text: string, maxLength = Infinity): string[] {
  const pieces: string[] = [];
  let from = 0;
  while (text.length - from > maxLength) {
    const room = text.slice(from, from + maxLength).replace(/[\uD800-\uDBFF]$/, "");
    const gap = ["\n\n", "\n", " "]
      .map((each) => room.lastIndexOf(each))
      .find((at) => at > maxLength / 2);
    pieces.push(room.slice(0, gap));
    from += gap ?? room.length;
  }
  const filled = [...pieces, text.slice(from)].map((piece) => piece.trim()).filter(Boolean);
  return filled.length > 0 ? filled : [""];
}
