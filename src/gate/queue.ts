import type { Storage } from "../util/platform.ts";

/**
 * The tickets that wait at a gate. Users take turns: the queue is served in rounds, and each of a
 * user's tickets is in a later round than their last. It is stored, since those who wait are asleep.
 */
export class Queue {
  readonly #exec: Storage["exec"];

  constructor({ exec }: Storage) {
    this.#exec = exec;
    // Gates have no migrations, so the table keeps the name under which it was first stored.
    exec(
      "CREATE TABLE IF NOT EXISTS line (place INTEGER PRIMARY KEY, ticket TEXT UNIQUE, user TEXT, round INTEGER)",
    );
    exec("CREATE INDEX IF NOT EXISTS line_by_round ON line (round)");
    exec("CREATE INDEX IF NOT EXISTS line_by_user ON line (user, round)");
  }

  get first(): string | undefined {
    const query = "SELECT ticket FROM line ORDER BY round, place LIMIT 1";
    return this.#exec<{ ticket: string }>(query)[0]?.ticket;
  }

  /** A ticket that is queued already keeps its place. A user with none joins the next round. */
  join(ticket: string, user: string): void {
    this.#exec(
      `INSERT OR IGNORE INTO line (ticket, user, round) VALUES (?1, ?2, 1 + coalesce(
        (SELECT max(round) FROM line WHERE user = ?2), (SELECT min(round) FROM line), 0))`,
      ticket,
      user,
    );
  }

  leave(ticket: string): void {
    this.#exec("DELETE FROM line WHERE ticket = ?", ticket);
  }
}
