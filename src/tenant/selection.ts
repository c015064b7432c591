// Turns a request for a list of tasks into SQL that reads about one page of one index.

import type { Status } from "../api/status.ts";
import { STATUSES } from "../api/status.ts";
import type { Summary } from "../api/task.ts";
import { NONE } from "../api/task.ts";
import { quotedTermsOf } from "../search/terms.ts";
import { type Caller, isStaff } from "../task/access.ts";
import type { SqlValue } from "../util/platform.ts";
import { KEYS_PER_MS } from "./titles.ts";

export interface Query {
  status?: Status;
  agent?: string;
  user?: string;
  chat?: string;
  traceId?: string;
  channel?: string;
  outcome?: Summary["outcome"];
  topic?: string;
  /** Its user has had to wait for staff. */
  waited?: boolean;
  /** It began at or after `from`, and before `to`. */
  from?: number;
  to?: number;
  /** The id of the member of staff who has the task, or `*` for any. */
  takenBy?: string;
  /** The task has a message that was rated so. */
  rating?: "up" | "down";
  /** The beginning of a task's id or of a user's, a whole trace id, chat id or contact, or words of a title. */
  search?: string;
  limit: number;
  /** An earlier page's cursor, which holds the creation time and id of its last task. */
  cursor?: string;
}

const COLUMNS = ["agent", "user", "chat", "traceId", "channel", "outcome", "topic"] as const;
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
  // The indexes by user and by agent have `status` as their next column, so a query with no status
  // must list them all to use one.
  const possible = onlyAsking ? MAY_ASK : STATUSES;
  const statuses = query.status ? [query.status] : possible;
  // They are not bound, since a search repeats its conditions, and Cloudflare binds only 100 values.
  where(
    `status IN (${STATUSES.filter((status) => statuses.includes(status)).map((status) => `'${status}'`)})`,
  );
  for (const name of COLUMNS) {
    const value = query[name];
    const isNone = value === NONE && (name === "channel" || name === "topic");
    if (isNone) where(`${name} IS NULL AND outcome IS NOT NULL`);
    else if (value !== undefined) where(`${name} = ?`, value);
  }
  // SQLite uses a partial index only if the query repeats its condition.
  if (query.outcome && query.outcome !== "answered") where("outcome != 'answered'");
  if (query.waited) where("waited IS NOT NULL");
  if (query.from !== undefined) where("created >= ?", query.from);
  if (query.to !== undefined) where("created < ?", query.to);
  if (query.takenBy !== undefined) {
    where("takenBy IS NOT NULL AND ? IN ('*', takenBy)", query.takenBy);
  }
  if (query.rating) where(query.rating === "up" ? "up > 0" : "down > 0");
  if (onlyAsking) where("asks > 0");
  if (!isStaff(caller)) where("user = ? AND isHidden = 0", caller.id);
  const [created, id = ""] = query.cursor?.split("_") ?? [];
  if (created) where("(created, id) < (?, ?)", Number(created), id);

  const page = `ORDER BY created DESC, id DESC LIMIT ${query.limit + 1}`;
  const select = (from: string, ...more: string[]): string =>
    `SELECT id, created FROM ${from} WHERE ${[...more, ...conditions].join(" AND ")} ${page}`;
  const { search } = query;
  if (!search)
    return [select(`tasks INDEXED BY ${indexFor(caller, query, onlyAsking)}`), ...values];
  const isPrefix = search.length >= SHORTEST_PREFIX;
  const searches = [...SEARCHES, isPrefix ? BY_USERS_PREFIX : BY_USER].map(([index, test]) => ({
    sql: select(`tasks INDEXED BY ${index}`, test),
    bound: Array.from(test.matchAll(/\?/g), (): SqlValue => search),
  }));
  const words = quotedTermsOf(search).join(" ");
  if (words) {
    const latest = Math.min(query.to ?? Infinity, Number(created) || Infinity, LAST_TIME);
    searches.push({
      sql: `SELECT id, created FROM titles(?) CROSS JOIN tasks INDEXED BY sqlite_autoindex_tasks_1 ON id = task
        WHERE titles.rowid < CAST(? AS INTEGER) AND ${conditions.join(" AND ")}
        ORDER BY titles.rowid DESC LIMIT ${query.limit + 1}`,
      bound: [words, (latest + 1) * KEYS_PER_MS],
    });
  }
  // Cloudflare allows five terms in one compound query, so the unions are nested.
  return [
    `${searches.map(({ sql }) => `SELECT * FROM (${sql})`).reduce((all, each) => `SELECT * FROM (${all} UNION ${each})`)} ${page}`,
    ...searches.flatMap(({ bound }) => [...bound, ...values]),
  ];
}

