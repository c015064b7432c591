import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { taskPath } from "../api/client.ts";
import type { ListedAsk } from "../api/shapes.ts";
import { AskCard } from "../ask/ask-card.tsx";
import { clip, shortId } from "../format.ts";
import { usePages } from "../hooks/use-pages.ts";
import { useResource } from "../hooks/use-resource.ts";
import { link } from "../shell/route.ts";
import { Empty, Loaded, Problem } from "../ui/states.tsx";
import type { Page } from "./index.ts";

export const inbox: Page = { name: "inbox", title: "Inbox", View: Inbox, Badge: OpenCount };

const PAGE_SIZE = 20;
const SHOWN_MESSAGES = 3;

function Inbox(): VNode {
  const listing = usePages<ListedAsk>("asks", { limit: PAGE_SIZE });
  // The listing lags, so what was answered here is hidden at once.
  const [answered, setAnswered] = useState<string[]>([]);
  const keyOf = (ask: ListedAsk): string => `${ask.taskId}/${ask.id}`;
  const open = listing.value?.filter((ask) => !answered.includes(keyOf(ask)));

  return (
    <div class="page column">
      <h1>Inbox</h1>
      <Loaded resource={{ ...listing, value: open }}>
        {(asks) =>
          asks.map((ask) => (
            <AskCard
              key={keyOf(ask)}
              taskId={ask.taskId}
              ask={ask}
              onAnswered={() => setAnswered((keys) => [...keys, keyOf(ask)])}
            >
              <Background ask={ask} />
            </AskCard>
          ))
        }
      </Loaded>
      {listing.more && (
        <button type="button" onClick={listing.more}>
          Show more
        </button>
      )}
      {open?.length === 0 && !listing.more && (
        <Empty title="Nothing waits for you">
          Approvals, questions, limits and writes in doubt appear here as they open.
        </Empty>
      )}
    </div>
  );
}

function Background({ ask }: { ask: ListedAsk }): VNode {
  type Said = { messages: { role: string; content: string }[] };
  const { value, error, reload } = useResource<Said>(`${taskPath(ask.taskId)}/messages`);
  return (
    <div class="background">
      <p class="quiet small">
        {ask.user} with {ask.agent} ·{" "}
        <a href={link("tasks", ask.taskId)}>task {shortId(ask.taskId)}</a>
      </p>
      <Problem message={error} retry={reload} />
      {value?.messages.slice(-SHOWN_MESSAGES).map(({ role, content }, index) => (
        <p key={index} class="said">
          <b>{role === "user" ? ask.user : ask.agent}</b> {clip(content, 600)}
        </p>
      ))}
    </div>
  );
}

function OpenCount(): VNode | null {
  const { value } = useResource<{ asks: unknown[]; cursor: string | null }>(
    `/v1/asks?limit=${PAGE_SIZE}`,
    4000,
  );
  if (!value?.asks.length) return null;
  return (
    <span class="count">
      {value.asks.length}
      {value.cursor && "+"}
    </span>
  );
}
