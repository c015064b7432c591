import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../format.ts";
import { useAction } from "../hooks/use-action.ts";
import type { LiveTask } from "../hooks/use-task.ts";
import { Confirm } from "../ui/confirm.tsx";
import { queuedIn } from "./entries.ts";

/** Cancels the open turn. That drops queued messages too, so it asks first if there are any. */
export function CancelButton({ live, verb }: { live: LiveTask; verb: string }): VNode {
  const [queued, setQueued] = useState(0);
  const action = useAction();
  const cancel = (): ReturnType<LiveTask["post"]> => live.post("cancel");

  function onClick(): void {
    const count = queuedIn(live.feed.events);
    if (count > 0) setQueued(count);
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
        {verb}
      </button>
      {queued > 0 && (
        <Confirm
          title={`Drop ${plural(queued, "queued message")} too?`}
          verb={`${verb} and drop`}
          onConfirm={cancel}
          onClose={() => setQueued(0)}
        >
          <p>The agent will never see what is queued.</p>
        </Confirm>
      )}
    </>
  );
}
