import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { taskPath } from "../api/client.ts";
import { Conversation } from "../chat/conversation.tsx";
import { TaskPath } from "../graph/task-path.tsx";
import { useKeys } from "../hooks/use-keys.ts";
import { useResource } from "../hooks/use-resource.ts";
import { useTask } from "../hooks/use-task.ts";
import { amend, link } from "../shell/route.ts";
import { Loaded } from "../ui/states.tsx";
import { Budget } from "./budget.tsx";
import { EventList } from "./event-list.tsx";
import { Inspector, type Selection } from "./inspector.tsx";
import { allRuns, type Trace } from "./runs.ts";
import { TaskHead } from "./task-head.tsx";
import { Waterfall } from "./waterfall.tsx";

const TABS = { runs: "Waterfall", path: "Graph", events: "Events" };

export function TaskContext({ id, tab = "runs" }: { id: string; tab?: string }): VNode {
  const { summary, feed } = useTask(id);
  const trace = useResource<Trace>(`${taskPath(id)}/trace`);
  const runs = useMemo(() => allRuns(trace.value?.turns ?? []), [trace.value]);
  const [selection, select] = useState<Selection>();
  const selectRun = (seq: number): void => select({ kind: "run", seq });
  useKeys({ Escape: () => select(undefined) });
  useEffect(() => {
    if (summary.value) trace.reload();
  }, [summary.value?.seq]);

  return (
    <div class="page task">
      <Loaded resource={summary}>
        {(task) => (
          <>
            <TaskHead task={task} onChanged={summary.reload} />
            <Budget usage={task.usage} turns={trace.value?.turns ?? []} />
            <div class="split">
              <section class="panel side" inert={Boolean(selection)}>
                <h2 class="panel-head">Conversation</h2>
                <Conversation task={task} feed={feed} onAnswered={summary.reload} />
              </section>
              <section class="panel work">
                <div class="panel-head tabs">
                  {Object.entries(TABS).map(([name, title]) => (
                    <button
                      key={name}
                      type="button"
                      aria-pressed={name === tab}
                      onClick={() => amend(link("tasks", id, { tab: name }))}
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
                    {({ turns }) =>
                      tab === "path" ? (
                        <TaskPath runs={runs} onSelect={selectRun} />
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
