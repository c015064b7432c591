import { Buffer } from "node:buffer";
import type { ShownAsk } from "../api/ask.ts";
import { isAtRest } from "../api/status.ts";
import type { Summary } from "../api/task.ts";
import type { Amount } from "../run/daily.ts";
import { amountFrom, amountOf, NO_AMOUNT } from "../run/daily.ts";
import { askAsSeenBy, type Caller, isStaff, mayAnswer } from "../task/access.ts";
import type { Report } from "../task/views/report.ts";
import { required } from "../util/assert.ts";
import { LIMITS } from "../util/limits.ts";
import type { SqlValue, Storage } from "../util/platform.ts";
import type { Stored } from "./directory.ts";
import { type InboxQuery, inboxCondition, type Query, selectionOf } from "./selection.ts";
import { Titles } from "./titles.ts";

type Page = { tasks: Summary[]; cursor: string | null };

/** `created` is the number by which the list is ordered. */
type Row = { id: string; created: number };

type Columns = Record<string, SqlValue>;

const listedIn = (row: Columns | undefined): Summary | undefined =>
  row && (JSON.parse(String(row.report)) as Report).task;

/** An inbox's counts stop here, so that a page costs the same however many wait. */
const MOST_COUNTED = 1000;
/**
 * This is added to the time of a takeover, so that tasks which staff already have sort after those
 * that wait.
 */
const IN_HAND = 1e14;

const REMEMBERED_DELETIONS = 2000;

export type OpenAsk = ShownAsk & { taskId: string; agent: string; user: string };

/** The index of tasks and their open asks, as last reported. */
export class TaskIndex {
  readonly #storage: Storage;

  readonly #titles: Titles;
  /** When each task that was deleted a moment ago had been created. Its last report may still be on its way. */
  readonly #deleted = new Map<string, string>();
  readonly #onChange: (task: Summary, before: Summary | undefined) => void;

  constructor(storage: Storage, onChange: (task: Summary, before: Summary | undefined) => void) {
    this.#storage = storage;
    this.#titles = new Titles(storage);
    this.#onChange = onChange;
  }

