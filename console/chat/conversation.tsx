import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { type Feed, isWorking } from "../api/feed.ts";
import type { Summary } from "../api/shapes.ts";
import { AskCard } from "../ask/ask-card.tsx";
import { count } from "../format.ts";
import { Loading } from "../ui/states.tsx";
import { type Entry, entriesOf } from "./entries.ts";

interface Props {
  task: Summary;
  feed: Feed;
  onAnswered(): void;
}

const SHOWN_TOOLS = 8;
const NEAR_END_PX = 60;

/** Keeps to the end as it grows, unless the reader has scrolled up. */
export function Conversation({ task, feed, onAnswered }: Props): VNode {
  const entries = useMemo(() => entriesOf(feed.events), [feed, feed.seq]);
  const scroller = useRef<HTMLDivElement>(null);
  const isAtEnd = useRef(true);
  useLayoutEffect(() => {
    if (isAtEnd.current) scroller.current?.scrollTo(0, scroller.current.scrollHeight);
  });
  function onScroll({ currentTarget }: Event): void {
    const { scrollHeight, scrollTop, clientHeight } = currentTarget as HTMLElement;
    isAtEnd.current = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
  }

  if (!feed.isLoaded) return <Loading />;
  return (
    <div class="conversation" ref={scroller} onScroll={onScroll}>
      <div class="entries" role="log" aria-label="Conversation">
        {entries.map((entry, index) => (
          <Said key={index} entry={entry} />
        ))}
        {[...feed.drafts].map(([call, text]) => (
          <p key={`draft ${call}`} class="entry assistant draft" aria-hidden="true">
            {text}
          </p>
        ))}
        {isWorking(task) && feed.drafts.size === 0 && <p class="entry working">Working…</p>}
        {task.asks.map((ask) => (
          <AskCard key={ask.id} taskId={task.id} ask={ask} onAnswered={onAnswered} />
        ))}
      </div>
    </div>
  );
}

function Said({ entry }: { entry: Entry }): VNode {
  if (entry.kind === "message") {
    const { role, author, name, by, content } = entry.message;
    const remarks = [
      author === "staff" && `${name ?? by ?? "Staff"}, staff`,
      entry.isQueued && "queued",
    ];
    const remark = remarks.filter(Boolean).join(" · ");
    return (
      <p class={`entry ${role}`}>
        {remark && <span class="remark small">{remark}</span>}
        {content}
      </p>
    );
  }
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
