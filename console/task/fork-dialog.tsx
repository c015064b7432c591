import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { send, taskPath } from "../api/client.ts";
import type { ShownState, Summary } from "../api/shapes.ts";
import { useAction } from "../hooks/use-action.ts";
import { useResource } from "../hooks/use-resource.ts";
import { go, link } from "../shell/route.ts";
import { Dialog } from "../ui/dialog.tsx";
import { readInput } from "../ui/json-input.ts";
import { Loaded, Problem } from "../ui/states.tsx";
import { Value } from "../ui/value.tsx";

interface Props {
  taskId: string;
  seq: number;
  onClose(): void;
}

export function ForkDialog({ taskId, seq, onClose }: Props): VNode {
  const [config, setConfig] = useState("pinned");
  const [stateText, setStateText] = useState("");
  const action = useAction();
  const shown = useResource<ShownState>(`${taskPath(taskId)}/events/${seq}/state`);

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    const fork = await action.run<Summary>(() => {
      const state = stateText.trim() ? readInput(stateText, true) : undefined;
      if (state && !state.ok) return state;
      const body = { seq, config, state: state?.value };
      return send("POST", `${taskPath(taskId)}/fork`, { body });
    });
    if (fork) go(link("tasks", fork.id));
  }

  return (
    <Dialog title={`Fork from event ${seq}`} onClose={onClose}>
      <form class="stack" onSubmit={submit}>
        <p class="quiet">
          A new task takes the events up to this one, and goes on live. Each of its writes needs
          your approval.
        </p>
        <label class="field">
          Config
          <select value={config} onChange={(event) => setConfig(event.currentTarget.value)}>
            <option value="pinned">The one it ran on</option>
            <option value="current">The current one</option>
          </select>
        </label>
        {shown.status !== 404 && (
          <Loaded resource={shown}>
            {(found) => <StateChanges shown={found} text={stateText} onText={setStateText} />}
          </Loaded>
        )}
        <Problem message={action.error} />
        <button type="submit" class="primary" disabled={action.isBusy}>
          Fork
        </button>
      </form>
    </Dialog>
  );
}

interface ChangesProps {
  shown: ShownState;
  text: string;
  onText(text: string): void;
}

function StateChanges({ shown, text, onText }: ChangesProps): VNode {
  const { graph, state, working, changeable } = shown;
  return (
    <>
      <Value label={`The state of ${graph} here`} value={state} />
      <p class="quiet">
        {working && `${working} has read its input, and will see no change. `}
        {changeable.length > 0
          ? `A change can take effect in: ${changeable.join(", ")}.`
          : "Nothing reads the state after this event. To change it, fork from an earlier one."}
      </p>
      {changeable.length > 0 && (
        <label class="field">
          Changes to the state, as JSON, if any
          <textarea
            class="code"
            rows={3}
            placeholder={`{ "${changeable[0]}": … }`}
            value={text}
            onInput={(event) => onText(event.currentTarget.value)}
          />
        </label>
      )}
    </>
  );
}
