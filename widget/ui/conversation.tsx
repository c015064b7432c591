import type { VNode } from "preact";
import type { ShownMessage } from "../../src/api/message.ts";
import type { Chat } from "../chat.ts";
import type { Widget } from "../widget.ts";
import { OpenAsk } from "./ask.tsx";
import { CardView } from "./card.tsx";
import { Markdown } from "./markdown.tsx";
import { MessageView, PendingView } from "./message.tsx";
import { Standing } from "./standing.tsx";
import { useFollowEnd } from "./use-follow-end.ts";

/** Messages of one speaker that come within this time share a name and a time. */
const SAME_GROUP_MS = 300_000;

export function Conversation({ widget }: { widget: Widget }): VNode {
  const { chat, pending, settings } = widget;
  const { strings } = settings;
  const scroller = useFollowEnd(pending.at(-1)?.id);
  const drafts = [...(chat?.feed.drafts ?? [])];

  /** A button that answers something is about to go, and would leave the focus outside the panel. */
  function keepFocus({ type, target }: Event): void {
    const isAnswer =
      type === "submit" || (target as Element).closest(".pill, .approval [type=button]");
    if (isAnswer) scroller.current?.focus({ preventScroll: true });
  }

  return (
    <div
      class="scroller"
      ref={scroller}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: A keyboard must be able to scroll it.
      tabIndex={0}
      onClickCapture={keepFocus}
      onSubmitCapture={keepFocus}
    >
      <div class="log" role="log" aria-label={strings.title}>
        {widget.saved.get("hasEnded") && <p class="notice">{strings.ended}</p>}
        {strings.greeting && <div class="bubble">{strings.greeting}</div>}
        {chat && entriesOf(chat, widget, pending.length > 0)}
        {/* A screen reader is told of a message once, when it is whole. */}
        <div class="message" aria-hidden="true" inert>
          {drafts.map(([call, text]) => (
            <Markdown key={call} text={text} />
          ))}
        </div>
        {pending.map((message) => (
          <PendingView
            key={message.id}
            message={message}
            isLast={message === pending.at(-1)}
            widget={widget}
          />
        ))}
        {chat?.isWorking && drafts.length === 0 && (
          <div class="bubble typing" role="img" aria-label={strings.working}>
            <i />
            <i />
            <i />
          </div>
        )}
        {/* A message on its way will answer the ask, and outdate the notice. */}
        {chat && pending.length === 0 && <OpenAsk chat={chat} widget={widget} />}
        {chat && pending.length === 0 && <Standing chat={chat} widget={widget} />}
      </div>
    </div>
  );
}

/** The messages, and the cards that no message carries yet, in the order in which they came. */
function entriesOf(chat: Chat, widget: Widget, hasPending: boolean): VNode[] {
  const messages = chat.messages.map(({ seq, message }, index, all) => ({
    seq,
    view: (
      <MessageView
        key={seq}
        {...{ message, chat, widget }}
        beginsGroup={beginsGroup(message, all[index - 1]?.message)}
        isLast={index === all.length - 1 && !hasPending}
      />
    ),
  }));
  const cards = chat.cards.map(({ seq, data }) => ({
    seq,
    view: (
      <div key={`card ${seq}`} class="message" aria-live="off">
        <CardView data={data} settings={widget.settings} />
      </div>
    ),
  }));
  return [...messages, ...cards].sort((one, other) => one.seq - other.seq).map(({ view }) => view);
}

function beginsGroup(message: ShownMessage, before: ShownMessage | undefined): boolean {
  if (before?.author !== message.author || before.name !== message.name) return true;
  return Date.parse(message.at) - Date.parse(before.at) > SAME_GROUP_MS;
}
