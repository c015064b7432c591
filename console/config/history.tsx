import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { send, withQuery } from "../api/client.ts";
import type { VersionEntry } from "../api/shapes.ts";
import { ago } from "../format.ts";
import { useAction } from "../hooks/use-action.ts";
import { useResource } from "../hooks/use-resource.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Loaded, Problem } from "../ui/states.tsx";

interface Props {
  current: string;
  mayChange: boolean;
  onRestored(): void;
}

export function History(props: Props): VNode {
  const listing = useResource<{ versions: VersionEntry[] }>("/v1/config/versions");
  const [chosen, setChosen] = useState<string>();
  return (
    <section class="panel">
      <h2 class="panel-head">History</h2>
      <div class="versions">
        <Loaded resource={listing}>
          {({ versions }) =>
            versions.map(({ version, by, at, restores }) => (
              <button
                key={version}
                type="button"
                class="row"
                data-row
                aria-current={version === props.current}
                disabled={versions.length === 1}
                onClick={() => setChosen(version)}
              >
                <code>{version}</code>
                <span class="quiet small cut" title={at}>
                  {by}, {ago(at)}
                  {restores && `, back to ${restores}`}
                </span>
              </button>
            ))
          }
        </Loaded>
      </div>
      {chosen && <Changes {...props} version={chosen} onClose={() => setChosen(undefined)} />}
    </section>
  );
}

const TONES: Record<string, string> = { "+": "done", "-": "failed" };

/** What the current version changed, or what going back to an earlier one would. */
function Changes(props: Props & { version: string; onClose(): void }): VNode {
  const { current, version, mayChange, onRestored, onClose } = props;
  const isEarlier = version !== current;
  const changes = useResource<{ diff: string }>(
    withQuery("/v1/config/diff", { from: isEarlier ? current : null, to: version }),
  );
  const action = useAction();

  async function rollBack(): Promise<void> {
    const sending = { body: { version }, version: current };
    if (await action.run(() => send("POST", "/v1/config/rollback", sending))) onRestored();
  }

  return (
    <Dialog
      title={isEarlier ? `Going back to ${version}` : `What ${version} changed`}
      onClose={onClose}
    >
      <Loaded resource={changes}>
        {({ diff }) => (
          <pre class="diff">
            {diff
              .replace(/^=+\n.*\n.*\n/, "")
              .split("\n")
              .map((line, index) => (
                <span key={index} data-status={TONES[line.charAt(0)]}>
                  {line}
                </span>
              ))}
          </pre>
        )}
      </Loaded>
      <Problem message={action.error} />
      {isEarlier && mayChange && (
        <button type="button" class="primary" disabled={action.isBusy} onClick={rollBack}>
          Roll back
        </button>
      )}
    </Dialog>
  );
}
