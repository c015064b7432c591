import type { VNode } from "preact";
import { taskPath } from "../api/client.ts";
import type { AgentCard, Summary } from "../api/shapes.ts";
import { Diagram } from "../graph/diagram.tsx";
import { RecentTasks } from "../graph/recent-tasks.tsx";
import { Schedules } from "../graph/schedules.tsx";
import { TaskPath } from "../graph/task-path.tsx";
import { isGone, useResource } from "../hooks/use-resource.ts";
import { useTrace } from "../hooks/use-trace.ts";
import { amend, link, type PageProps } from "../shell/route.ts";
import { allRuns } from "../task/runs.ts";
import { Empty, Loaded } from "../ui/states.tsx";
import type { Page } from "./index.ts";

export const graphs: Page = { name: "graphs", title: "Graphs", View: Graphs };

const POLL_MS = 3000;

function Graphs({ id, query }: PageProps): VNode {
  const listing = useResource<{ agents: AgentCard[] }>("/v1/agents");
  return (
    <div class="page filled">
      <h1>Graphs</h1>
      <Schedules />
      <Loaded resource={listing}>
        {({ agents }) => {
          const cards = agents.filter(({ kind }) => kind === "graph");
          const shown = id ? cards.find(({ name }) => name === id) : cards[0];
          if (cards.length === 0)
            return <Empty title="There are no graphs">Add one to the config.</Empty>;
          return (
            <div class="graphs">
              <nav aria-label="Graphs">
                {cards.map(({ name, description }) => (
                  <a
                    key={name}
                    class="card"
                    data-row
                    href={link("graphs", name)}
                    aria-current={name === shown?.name}
                  >
                    <b>{name}</b>
                    <span class="quiet small wide-only">{description}</span>
                  </a>
                ))}
              </nav>
              {shown ? (
                <GraphPanel key={shown.name} name={shown.name} taskId={query.task} />
              ) : (
                <Empty title="There is no such graph" />
              )}
            </div>
          );
        }}
      </Loaded>
    </div>
  );
}

function GraphPanel({ name, taskId }: { name: string; taskId?: string }): VNode {
  return (
    <section class="panel">
      <div class="panel-head line">
        <select
          class="grow"
          aria-label="Task whose path is drawn"
          value={taskId ?? ""}
          onChange={(event) => amend(link("graphs", name, { task: event.currentTarget.value }))}
        >
          <option value="">Draw a task's path…</option>
          <RecentTasks graph={name} />
        </select>
        {taskId && (
          <a class="button" href={link("tasks", taskId, { tab: "path" })}>
            Inspect
          </a>
        )}
        <a class="button" href={link("chat", undefined, { agent: name })}>
          Try it
        </a>
      </div>
      {taskId ? <TracedGraph key={taskId} name={name} taskId={taskId} /> : <Diagram name={name} />}
    </section>
  );
}

function TracedGraph({ name, taskId }: { name: string; taskId: string }): VNode {
  const summary = useResource<Summary>(taskPath(taskId), POLL_MS);
  const trace = useTrace(taskId, summary.value?.seq);
  if (isGone(summary)) return <Empty title="There is no such task" />;
  return (
    <Loaded resource={summary.error ? { ...trace, error: summary.error } : trace}>
      {(turns) => <TaskPath taskId={taskId} graph={name} runs={allRuns(turns)} />}
    </Loaded>
  );
}
