import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ShownMessage } from "../../src/api/message.ts";
import type { Widget } from "../widget.ts";
import { IconButton } from "./icons.tsx";
import { PersonButton } from "./standing.tsx";

const LONGEST_COMMENT = 2000;

export function Thumbs({ message, widget }: { message: ShownMessage; widget: Widget }): VNode {
  const { strings } = widget.settings;
  const [stage, setStage] = useState<"asking" | "thanked">();
  const post = (rating: "up" | "down", comment?: string): Promise<boolean> =>
    widget.act("feedback", { messageId: message.id, rating, comment });

  async function rate(rating: "up" | "down"): Promise<void> {
    // A rating replaces the last one whole, so the same thumb again would erase the comment.
    if (rating === message.rating || (await post(rating))) {
      setStage(rating === "down" ? "asking" : undefined);
    }
  }
  async function onSubmit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    const comment = new FormData(event.currentTarget as HTMLFormElement).get("comment");
    if (await post("down", String(comment))) setStage("thanked");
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
      {stage && <PersonButton widget={widget} />}
      {stage === "asking" && (
        <form onSubmit={onSubmit}>
          <input
            name="comment"
            aria-label={strings.comment}
            placeholder={strings.comment}
            defaultValue={message.comment}
            maxLength={LONGEST_COMMENT}
          />
          <button type="submit" class="pill">
            {strings.send}
          </button>
        </form>
      )}
    </div>
  );
}
