import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { send, withQuery } from "../api/client.ts";
import type { VersionEntry } from "../api/shapes.ts";
import { ago } from "../format.ts";
import { useAction } from "../hooks/use-action.ts";
import { useResource } from "../hooks/use-resource.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Loaded, Problem } from "../ui/states.tsx";
import { Diff } from "./diff.tsx";

interface Props {
  current: string;
  mayChange: boolean;
  onRestored(): void;
}

const PAGE_SIZE = 50;

export function History(props: Props): VNode {
  const [chosen, setChosen] = useState<string>();
  return (
    <section class="panel">
      <h2 class="panel-head">History</h2>
      <div class="versions">
        <Versions current={props.current} onChoose={setChosen} />
      </div>
      {chosen && <Changes {...props} version={chosen} onClose={() => setChosen(undefined)} />}
    </section>
  );
}

interface PageProps {
  current: string;
  before?: string;
  onChoose(version: string): void;
}

/** One page of versions and, on request, the pages after it. */
function Versions({ current, before, onChoose }: PageProps): VNode {
  const path = withQuery("/v1/config/versions", { limit: PAGE_SIZE, before });
  const listing = useResource<{ versions: VersionEntry[] }>(path);
  const [showsOlder, setShowsOlder] = useState(false);
  const oldest = listing.value?.versions.at(-1)?.version;
  const hasOlder = Number.parseInt(oldest ?? "", 10) > 1;
  return (
    <>
      <Loaded resource={listing}>
        {({ versions }) =>
          versions.map(({ version, by, at, restores, overrode }) => (
            <button
              key={version}
              type="button"
              class="row"
              data-row
              aria-current={version === current}
              disabled={!before && versions.length === 1}
              onClick={() => onChoose(version)}
            >
              <code>{version}</code>
              <span class="quiet small cut" title={at}>
                {by}, {ago(at)}
                {restores && `, back to ${restores}`}
              </span>
              {overrode && <span class="small overrode">Overrode {overrode.join(", ")}</span>}
            </button>
          ))
        }
      </Loaded>
      {showsOlder && <Versions current={current} before={oldest} onChoose={onChoose} />}
      {hasOlder && !showsOlder && (
        <button type="button" class="plain" onClick={() => setShowsOlder(true)}>
          Show older
        </button>
      )}
    </>
  );
}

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
      <Loaded resource={changes}>{({ diff }) => <Diff patch={diff} />}</Loaded>
      <Problem message={action.error} />
      {isEarlier && mayChange && (
        <button type="button" class="primary" disabled={action.isBusy} onClick={rollBack}>
          Roll back
        </button>
      )}
    </Dialog>
  );
}
