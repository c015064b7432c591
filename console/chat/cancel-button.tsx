import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Summary } from "../api/shapes.ts";
import { plural } from "../format.ts";
import { useAction } from "../hooks/use-action.ts";
import type { LiveTask } from "../hooks/use-task.ts";
import { Confirm } from "../ui/confirm.tsx";
import { queuedIn } from "./entries.ts";

/** Cancels the open turn. That drops the messages that wait for the agent too, so it asks first if there are any. */
export function CancelButton({ task, live }: { task: Summary; live: LiveTask }): VNode {
  const [dropped, setDropped] = useState<string>();
  const action = useAction();
  const cancel = (): ReturnType<LiveTask["post"]> => live.post("cancel");

  function onClick(): void {
    const count = queuedIn(live.feed.events);
    if (count > 0) setDropped(plural(count, "queued message"));
    else if (task.takeover?.unanswered) setDropped("what is unanswered");
    else action.run(cancel);
  }

  return (
    <>
      {action.error && (
        <span class="danger small" role="alert">
          {action.error}
        </span>
      )}
      <button type="button" class="danger" disabled={action.isBusy} onClick={onClick}>
        Cancel
      </button>
      {dropped && (
        <Confirm
          title={`Drop ${dropped} too?`}
          verb="Cancel and drop"
          onConfirm={cancel}
          onClose={() => setDropped(undefined)}
        >
          <p>The agent will never answer what is dropped.</p>
        </Confirm>
      )}
    </>
  );
}
