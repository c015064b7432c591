import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type Result, send, taskPath } from "../api/client.ts";
import type { ShownSchedule, Summary } from "../api/shapes.ts";
import { ago } from "../format.ts";
import { useResource } from "../hooks/use-resource.ts";
import { link } from "../shell/route.ts";
import { Confirm } from "../ui/confirm.tsx";
import { Problem } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";

const POLL_MS = 5000;

/** The schedules, with their next and last runs. It draws nothing if there are none. */
export function Schedules(): VNode | null {
  const { value, reload } = useResource<{ schedules: ShownSchedule[] }>("/v1/schedules", POLL_MS);
  const [asked, setAsked] = useState<{ name: string; once: string }>();
  if (!value?.schedules.length) return null;
  const run = ({ name, once }: NonNullable<typeof asked>): Promise<Result<unknown>> =>
    send("POST", `/v1/schedules/${name}/run`, { once }).finally(reload);
  return (
    <section class="card stack schedules" aria-label="Schedules">
      {value.schedules.map(({ name, agent, cron, timeZone, next, lastTask, problem }) => (
        <div key={name} class="line">
          <span class="grow">
            <b>{name}</b> runs {agent} on <code>{cron}</code>, {timeZone}.{" "}
            {next && (
              <span class="quiet">
                Next: <time title={next}>{new Date(next).toLocaleString()}</time>
              </span>
            )}
          </span>
          {lastTask && <LastRun id={lastTask} />}
          <button
            type="button"
            aria-label={`Run now: ${name}`}
            onClick={() => setAsked({ name, once: String(Math.random()) })}
          >
            Run now…
          </button>
          <Problem message={problem} />
        </div>
      ))}
      {asked && (
        <Confirm
          title={`Run ${asked.name} now?`}
          verb="Run"
          onConfirm={() => run(asked)}
          onClose={() => setAsked(undefined)}
        />
      )}
    </section>
  );
}

function LastRun({ id }: { id: string }): VNode | null {
  const { value: task } = useResource<Summary>(taskPath(id), POLL_MS);
  if (!task) return null;
  return (
    <a href={link("tasks", id)}>
      Last: {ago(task.createdAt)} <Status status={task.status} />
    </a>
  );
}