/** A shorter beginning would match too many users to sort. */
const SHORTEST_PREFIX = 3;
/** This is the latest time that the key of a title can hold. */
const LAST_TIME = 2 ** 42;

/** Each way in which a task can match a search, with the index that finds it. */
const SEARCHES = [
  ["sqlite_autoindex_tasks_1", "id >= lower(?) AND id < lower(?) || 'g'"],
  ["tasks_by_trace", "traceId = lower(?)"],
  ["tasks_by_chat", "chat = ?"],
  ["tasks_by_contact", "contact = ?"],
] as const;
const BY_USER = ["tasks_by_any_case", "user = ? COLLATE NOCASE"] as const;
const BY_USERS_PREFIX = [
  "tasks_by_any_case",
  "user >= ? COLLATE NOCASE AND user < (? || char(1114111)) COLLATE NOCASE",
] as const;

export interface InboxQuery extends Pick<Query, "limit" | "cursor" | "takenBy"> {
  /** Only the tasks that nobody has. */
  unassigned?: boolean;
  /** Only the tasks with an ask for one of these teams. */
  team?: string[];
}

/** The condition that selects the tasks of an inbox. */
export function inboxCondition({ takenBy, unassigned, team }: InboxQuery): [string, ...SqlValue[]] {
  const conditions = [
    "place IS NOT NULL",
    unassigned && "takenBy IS NULL",
    takenBy !== undefined && "takenBy IS NOT NULL AND ? IN ('*', takenBy)",
    team &&
      "EXISTS (SELECT 1 FROM json_each(teams) WHERE value IN (SELECT value FROM json_each(?)))",
  ];
  const values = [takenBy, team && JSON.stringify(team)].filter((value) => value !== undefined);
  return [conditions.filter(Boolean).join(" AND "), ...values];
}

/** Names the index that narrows the search most. SQLite has no statistics here, and would guess. */
function indexFor(caller: Caller, query: Query, onlyAsking: boolean): string {
  if (query.traceId !== undefined) return "tasks_by_trace";
  if (query.chat !== undefined) return "tasks_by_chat";
  const hasUser = query.user !== undefined || !isStaff(caller);
  const hasAgent = query.agent !== undefined;
  if (hasUser && hasAgent) return "tasks_by_user_and_agent";
  if (hasUser) return onlyAsking ? "tasks_that_ask_by_user" : "tasks_by_user";
  if (query.takenBy !== undefined) return "tasks_taken";
  if (query.outcome && query.outcome !== "answered") return "tasks_by_outcome";
  if (query.topic !== undefined && query.topic !== NONE) return "tasks_by_topic";
  if (query.waited) return "tasks_that_waited";
  if (query.channel !== undefined && query.channel !== NONE) return "tasks_by_channel";
  if (query.rating) return query.rating === "up" ? "tasks_rated_up" : "tasks_rated_down";
  if (hasAgent) return onlyAsking ? "tasks_that_ask_by_agent" : "tasks_by_agent";
  if (onlyAsking) return "tasks_that_ask";
  return query.status ? "tasks_by_status" : "tasks_by_time";
}
