import type { VNode } from "preact";
import { useAction } from "../hooks/use-action.ts";
import type { LiveTask } from "../hooks/use-task.ts";

/** Ends the work in hand, as a user's Stop does. It drops no message, so it need not ask first. */
export function StopButton({ live, as }: { live: LiveTask; as?: string }): VNode {
  const action = useAction();
  const stop = (): unknown => action.run(() => live.post("stop", { as }));
  return (
    <>
      {action.error && (
        <span class="danger small" role="alert">
          {action.error}
        </span>
      )}
      <button type="button" disabled={action.isBusy} onClick={stop}>
        Stop
      </button>
    </>
  );
}
