import type { VNode } from "preact";
import { withQuery } from "../api/client.ts";
import type { Summary } from "../api/shapes.ts";
import { ago, shortId, userName } from "../format.ts";
import { useConfig } from "../hooks/use-config.ts";
import { useResource } from "../hooks/use-resource.ts";
import { withCallers } from "./callers.ts";

const POLL_MS = 3000;

/** The options of a select: the latest tasks that may have run a graph. */
export function RecentTasks({ graph }: { graph: string }): VNode {
  const config = useConfig() ?? {};
  return (
    <>
      {withCallers(graph, config).map((agent) => (
        <TasksOf key={agent} agent={agent} />
      ))}
    </>
  );
}

function TasksOf({ agent }: { agent: string }): VNode | null {
  const path = withQuery("/v1/tasks", { agent, limit: 20 });
  const tasks = useResource<{ tasks: Summary[] }>(path, POLL_MS).value?.tasks;
  if (!tasks?.length) return null;
  return (
    <optgroup label={`Tasks of ${agent}`}>
      {tasks.map(({ id, user, status, createdAt }) => (
        <option key={id} value={id}>
          {shortId(id)} · {userName(user)} · {status} · {ago(createdAt)}
        </option>
      ))}
    </optgroup>
  );
}