  /**
   * Stores a task's report. Reports may come twice or late, so an older one never replaces a row.
   * A deleted chat may begin again under its id, and its reports are then newer whatever their `seq`.
   * Returns what the task has spent since its last report.
   */
  report(report: Report): Amount {
    const { task, due } = report;
    const { id, seq, status, agent, user, chat = null, traceId } = task;
    const stored = this.#row(id);
    const listed = listedIn(stored);
    const isSameTask = listed?.createdAt === task.createdAt;
    const isLate = listed && (isSameTask ? listed.seq > seq : listed.createdAt > task.createdAt);
    if (isLate || this.#deleted.get(id) === task.createdAt) return NO_AMOUNT;
    const known = isSameTask ? listed : undefined;
    const [before, now] = [amountOf(known?.usage ?? {}), amountOf(task.usage)];
    // A trial's asks are answered by whoever runs it, so they stay out of the inbox.
    const asks = task.trial ? 0 : task.asks.length;
    const row = {
      id,
      seq,
      status,
      agent,
      user,
      chat,
      traceId,
      asks,
      due,
      created: Date.parse(task.createdAt),
      updated: Date.parse(task.updatedAt),
      isHidden: Number(!report.forUser),
      report: JSON.stringify(report),
      takenBy: task.takeover?.by ?? null,
      place: placeInInbox(task),
      up: task.ratings?.up ?? 0,
      down: task.ratings?.down ?? 0,
      channel: task.channel ?? null,
      contact: task.contact ?? null,
      outcome: task.outcome ?? null,
      teams: JSON.stringify([...new Set(task.asks.flatMap(({ team }) => team ?? []))]),
      topic: task.review?.topic ?? null,
      waited: task.staffWaitSeconds === undefined ? null : 1,
    };
    const columns = Object.keys(row);
    // Cloudflare bills for each index that an update names, so it names only the columns that have changed.
    const changed = Object.entries(row).filter(([name, value]) => stored?.[name] !== value);
    if (!stored)
      this.#storage.exec(
        `INSERT INTO tasks (${columns}) VALUES (${columns.map(() => "?")})`,
        ...Object.values(row),
      );
    else if (changed.length > 0)
      this.#storage.exec(
        `UPDATE tasks SET ${changed.map(([name]) => `${name} = ?`)} WHERE id = ?`,
        ...changed.map(([, value]) => value),
        id,
      );
    // A row from before format 3 has no teams, and its title is not in the index.
    if (!known || known.title !== task.title || stored?.teams === null)
      this.#titles.replace(listed, task);
    this.#onChange(task, known);
    return amountFrom((measure) => Math.max(0, now[measure] - before[measure]));
  }

  /** Returns the task as it was listed. */
  forget(taskId: string): Summary | undefined {
    const listed = listedIn(this.#row(taskId));
    this.#storage.exec("DELETE FROM tasks WHERE id = ?", taskId);
    this.#titles.replace(listed, undefined);
    if (listed) this.#deleted.set(taskId, listed.createdAt);
    const [oldest = ""] = this.#deleted.keys();
    if (this.#deleted.size > REMEMBERED_DELETIONS) this.#deleted.delete(oldest);
    return listed;
  }

  #row(id: string): Columns | undefined {
    return this.#storage.exec<Columns>("SELECT * FROM tasks WHERE id = ?", id)[0];
  }

  /** A page of all tasks, for a backup. One that is at work changes without reporting, and so has no stamp. */
  stored(after: string): Stored[] {
    const query = "SELECT id, created, seq, status FROM tasks WHERE id > ? ORDER BY id LIMIT 1000";
    return this.#storage
      .exec<Row & Pick<Summary, "seq" | "status">>(query, after)
      .map(({ id, created, seq, status }) => ({
        name: id,
        stamp: isAtRest(status) ? `${created}-${seq}` : undefined,
      }));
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

  /** The tasks that need staff, longest waiting first, and then those that staff have in hand. */
  inbox(caller: Caller, query: InboxQuery): Page & { total: number; waiting: number } {
    const { exec } = this.#storage;
    const [condition, ...values] = inboxCondition(query);
    const from = `FROM tasks INDEXED BY tasks_in_inbox WHERE ${condition}`;
    const [place = 0, id = ""] = query.cursor?.split("_") ?? [];
    const rows = exec<Row>(
      `SELECT id, place AS created ${from} AND (place, id) > (?, ?) ORDER BY place, id LIMIT ?`,
      ...values,
      Number(place),
      id,
      query.limit + 1,
    );
    const count = (below: number): number =>
      exec<{ count: number }>(
        `SELECT count(*) AS count FROM (SELECT 1 ${from} AND place < ? LIMIT ${MOST_COUNTED})`,
        ...values,
        below,
      )[0]?.count ?? 0;
    const counts = { total: count(2 * IN_HAND), waiting: count(IN_HAND) };
    return { ...this.#read(caller, rows, query.limit), ...counts };
  }

  #page(caller: Caller, query: Query, onlyAsking: boolean): Page {
    const rows = this.#storage.exec<Row>(...selectionOf(caller, query, onlyAsking));
    return this.#read(caller, rows, query.limit);
  }

  #read(caller: Caller, rows: Row[], limit: number): Page {
    const { exec } = this.#storage;
    const tasks: Summary[] = [];
    let bytes = 0;
    for (const { id } of rows.slice(0, limit)) {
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

function placeInInbox({ trial, waitingSince, takeover }: Summary): number | null {
  if (trial) return null;
  if (waitingSince) return Date.parse(waitingSince);
  return takeover?.since ? IN_HAND + Date.parse(takeover.since) : null;
}

const STAFF_ONLY = {
  waitingSince: undefined,
  escalated: undefined,
  undelivered: undefined,
  outcome: undefined,
  review: undefined,
  staffWaitSeconds: undefined,
};

function listedFor(caller: Caller, { task, forUser }: Report): Summary {
  const asks = task.asks
    .filter((ask) => mayAnswer(caller, ask))
    .map((ask) => askAsSeenBy(caller, ask));
  if (isStaff(caller)) return task;
  const takeover = task.takeover && { name: task.takeover.name };
  return { ...task, ...forUser, asks, takeover, ...STAFF_ONLY };
}
