import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { NotifyButton } from "../desk/alerts.tsx";
import { DeskChat } from "../desk/desk-chat.tsx";
import { DeskList } from "../desk/desk-list.tsx";
import { useInbox } from "../desk/use-inbox.ts";
import { useMe } from "../hooks/use-me.ts";
import { isGone } from "../hooks/use-resource.ts";
import { useTask } from "../hooks/use-task.ts";
import { amend, link, type PageProps } from "../shell/route.ts";
import { Empty, Loaded } from "../ui/states.tsx";
import type { Page } from "./index.ts";

export const inbox: Page = { name: "inbox", title: "Inbox", View: Inbox };

const FILTERS = { mine: "Mine", unassigned: "Unassigned", all: "All" };
const PAGE_SIZE = 50;

function Inbox({ id, query }: PageProps): VNode {
  const me = useMe();
  const { show = "all" } = query;
  const listing = useInbox({
    limit: PAGE_SIZE,
    takenBy: show === "mine" ? me.id : undefined,
    unassigned: show === "unassigned" ? "true" : undefined,
  });
  const [deleted, setDeleted] = useState<string>();
  const linkTo = (taskId?: string): string => link("inbox", taskId, query);

  return (
    <div class="page filled desk" data-chosen={Boolean(id)}>
      <section class="panel desk-side" aria-label="Inbox">
        <div class="panel-head line">
          <h1 class="grow">Inbox</h1>
          <NotifyButton />
        </div>
        <div class="panel-head tabs">
          {Object.entries(FILTERS).map(([name, title]) => (
            <button
              key={name}
              type="button"
              aria-pressed={name === show}
              onClick={() => amend(link("inbox", id, { show: name }))}
            >
              {title}
            </button>
          ))}
        </div>
        <Loaded resource={listing}>
          {(tasks) => (
            <DeskList
              key={show}
              tasks={tasks}
              chosen={id}
              deleted={deleted}
              linkTo={linkTo}
              onMore={listing.more}
            />
          )}
        </Loaded>
      </section>
      <section class="panel desk-main" aria-label="Chosen conversation">
        <a class="narrow-only" href={linkTo()}>
          ← Inbox
        </a>
        {id ? (
          <Chosen key={id} id={id} onChanged={listing.reload} onDeleted={setDeleted} />
        ) : (
          <Empty title="Choose a conversation">
            {me.teams.length > 0
              ? `Work for ${me.teams.join(", ")} is first, and then whoever has waited longest.`
              : "The one that has waited longest is first."}
          </Empty>
        )}
      </section>
    </div>
  );
}

/** A task reports to the inbox just after it changes, so the list is read again a moment later. */
const REPORT_MS = 400;

interface ChosenProps {
  id: string;
  onChanged(): void;
  onDeleted(id: string): void;
}

function Chosen({ id, onChanged, onDeleted }: ChosenProps): VNode {
  const live = useTask(id);
  const { waitingSince, takeover } = live.summary.value ?? {};
  useEffect(() => {
    const timer = setTimeout(onChanged, REPORT_MS);
    return () => clearTimeout(timer);
  }, [waitingSince, takeover?.by, onChanged]);
  useEffect(() => {
    if (isGone(live.summary)) onDeleted(id);
  }, [live.summary.status]);
  return <Loaded resource={live.summary}>{(task) => <DeskChat task={task} live={live} />}</Loaded>;
}
