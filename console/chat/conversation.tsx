import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { textOfNotice } from "../../src/api/notices.ts";
import type { Summary } from "../api/shapes.ts";
import { isWorking } from "../api/status.ts";
import { AskDock, type DockProps } from "../ask/ask-dock.tsx";
import { count, userName } from "../format.ts";
import { Loading } from "../ui/states.tsx";
import { type Entry, entriesOf } from "./entries.ts";
import { MessageView } from "./message.tsx";

const SHOWN_TOOLS = 8;
const NEAR_END_PX = 60;

/** Keeps to the end as it grows, unless the reader has scrolled up. */
export function Conversation(props: DockProps): VNode {
  const { task } = props;
  const { feed } = props.live;
  const entries = useMemo(() => entriesOf(feed.events), [feed, feed.seq]);
  // A refusal is in the conversation already, as its guard's reply. At the desk, a wait needs no telling.
  const notice = textOfNotice(task.notice);
  const isNews = task.status === "waiting" ? !props.takesOver : task.reason?.code !== "refused";
  const scroller = useRef<HTMLDivElement>(null);
  const isAtEnd = useRef(true);
  function keepToEnd(): void {
    if (isAtEnd.current) scroller.current?.scrollTo(0, scroller.current.scrollHeight);
  }
  useLayoutEffect(keepToEnd);
  // An ask or a long draft below takes room from the conversation.
  useLayoutEffect(() => {
    const observer = new ResizeObserver(keepToEnd);
    if (scroller.current) observer.observe(scroller.current);
    return () => observer.disconnect();
  }, [feed.isLoaded]);
  function onScroll({ currentTarget }: Event): void {
    const { scrollHeight, scrollTop, clientHeight } = currentTarget as HTMLElement;
    isAtEnd.current = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
  }

  if (!feed.isLoaded) return <Loading />;
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: A keyboard must be able to scroll it. */}
      <div class="conversation" ref={scroller} onScroll={onScroll} tabIndex={0}>
        <div class="entries" role="log" aria-label="Conversation">
          {entries.map((entry, index) => (
            <Said key={index} entry={entry} task={task} />
          ))}
          {[...feed.drafts].map(([call, text]) => (
            <p key={`draft ${call}`} class="entry assistant draft" aria-hidden="true">
              {text}
            </p>
          ))}
          {isWorking(task) && feed.drafts.size === 0 && <p class="entry working">Working…</p>}
          {notice && isNews && (
            <p class="entry note">
              <bdi>{userName(task.user)}</bdi> is told: {notice}
            </p>
          )}
        </div>
      </div>
      <AskDock {...props} />
    </>
  );
}

function Said({ entry, task }: { entry: Entry; task: Summary }): VNode {
  if (entry.kind === "message") return <MessageView {...entry} task={task} />;
  if (entry.kind !== "tools") return <p class={`entry ${entry.kind}`}>{entry.text}</p>;
  const hidden = entry.uses.length - SHOWN_TOOLS;
  return (
    <p class="entry tools">
      {hidden > 0 && <span class="quiet small">{count(hidden)} earlier calls</span>}
      {entry.uses.slice(-SHOWN_TOOLS).map(({ tool, status }, index) => (
        <span key={index} class="status" data-status={status} title={status}>
          {tool}
        </span>
      ))}
    </p>
  );
}
