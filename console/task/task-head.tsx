import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type Result, send, taskPath } from "../api/client.ts";
import type { Summary } from "../api/shapes.ts";
import { mayBeCancelled } from "../api/status.ts";
import { CancelButton } from "../chat/cancel-button.tsx";
import { ago, shortId } from "../format.ts";
import { useAction } from "../hooks/use-action.ts";
import type { LiveTask } from "../hooks/use-task.ts";
import { amend, link } from "../shell/route.ts";
import { Confirm } from "../ui/confirm.tsx";
import { Problem } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { CaseDialog } from "./case-dialog.tsx";
import { TaskOutcome } from "./outcome.tsx";
import { Reach } from "./reach.tsx";
import { ReplayDialog } from "./replay-dialog.tsx";

export function TaskHead({ task, live }: { task: Summary; live: LiveTask }): VNode {
  const [isReplaying, setIsReplaying] = useState(false);
  const [isRecording, setIsRecording] = useState(false);
  const action = useAction();
  const isPaused = task.status === "paused";
  const [isDeleting, setIsDeleting] = useState(false);
  const pauseOrResume = (): unknown => action.run(() => live.post(isPaused ? "resume" : "pause"));

  async function remove(): Promise<Result<unknown>> {
    const removed = await send("DELETE", taskPath(task.id));
    if (removed.ok) amend(link("tasks"));
    return removed;
  }

  return (
    <header class="stack tight">
      <div class="line">
        <div class="line grow">
          <h1>{task.agent}</h1>
          <Status status={task.status} />
        </div>
        <div class="line">
          {mayBeCancelled(task, live.feed.events) ? (
            <>
              <button type="button" onClick={pauseOrResume}>
                {isPaused ? "Resume" : "Pause"}
              </button>
              <CancelButton task={task} live={live} />
            </>
          ) : (
            <button type="button" class="danger" onClick={() => setIsDeleting(true)}>
              Delete…
            </button>
          )}
          <button type="button" onClick={() => setIsReplaying(true)}>
            Replay…
          </button>
          <button type="button" onClick={() => setIsRecording(true)}>
            Save as a test…
          </button>
          <a class="button" href={link("chat", task.id)}>
            Chat
          </a>
        </div>
      </div>
      <p class="line meta quiet small">
        <span title={task.createdAt}>
          <a href={link("users", undefined, { id: task.user })}>{task.user}</a>,{" "}
          {ago(task.createdAt)}
        </span>
        <Reach task={task} />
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
      <TaskOutcome task={task} />
      {task.undelivered && <p class="warning">Something was not delivered. {task.undelivered}</p>}
      <Problem message={action.error} />
      {isReplaying && <ReplayDialog taskId={task.id} onClose={() => setIsReplaying(false)} />}
      {isRecording && <CaseDialog taskId={task.id} onClose={() => setIsRecording(false)} />}
      {isDeleting && (
        <Confirm
          title="Delete this task?"
          verb="Delete"
          onConfirm={remove}
          onClose={() => setIsDeleting(false)}
        >
          <p>Its conversation with {task.user} and all its events go for good.</p>
        </Confirm>
      )}
    </header>
  );
}
