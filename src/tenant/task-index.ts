import { type Caller, isStaff, mayAnswer } from "../task/access.ts";
import type { Report } from "../task/views/report.ts";
import type { ShownAsk, Summary } from "../task/views/summary.ts";
import type { SqlValue, Storage } from "../util/platform.ts";

export const INDEX_TABLES = [
  `TABLE tasks (id TEXT PRIMARY KEY, seq INTEGER, created INTEGER, status TEXT, agent TEXT,
    user TEXT, chat TEXT, traceId TEXT, isHidden INTEGER, asks INTEGER, updated INTEGER,
    due INTEGER, report TEXT)`,
  "INDEX tasks_by_time ON tasks (created, id)",
  "INDEX tasks_by_user ON tasks (user, created, id)",
  "INDEX tasks_by_trace ON tasks (traceId)",
  "INDEX tasks_by_chat ON tasks (chat) WHERE chat IS NOT NULL",
  "INDEX tasks_by_status ON tasks (status, created, id)",
  "INDEX tasks_that_ask ON tasks (created, id) WHERE asks > 0",
];

const FILTERS = ["status", "agent", "user", "chat", "traceId"] as const;

export type Query = Partial<Record<(typeof FILTERS)[number], string>> & {
  limit: number;
  /** An earlier page's cursor, which holds the creation time and id of its last task. */
  cursor?: string;
};

export type OpenAsk = ShownAsk & { taskId: string; agent: string; user: string };

/** The index of tasks and their open asks, as last reported. */
export class TaskIndex {
  readonly #storage: Storage;

  constructor(storage: Storage) {
    this.#storage = storage;
  }

  /** Stores a task's report. Reports may come twice or late, so only a newer one replaces a row. */
  report(report: Report): void {
    const { task, due } = report;
    const { id, seq, status, agent, user, chat = null, traceId } = task;
    // A trial's asks are answered by whoever runs it, so they stay out of the inbox.
    const asks = task.trial ? 0 : task.asks.length;
    this.#storage.exec(
      `INSERT INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
        SET seq = excluded.seq, status = excluded.status, asks = excluded.asks,
          updated = excluded.updated, due = excluded.due, report = excluded.report
        WHERE excluded.seq > seq`,
      id,
      seq,
      Date.parse(task.createdAt),
      status,
      agent,
      user,
      chat,
      traceId,
      Number(!report.forUser),
      asks,
      Date.parse(task.updatedAt),
      due,
      JSON.stringify(report),
    );
  }

  forget(taskId: string): void {
    this.#storage.exec("DELETE FROM tasks WHERE id = ?", taskId);
  }

  tasks(caller: Caller, query: Query): { tasks: Summary[]; cursor: string | null } {
    return this.#page(caller, query, "1");
  }

  asks(caller: Caller, query: Query): { asks: OpenAsk[]; cursor: string | null } {
    const { tasks, cursor } = this.#page(caller, query, "asks > 0");
    const asks = tasks.flatMap(({ id: taskId, agent, user, asks }) =>
      asks.map((ask) => ({ ...ask, taskId, agent, user })),
    );
    return { asks, cursor };
  }

  #page(
    caller: Caller,
    query: Query,
    condition: string,
  ): { tasks: Summary[]; cursor: string | null } {
    const conditions = [condition];
    const values: SqlValue[] = [];
    const where = (sql: string, ...bound: SqlValue[]): void => {
      conditions.push(sql);
      values.push(...bound);
    };
    for (const name of FILTERS) if (query[name] !== undefined) where(`${name} = ?`, query[name]);
    if (!isStaff(caller)) where("user = ? AND isHidden = 0", caller.id);
    const [created, id = ""] = query.cursor?.split("_") ?? [];
    if (created) where("(created, id) < (?, ?)", Number(created), id);

    const rows = this.#storage.exec<{ id: string; created: number; report: string }>(
      `SELECT id, created, report FROM tasks WHERE ${conditions.join(" AND ")}
       ORDER BY created DESC, id DESC LIMIT ?`,
      ...values,
      query.limit + 1,
    );
    const last = rows.length > query.limit ? rows[query.limit - 1] : undefined;
    const tasks = rows.slice(0, query.limit).map((row) => {
      const { task, forUser }: Report = JSON.parse(row.report);
      // A task that last reported under an earlier release has no `title` or `cachedTokens`.
      task.title ??= "";
      task.usage.cachedTokens ??= 0;
      const asks = task.asks.filter((ask) => mayAnswer(caller, ask));
      return isStaff(caller) ? task : { ...task, ...forUser, asks };
    });
    return { tasks, cursor: last ? `${last.created}_${last.id}` : null };
  }
}
