import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ShownMessage } from "../../src/api/message.ts";
import { numberedFromOne } from "../../src/conversation/citations.ts";
import { FileView } from "../../web/file-view.tsx";
import { Sources } from "../../web/sources.tsx";
import type { Chat } from "../chat.ts";
import type { Widget } from "../widget.ts";
import { CardView } from "./card.tsx";
import { IconButton } from "./icons.tsx";
import { Markdown } from "./markdown.tsx";

interface Props {
  message: ShownMessage;
  chat: Chat;
  widget: Widget;
}

export function MessageView({ message, chat, widget }: Props): VNode {
  const { author, name, content, files, cards, sources } = message;
  const { strings } = widget.settings;
  const speaker = { user: strings.you, agent: strings.assistant, staff: name ?? strings.staff }[
    author
  ];
  const cited = numberedFromOne(content, sources ?? []);
  return (
    <div class="message" data-author={author}>
      <bdi class={author === "staff" ? "speaker" : "unseen"}>{speaker}</bdi>
      {cards?.map(({ data }, index) => (
        <CardView key={index} data={data} />
      ))}
      {files?.map((file) => (
        <FileView key={file.id} {...file} load={() => chat.file(file.id)} />
      ))}
      {content && author !== "user" && <Markdown text={cited.text} />}
      {content && author === "user" && (
        <div class="bubble" dir="auto">
          {content}
        </div>
      )}
      {sources && <Sources sources={cited.sources} label={strings.sources} />}
      {author !== "user" && <Thumbs message={message} widget={widget} />}
    </div>
  );
}

const LONGEST_COMMENT = 2000;

function Thumbs({ message, widget }: Omit<Props, "chat">): VNode {
  const { strings } = widget.settings;
  const [stage, setStage] = useState<"asking" | "thanked">();

  async function rate(rating: "up" | "down", comment?: string): Promise<void> {
    if (!(await widget.post("feedback", { messageId: message.id, rating, comment }))) return;
    if (rating === "up") setStage(undefined);
    else setStage(comment === undefined ? "asking" : "thanked");
  }
  function onSubmit(event: SubmitEvent): void {
    event.preventDefault();
    rate("down", String(new FormData(event.currentTarget as HTMLFormElement).get("comment")));
  }

  return (
    <div class="thumbs" data-rating={message.rating} aria-live="off">
      {(["up", "down"] as const).map((rating) => (
        <IconButton
          key={rating}
          icon="thumb"
          class={rating}
          label={rating === "up" ? strings.helpful : strings.unhelpful}
          isPressed={message.rating === rating}
          onClick={() => rate(rating)}
        />
      ))}
      {stage === "thanked" && <span role="status">{strings.thanks}</span>}
      {stage === "asking" && (
        <form onSubmit={onSubmit}>
          <input
            name="comment"
            aria-label={strings.comment}
            placeholder={strings.comment}
            maxLength={LONGEST_COMMENT}
          />
          <button type="submit">{strings.send}</button>
        </form>
      )}
    </div>
  );
}
