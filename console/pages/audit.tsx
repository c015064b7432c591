import type { VNode } from "preact";
import { withQuery } from "../api/client.ts";
import type { AuditPage } from "../api/shapes.ts";
import { shortId, userName } from "../format.ts";
import { useResource } from "../hooks/use-resource.ts";
import { link, type PageProps } from "../shell/route.ts";
import { Loaded } from "../ui/states.tsx";
import type { Page } from "./index.ts";

export const audit: Page = { name: "audit", title: "Audit", View: Audit, isAdmins: true };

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
              {entries.map(({ at, by, action, taskId, user, ...details }, index) => (
                <tr key={index}>
                  <td class="quiet">
                    <time title={at}>{new Date(at).toLocaleString()}</time>
                  </td>
                  <td>
                    <bdi>{by === null ? "a timer" : userName(by)}</bdi>
                  </td>
                  <td>
                    <p>
                      <b>{action}</b> {Object.values(details).join(", ")}{" "}
                      {user && (
                        <a href={link("users", undefined, { id: user })}>
                          <bdi>{userName(user)}</bdi>
                        </a>
                      )}
                      {taskId && <a href={link("tasks", taskId)}>{shortId(taskId)}</a>}
                    </p>
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        )}
      </Loaded>
    </div>
  );
}
