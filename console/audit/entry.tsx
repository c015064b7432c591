import type { VNode } from "preact";
import type { AuditPage } from "../api/shapes.ts";
import { shortId, userName } from "../format.ts";
import { link } from "../shell/route.ts";

type Entry = AuditPage["entries"][number];
type Details = Record<string, unknown>;

/** The words for an action's details. Those of any other action are listed as they are. */
const WORDINGS: Record<string, (details: Details) => string> = {
  "user.erasureUnfinished": () => "Conversations with an unsettled write are still stored, of",
  "ask.answered": ({ isEdited, ...rest }) => listed(rest) + (isEdited ? ", with changes" : ""),
  "user.exported": () => "Exported the data of",
  "memory.forgotten": () => "Removed a fact from the memory of",
  "staff.signedIn": ({ role, teams }) => {
    const where = Array.isArray(teams) && teams.length > 0 ? `, in ${teams.join(", ")}` : "";
    return `Signed in by single sign-on, as ${role === "admin" ? "an admin" : "staff"}${where}`;
  },
  "backup.begun": () => "Began a backup",
  "backup.restored": ({ backupAt }) =>
    `Restored the backup of ${new Date(String(backupAt)).toLocaleString()}, which began a recovery`,
  "recovery.finished": () => "Ended the recovery, so writes and schedules run as usual",
  "knowledge.changed": ({ base, change, document }) => {
    const what = document ? `the article ${document}` : "articles";
    return change === "removed" ? `Removed ${what} from ${base}` : `Saved ${what} in ${base}`;
  },
};

const listed = (details: Details): string => Object.values(details).flat().join(", ");

export function EntryRow({ entry }: { entry: Entry }): VNode {
  const { at, by, actedBy, action, taskId, user, overrode, unsettled, ...details } = entry;
  const overridden = [overrode ?? []].flat();
  return (
    <tr>
      <td class="quiet">
        <time title={at}>{new Date(at).toLocaleString()}</time>
      </td>
      <td>
        {typeof actedBy === "string" && (
          <>
            <bdi>{actedBy}</bdi> <span class="quiet">acting for</span>{" "}
          </>
        )}
        <bdi>{by === null ? "a timer" : userName(by)}</bdi>
      </td>
      <td>
        <p>
          <b>{action}</b> {(WORDINGS[action] ?? listed)(details)}{" "}
          {typeof user === "string" && (
            <a href={link("users", undefined, { id: user })}>
              <bdi>{userName(user)}</bdi>
            </a>
          )}
          {typeof taskId === "string" && <a href={link("tasks", taskId)}>{shortId(taskId)}</a>}
        </p>
        {Array.isArray(unsettled) && (
          <p class="line">
            {unsettled.map((id) => (
              <a key={id} href={link("tasks", id)}>
                {shortId(id)}
              </a>
            ))}
          </p>
        )}
        {overridden.length > 0 && (
          <p>
            It overrode live changes to <code>{overridden.join(", ")}</code>
          </p>
        )}
      </td>
    </tr>
  );
}
