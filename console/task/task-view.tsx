import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { Conversation } from "../chat/conversation.tsx";
import { TaskPath } from "../graph/task-path.tsx";
import { useKeys } from "../hooks/use-keys.ts";
import { useTask } from "../hooks/use-task.ts";
import { useTrace } from "../hooks/use-trace.ts";
import { amend, link, type Route } from "../shell/route.ts";
import { Loaded } from "../ui/states.tsx";
import { Budget } from "./budget.tsx";
import { EventList } from "./event-list.tsx";
import { Inspector, type Selection } from "./inspector.tsx";
import { allRuns } from "./runs.ts";
import { TaskHead } from "./task-head.tsx";
import { Waterfall } from "./waterfall.tsx";

const TABS = { runs: "Waterfall", path: "Graph", events: "Events" };

/** The tab and the selection live in the address, as `tab`, and `run` or `event`. */
export function TaskView({ id, query }: { id: string; query: Route["query"] }): VNode {
  const { tab = "runs" } = query;
  const live = useTask(id);
  const { summary, feed } = live;
  const trace = useTrace(id, summary.value?.seq);
  const runs = useMemo(() => allRuns(trace.value ?? []), [trace.value]);
  const kind = query.run ? "run" : "event";
  const seq = Number(query[kind]);
  const selection: Selection | undefined = seq > 0 ? { kind, seq } : undefined;
  const select = (next?: Selection): void =>
    amend(link("tasks", id, { tab: query.tab, ...(next && { [next.kind]: next.seq }) }));
  const selectRun = (seq: number): void => select({ kind: "run", seq });
  useKeys({ Escape: () => select(undefined) });

  return (
    <div class="page task">
      <Loaded resource={summary}>
        {(task) => (
          <>
            <TaskHead task={task} live={live} />
            <Budget usage={task.usage} turns={trace.value ?? []} />
            <div class="split">
              <section class="panel side" inert={Boolean(selection)}>
                <h2 class="panel-head">Conversation</h2>
                <Conversation task={task} live={live} />
              </section>
              <section class="panel work">
                <div class="panel-head tabs">
                  {Object.entries(TABS).map(([name, title]) => (
                    <button
                      key={name}
                      type="button"
                      aria-pressed={name === tab}
                      onClick={() => amend(link("tasks", id, { ...query, tab: name }))}
                    >
                      {title}
                    </button>
                  ))}
                </div>
                {tab === "events" ? (
                  <EventList
                    events={feed.events}
                    selected={selection?.seq}
                    onSelect={(seq) => select({ kind: "event", seq })}
                  />
                ) : (
                  <Loaded resource={trace}>
                    {(turns) =>
                      tab === "path" ? (
                        <TaskPath taskId={id} runs={runs} onSelect={selectRun} />
                      ) : (
                        <Waterfall turns={turns} selected={selection?.seq} onSelect={selectRun} />
                      )
                    }
                  </Loaded>
                )}
              </section>
              {selection && (
                <Inspector
                  key={selection.seq}
                  taskId={id}
                  selection={selection}
                  runs={runs}
                  events={feed.events}
                  onClose={() => select(undefined)}
                />
              )}
            </div>
          </>
        )}
      </Loaded>
    </div>
  );
}
