import type { VNode } from "preact";
import { withQuery } from "../api/client.ts";
import type { AuditPage } from "../api/shapes.ts";
import { EntryRow } from "../audit/entry.tsx";
import { useResource } from "../hooks/use-resource.ts";
import { link, type PageProps } from "../shell/route.ts";
import { Loaded } from "../ui/states.tsx";
import type { Page } from "./index.ts";

export const audit: Page = { name: "audit", title: "Audit", View: Audit, isAdmin: true };

function Audit({ query: { cursor } }: PageProps): VNode {
  const page = useResource<AuditPage>(withQuery("/v1/audit", { cursor }));
  return (
    <div class="page column">
      <div class="line">
        <h1 class="grow">Audit log</h1>
        {cursor && <a href={link("audit")}>Newest</a>}
        {page.value?.cursor && (
          <a href={link("audit", undefined, { cursor: page.value.cursor })}>Older</a>
        )}
        <button type="button" onClick={page.reload}>
          Refresh
        </button>
      </div>
      <Loaded resource={page}>
        {({ entries }) => (
          <table class="card audit">
            <thead>
              <tr>
                <th>When</th>
                <th>Who</th>
                <th>What</th>
              </tr>
            </thead>
            <tbody>
              {entries.map((entry, index) => (
                <EntryRow key={index} entry={entry} />
              ))}
            </tbody>
          </table>
        )}
      </Loaded>
    </div>
  );
}
