import type { ComponentChildren, VNode } from "preact";
import type { ShownMessage } from "../../src/api/message.ts";
import { numberedFromOne } from "../../src/conversation/citations.ts";
import { isObject, parseJson } from "../../src/util/json.ts";
import { FileView } from "../../web/file-view.tsx";
import { Sources } from "../../web/sources.tsx";
import type { Chat } from "../chat.ts";
import type { Settings } from "../settings.ts";
import type { Unsent } from "../storage/saved.ts";
import type { Widget } from "../widget.ts";
import { CardView, valueInWords } from "./card.tsx";
import { titlesIn } from "./fields.ts";
import { Markdown } from "./markdown.tsx";
import { SavedFileView } from "./saved-file.tsx";
import { Thumbs } from "./thumbs.tsx";
import { speakerOf, timeInWords } from "./words.ts";

interface Props {
  message: ShownMessage;
  chat: Chat;
  widget: Widget;
  beginsGroup: boolean;
  isLast: boolean;
}

export function MessageView({ message, chat, widget, beginsGroup, isLast }: Props): VNode {
  const { author, at, content, files, cards, sources } = message;
  const { settings } = widget;
  const isOwn = author === "user";
  const cited = numberedFromOne(content, sources ?? []);
  return (
    <div class="message" data-author={author}>
      <p class={beginsGroup ? "meta" : "unseen"}>
        <bdi class={isOwn ? "unseen" : "speaker"}>{speakerOf(message, settings)}</bdi>{" "}
        <time dateTime={at}>{timeInWords(at, settings)}</time>
      </p>
      {cards?.map(({ data }, index) => (
        <CardView key={index} data={data} settings={settings} />
      ))}
      {files?.map((file) => (
        <FileView key={file.id} {...file} load={() => chat.file(file.id)} />
      ))}
      {content && !isOwn && <Markdown text={cited.text} />}
      {content && isOwn && (
        <div class="bubble" dir="auto">
          {ownWordsOf(message, chat, settings)}
        </div>
      )}
      {sources && <Sources sources={cited.sources} label={settings.strings.sources} />}
      {isOwn && isLast && <p class="meta">{settings.strings.sent}</p>}
      {!isOwn && <Thumbs message={message} widget={widget} />}
    </div>
  );
}

/** The answer to a form is logged as JSON, which the customer never typed. */
function ownWordsOf(message: ShownMessage, chat: Chat, settings: Settings): ComponentChildren {
  const parsed = message.clientMessageId ? undefined : parseJson(message.content);
  const isAnswer = parsed?.ok && (isObject(parsed.value) || typeof parsed.value === "boolean");
  if (!isAnswer) return message.content;
  const titles = [...chat.feed.asks.values()].flatMap(({ ask }) => titlesIn(ask.schema));
  const labels = { ...settings.labels, ...Object.fromEntries(titles) };
  return valueInWords(parsed.value, { ...settings, labels });
}

interface PendingProps {
  message: Unsent;
  isLast: boolean;
  widget: Widget;
}

export function PendingView({ message, isLast, widget }: PendingProps): VNode {
  const { text, files, isTaken } = message;
  const state = isTaken ? "sent" : stateOfOutbox(widget);
  return (
    <div class="message" data-author="user" data-state={state} aria-live="off">
      {files.map((file) => (
        <SavedFileView key={file.id} file={file} />
      ))}
      {text && (
        <div class="bubble" dir="auto">
          {text}
        </div>
      )}
      {isLast && (
        <p class="meta" role="status">
          {widget.settings.strings[state]}
        </p>
      )}
    </div>
  );
}

function stateOfOutbox({ outbox: { problem } }: Widget): "sending" | "unsent" | "tooFast" {
  if (!problem) return "sending";
  return problem === "tooFast" ? problem : "unsent";
}
