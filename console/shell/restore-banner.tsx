import type { VNode } from "preact";
import type { RestoreState } from "../api/shapes.ts";
import { useResource } from "../hooks/use-resource.ts";

const POLL_MS = 30_000;

/** Says on every page that a restore is not over, since the deployment behaves differently until it is. */
export function RestoreBanner(): VNode | null {
  const { state = "none", backupAt } =
    useResource<RestoreState>("/v1/restore", POLL_MS).value ?? {};
  if (state === "none") return null;
  return (
    <aside class="restore-banner" aria-label="Restore">
      {state === "loading" ? (
        <p>
          <b>A backup is being loaded.</b> Only an admin is served until that ends. If it was
          interrupted, run <code>troika restore</code> again.
        </p>
      ) : (
        <p>
          <b>In recovery.</b> This deployment was restored from a backup
          {backupAt && ` of ${new Date(backupAt).toLocaleString()}`}, and knows nothing of what
          happened after it. Every write and undo needs staff's approval, and no schedule, follow-up
          or retention runs, until an admin runs <code>troika restore --finish</code>.
        </p>
      )}
    </aside>
  );
}
