// Turns a request for a list of tasks into SQL that reads about one page of one index.

import { type Caller, isStaff } from "../task/access.ts";
import { STATUSES, type Status } from "../task/status.ts";
import type { SqlValue } from "../util/platform.ts";

export interface Query {
  status?: Status;
  agent?: string;
  user?: string;
  chat?: string;
  traceId?: string;
  limit: number;
  /** An earlier page's cursor, which holds the creation time and id of its last task. */
  cursor?: string;
}

const COLUMNS = ["agent", "user", "chat", "traceId"] as const;
const MAY_ASK: Status[] = ["queued", "running", "waiting", "paused"];

/** Selects the `id` and `created` of one task more than the page holds, newest first. */
export function selectionOf(
  caller: Caller,
  query: Query,
  onlyAsking: boolean,
): [string, ...SqlValue[]] {
  const conditions: string[] = [];
  const values: SqlValue[] = [];
  const where = (sql: string, ...bound: SqlValue[]): void => {
    conditions.push(sql);
    values.push(...bound);
  };
  // The indexes of users and agents go on by status, so every status is named where none is asked for.
  const possible = onlyAsking ? MAY_ASK : STATUSES;
  const statuses = query.status ? [query.status] : possible;
  where(`status IN (${statuses.map(() => "?")})`, ...statuses);
  for (const name of COLUMNS) if (query[name] !== undefined) where(`${name} = ?`, query[name]);
  if (onlyAsking) where("asks > 0");
  if (!isStaff(caller)) where("user = ? AND isHidden = 0", caller.id);
  const [created, id = ""] = query.cursor?.split("_") ?? [];
  if (created) where("(created, id) < (?, ?)", Number(created), id);

  const sql = `SELECT id, created FROM tasks INDEXED BY ${indexFor(caller, query, onlyAsking)}
    WHERE ${conditions.join(" AND ")} ORDER BY created DESC, id DESC LIMIT ?`;
  return [sql, ...values, query.limit + 1];
}

/** Names the index that narrows the search most. SQLite has no statistics here, and would guess. */
function indexFor(caller: Caller, query: Query, onlyAsking: boolean): string {
  if (query.traceId !== undefined) return "tasks_by_trace";
  if (query.chat !== undefined) return "tasks_by_chat";
  const hasUser = query.user !== undefined || !isStaff(caller);
  const hasAgent = query.agent !== undefined;
  if (hasUser && hasAgent) return "tasks_by_user_and_agent";
  if (hasUser) return onlyAsking ? "tasks_that_ask_by_user" : "tasks_by_user";
  if (hasAgent) return onlyAsking ? "tasks_that_ask_by_agent" : "tasks_by_agent";
  if (onlyAsking) return "tasks_that_ask";
  return query.status ? "tasks_by_status" : "tasks_by_time";
}
