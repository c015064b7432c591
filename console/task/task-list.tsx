import type { VNode } from "preact";
import type { Summary } from "../api/shapes.ts";
import { ago, clip, count, shortId, textOf, userName } from "../format.ts";
import { usePages } from "../hooks/use-pages.ts";
import { OUTCOMES } from "../overview/outcomes.ts";
import { link, type Route } from "../shell/route.ts";
import { Empty, Loaded } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { Windowed } from "../ui/windowed.tsx";
import { Filters, filtersIn } from "./filters.tsx";

export function TaskList({ query }: { query: Route["query"] }): VNode {
  const filters = filtersIn(query);
  const listing = usePages("tasks", { ...filters, limit: 200 });
  const empty = Object.values(filters).some(Boolean) ? (
    <Empty title="No task matches">
      <a href={link("tasks")}>Clear the filters</a>
    </Empty>
  ) : (
    <Empty title="No tasks yet">
      <a href={link("chat")}>Start one in Chat</a>
    </Empty>
  );

  return (
    <div class="page filled">
      <div class="line">
        <h1>Tasks</h1>
        <span class="quiet grow">
          {listing.value && count(listing.value.length)}
          {listing.more && "+"}
        </span>
        <button type="button" onClick={listing.reload}>
          Refresh
        </button>
      </div>
      <Filters query={query} />
      <Loaded resource={listing}>
        {(tasks) =>
          tasks.length === 0 ? (
            empty
          ) : (
            <div class="panel">
              <Windowed
                key={JSON.stringify(filters)}
                place={`tasks/${JSON.stringify(filters)}`}
                label="Tasks"
                items={tasks}
                rowPx={60}
                keyOf={({ id }) => id}
                onNearEnd={listing.more}
              >
                {(task) => <TaskRow task={task} />}
              </Windowed>
            </div>
          )
        }
      </Loaded>
    </div>
  );
}

function TaskRow({ task }: { task: Summary }): VNode {
  const { inputTokens, outputTokens } = task.usage;
  const latest = task.asks[0]?.message ?? task.reason?.message ?? textOf(task.output ?? "");
  const gist = [task.title, latest].filter(Boolean).join(" → ");
  return (
    <a class="row task-row" data-row href={link("tasks", task.id)}>
      <span class="who cut">
        <b>{task.agent}</b>{" "}
        <span class="quiet">
          {task.contact ?? userName(task.user)}
          {task.channel && ` · ${task.channel}`}
          {task.undelivered && <span class="danger"> · not delivered</span>}
          {task.forkedFrom && " · fork"}
          {task.trial && " · trial"}
          {task.outcome && ` · ${OUTCOMES[task.outcome].title.toLowerCase()}`}
          {task.review && ` · ${task.review.topic}`}
          {Boolean(task.ratings?.down) && <span class="danger"> · rated down</span>}
        </span>
      </span>
      <span class="gist cut quiet">{clip(gist, 200)}</span>
      <Status status={task.status} />
      <span class="quiet small wide-only end">{count(inputTokens + outputTokens)} tokens</span>
      <code class="quiet wide-only end">{shortId(task.id)}</code>
      <time class="quiet small end" title={task.createdAt}>
        {ago(task.createdAt)}
      </time>
    </a>
  );
}
