import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { send, taskPath } from "../api/client.ts";
import { isWorking } from "../api/feed.ts";
import type { Summary } from "../api/shapes.ts";
import { ago, shortId } from "../format.ts";
import { useAction } from "../hooks/use-action.ts";
import { link } from "../shell/route.ts";
import { Problem } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { ReplayDialog } from "./replay-dialog.tsx";

export function TaskHead({ task, onChanged }: { task: Summary; onChanged(): void }): VNode {
  const [isReplaying, setIsReplaying] = useState(false);
  const action = useAction();
  const isPaused = task.status === "paused";
  const isOpen = isWorking(task) || isPaused || task.status === "waiting";

  async function steer(verb: "cancel" | "pause" | "resume"): Promise<void> {
    await action.run(() => send("POST", `${taskPath(task.id)}/${verb}`));
    onChanged();
  }

  return (
    <header class="stack tight">
      <div class="line">
        <div class="line grow">
          <h1>{task.agent}</h1>
          <Status status={task.status} />
        </div>
        <div class="line">
          {isOpen && (
            <>
              <button type="button" onClick={() => steer(isPaused ? "resume" : "pause")}>
                {isPaused ? "Resume" : "Pause"}
              </button>
              <button type="button" class="danger" onClick={() => steer("cancel")}>
                Cancel
              </button>
            </>
          )}
          <button type="button" onClick={() => setIsReplaying(true)}>
            Replay…
          </button>
          <a class="button" href={link("chat", task.id)}>
            Chat
          </a>
        </div>
      </div>
      <p class="line meta quiet small">
        <span title={task.createdAt}>
          {task.user}, {ago(task.createdAt)}
        </span>
        <span>
          task <code>{task.id}</code>
        </span>
        <span>
          trace <code>{task.traceId}</code>
        </span>
        {task.forkedFrom && (
          <a href={link("tasks", task.forkedFrom)}>forked from {shortId(task.forkedFrom)}</a>
        )}
      </p>
      <Problem message={action.error} />
      {isReplaying && <ReplayDialog taskId={task.id} onClose={() => setIsReplaying(false)} />}
    </header>
  );
}
