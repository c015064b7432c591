import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { send, taskPath } from "../api/client.ts";
import type { Difference } from "../api/shapes.ts";
import { useAction } from "../hooks/use-action.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Loading, Problem } from "../ui/states.tsx";
import { Value } from "../ui/value.tsx";

type Replayed = { same: boolean; difference?: Difference };

export function ReplayDialog({ taskId, onClose }: { taskId: string; onClose(): void }): VNode {
  const [replayed, setReplayed] = useState<Replayed>();
  const action = useAction();
  const difference = replayed?.difference;

  async function replay(config: "pinned" | "current"): Promise<void> {
    const path = `${taskPath(taskId)}/replay`;
    setReplayed(undefined);
    setReplayed(await action.run(() => send<Replayed>("POST", path, { body: { config } })));
  }

  return (
    <Dialog title="Replay" onClose={onClose}>
      <p class="quiet">Runs the journal through the engine again. No model or tool is called.</p>
      <div class="line">
        <button type="button" onClick={() => replay("pinned")}>
          On its own config
        </button>
        <button type="button" onClick={() => replay("current")}>
          On the current config
        </button>
      </div>
      {action.isBusy && <Loading />}
      <Problem message={action.error} />
      {replayed?.same && <h3 aria-live="polite">Every step is the same.</h3>}
      {difference && (
        <>
          <h3 aria-live="polite">
            It differs at event {difference.seq} <code>{difference.path}</code>
          </h3>
          <Value label="Then" value={difference.recorded} />
          <Value label="Now" value={difference.replayed} />
          <Value label="In the prompt" value={difference.lines?.join("\n")} />
        </>
      )}
    </Dialog>
  );
}
