import type { Clock, Storage } from "../util/platform.ts";
import { digest } from "../util/text.ts";
import { DAY_MS, HOUR_MS } from "../util/time.ts";

/** The task is the user's own, or they have opened a socket to it. */
export type Tie = "own" | "socket";

/** A task's row is kept for this long, by which time the task has reported to the Tenant's index. */
const OWN_MS = 7 * DAY_MS;
/** One request can visit this many tasks, since its subrequests are limited. */
export const TASKS_PER_REQUEST = 900;

/**
 * Notes a user's tasks before they begin, at the gate that counts the user's messages anyway. Erasing a user
 * so finds a task that has yet to report, and revoking one finds their sockets.
 */
export class UserTasks {
  readonly #exec: Storage["exec"];
  readonly #clock: Clock;
  #tidiedAt = 0;

  constructor({ exec }: Storage, clock: Clock) {
    this.#exec = exec;
    this.#clock = clock;
    exec(
      "CREATE TABLE IF NOT EXISTS ties (user, tie, taskId, at, until, PRIMARY KEY (user, tie, taskId)) WITHOUT ROWID",
    );
  }

  add(user: string, tie: Tie, taskId: string, until = 0): void {
    const now = this.#clock.now();
    if (now - this.#tidiedAt > HOUR_MS) {
      this.#exec("DELETE FROM ties WHERE until < ?", now);
      this.#tidiedAt = now;
    }
    // Every message of a chat comes here, so a row that will last long enough is not written again.
    this.#exec(
      `INSERT INTO ties VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET at = excluded.at, until = max(until, excluded.until)
        WHERE tie = 'socket' OR excluded.until > until + ${DAY_MS}`,
      digest(user),
      tie,
      taskId,
      now,
      Math.max(until, now + OWN_MS),
    );
  }

  /**
   * The latest of a user's tasks. It gives one more than a request can visit, so that the caller
   * can tell whether more remain.
   */
  list(user: string, tie: Tie): string[] {
    const query = "SELECT taskId FROM ties WHERE user = ? AND tie = ? ORDER BY at DESC LIMIT ?";
    return this.#exec<{ taskId: string }>(query, digest(user), tie, TASKS_PER_REQUEST + 1).map(
      ({ taskId }) => taskId,
    );
  }

  /** The tasks that a deletion of all the user's tasks has had to leave, while it has others to try. */
  skipped(user: string): string[] {
    const query = "SELECT taskId FROM ties WHERE user = ? AND tie = 'skipped'";
    return this.#exec<{ taskId: string }>(query, digest(user)).map(({ taskId }) => taskId);
  }

  /** Adds to the skipped tasks. Those of a deletion that was given up are tidied away after a day. */
  skip(user: string, taskIds: string[]): void {
    const now = this.#clock.now();
    this.#exec(
      "INSERT OR IGNORE INTO ties SELECT ?, 'skipped', value, ?, ? FROM json_each(?)",
      digest(user),
      now,
      now + DAY_MS,
      JSON.stringify(taskIds),
    );
  }

  clearSkipped(user: string): void {
    this.#exec("DELETE FROM ties WHERE user = ? AND tie = 'skipped'", digest(user));
  }

  forget(user: string, taskIds: string[]): void {
    const query = "DELETE FROM ties WHERE user = ? AND taskId IN (SELECT value FROM json_each(?))";
    this.#exec(query, digest(user), JSON.stringify(taskIds));
  }
}
