import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ShownAsk } from "../../src/api/ask.ts";
import { blobOf } from "../../web/attach.ts";
import { FileView } from "../../web/file-view.tsx";
import { useReadingTime } from "../../web/use-reading-time.ts";
import { translated } from "../strings.ts";
import type { Widget } from "../widget.ts";
import { CardView } from "./card.tsx";
import { Markdown } from "./markdown.tsx";
import { MessageView } from "./message.tsx";

const NEAR_END_PX = 80;

export function Conversation({ widget }: { widget: Widget }): VNode {
  const { chat, pending, outbox } = widget;
  const { strings } = widget.settings;
  const drafts = [...(chat?.feed.drafts ?? [])];
  const notice = pending.length === 0 && chat?.notice;

  // The view keeps to the end as that grows, unless the reader has scrolled up.
  const scroller = useRef<HTMLDivElement>(null);
  const isAtEnd = useRef(true);
  useLayoutEffect(() => {
    const element = scroller.current as HTMLElement;
    const observer = new ResizeObserver(
      () => isAtEnd.current && element.scrollTo(0, element.scrollHeight),
    );
    for (const each of [element, ...element.children]) observer.observe(each);
    return () => observer.disconnect();
  }, []);
  if (pending.length > 0) isAtEnd.current = true;
  function onScroll({ currentTarget }: Event): void {
    const { scrollHeight, scrollTop, clientHeight } = currentTarget as HTMLElement;
    isAtEnd.current = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
  }

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: A keyboard must be able to scroll it.
    <div class="scroller" ref={scroller} onScroll={onScroll} tabIndex={0}>
      <div class="log" role="log" aria-label={strings.title}>
        {strings.greeting && <div class="bubble">{strings.greeting}</div>}
        {chat?.messages.map(({ seq, message }) => (
          <MessageView key={seq} message={message} chat={chat} widget={widget} />
        ))}
        {/* A screen reader is told of a message once, when it is whole. */}
        {pending.map(({ once, text, files }) => (
          <div key={once} class="message pending" data-author="user" aria-live="off">
            {files.map((file) => (
              <FileView key={file.name} {...file} load={async () => blobOf(file)} />
            ))}
            {text && <div class="bubble">{text}</div>}
          </div>
        ))}
        {outbox.failures > 0 && <p class="notice">{strings.unsent}</p>}
        <div class="message" aria-hidden="true" inert>
          {chat?.cards.map(({ data }, index) => (
            <CardView key={index} data={data} />
          ))}
          {drafts.map(([call, text]) => (
            <Markdown key={call} text={text} />
          ))}
        </div>
        {chat?.isWorking && drafts.length === 0 && (
          <div class="bubble typing" role="img" aria-label={strings.working}>
            <i />
            <i />
            <i />
          </div>
        )}
        {chat?.task?.asks
          .filter(({ kind }) => kind === "approval")
          .slice(0, 1)
          .map((ask) => (
            <Approval key={ask.id} ask={ask} widget={widget} />
          ))}
        {notice && <p class="notice">{translated(notice, strings)}</p>}
      </div>
    </div>
  );
}

function Approval({ ask, widget }: { ask: ShownAsk; widget: Widget }): VNode {
  const { strings } = widget.settings;
  const [isSent, setIsSent] = useState(false);
  const isReady = useReadingTime();
  const question = ask.message.slice(ask.earlier?.length).trim();
  // The default message quotes the arguments as JSON, which a card shows better.
  const isOwnWords = !question.startsWith(`Approve ${ask.tool} with {`);

  async function decide(decision: string): Promise<void> {
    setIsSent(true);
    setIsSent(await widget.post(`asks/${ask.id}`, { decision }));
  }
  return (
    <div class="approval">
      {ask.repeats && (
        <p>
          <b>{strings.repeats}</b>
        </p>
      )}
      <p>{isOwnWords ? question : strings.allow}</p>
      {!isOwnWords && <CardView title={ask.tool} data={ask.args ?? {}} />}
      <fieldset disabled={isSent || !isReady}>
        <button type="button" class="primary" onClick={() => decide("approve")}>
          {strings.confirm}
        </button>
        <button type="button" onClick={() => decide("reject")}>
          {strings.decline}
        </button>
      </fieldset>
    </div>
  );
}
