import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { stringify } from "yaml";
import { taskPath } from "../api/client.ts";
import type { JsonObject } from "../api/shapes.ts";
import { shortId } from "../format.ts";
import { useResource } from "../hooks/use-resource.ts";
import { Dialog } from "../ui/dialog.tsx";
import { saveFile } from "../ui/save-file.ts";
import { Loaded } from "../ui/states.tsx";

/** Offers a task as a file for `troika eval`. */
export function CaseDialog({ taskId, onClose }: { taskId: string; onClose(): void }): VNode {
  const recorded = useResource<JsonObject>(`${taskPath(taskId)}/case`);
  return (
    <Dialog title="Save as a test" onClose={onClose}>
      <Loaded resource={recorded}>
        {(found) => (
          <CaseFile name={`task-${shortId(taskId)}.yaml`} yaml={stringify({ cases: [found] })} />
        )}
      </Loaded>
    </Dialog>
  );
}

function CaseFile({ name, yaml }: { name: string; yaml: string }): VNode {
  const [outcome, setOutcome] = useState("");
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(yaml);
      setOutcome("Copied.");
    } catch {
      setOutcome("The browser did not allow it. Select the text, and copy that.");
    }
  }
  return (
    <>
      <p>
        This test expects what happened here. If the agent went wrong, edit it to expect what should
        have. It holds the customer's words and data, so read it before you share it.
      </p>
      <textarea class="code" readOnly aria-label="The test, as YAML" value={yaml} />
      <p>
        Run it with <code>npx troika eval {name}</code>
      </p>
      <div class="line">
        <button type="button" class="primary" onClick={() => saveFile(name, new Blob([yaml]))}>
          Download
        </button>
        <button type="button" onClick={copy}>
          Copy
        </button>
        <span class="quiet" role="status">
          {outcome}
        </span>
      </div>
    </>
  );
}
