import { Buffer } from "node:buffer";
import { type Caller, isStaff, mayAnswer } from "../task/access.ts";
import type { Report } from "../task/views/report.ts";
import type { ShownAsk, Summary } from "../task/views/summary.ts";
import { required } from "../util/assert.ts";
import { LIMITS } from "../util/limits.ts";
import type { Storage } from "../util/platform.ts";
import { type Query, selectionOf } from "./selection.ts";

type Page = { tasks: Summary[]; cursor: string | null };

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

  tasks(caller: Caller, query: Query): Page {
    return this.#page(caller, query, false);
  }

  asks(caller: Caller, query: Query): { asks: OpenAsk[]; cursor: string | null } {
    const { tasks, cursor } = this.#page(caller, query, true);
    const asks = tasks.flatMap(({ id: taskId, agent, user, asks }) =>
      asks.map((ask) => ({ ...ask, taskId, agent, user })),
    );
    return { asks, cursor };
  }

  #page(caller: Caller, query: Query, onlyAsking: boolean): Page {
    const { exec } = this.#storage;
    const rows = exec<{ id: string; created: number }>(...selectionOf(caller, query, onlyAsking));
    const tasks: Summary[] = [];
    let bytes = 0;
    for (const { id } of rows.slice(0, query.limit)) {
      const [row] = exec<{ report: string }>("SELECT report FROM tasks WHERE id = ?", id);
      const { report } = required(row, "a listed task");
      bytes += Buffer.byteLength(report);
      if (bytes > LIMITS.pageBytes) break;
      tasks.push(listedFor(caller, JSON.parse(report)));
    }
    const last = rows.length > tasks.length ? rows[tasks.length - 1] : undefined;
    return { tasks, cursor: last ? `${last.created}_${last.id}` : null };
  }
}

function listedFor(caller: Caller, { task, forUser }: Report): Summary {
  // A task that last reported under an earlier release has no `title` or `cachedTokens`.
  task.title ??= "";
  task.usage.cachedTokens ??= 0;
  const asks = task.asks.filter((ask) => mayAnswer(caller, ask));
  return isStaff(caller) ? task : { ...task, ...forUser, asks };
}
