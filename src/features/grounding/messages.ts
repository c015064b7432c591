import type { Event } from "../../run/events.ts";
import type { Storage } from "../../util/platform.ts";

/** Follows the log of messages in a table, to tell which have been edited away without reading the journal again. */
export class StandingMessages {
  readonly #exec: Storage["exec"];

  constructor({ exec }: Storage) {
    this.#exec = exec;
    exec(
      "CREATE TABLE IF NOT EXISTS standing_messages (seq INTEGER PRIMARY KEY, enteredAt INTEGER)",
    );
  }

  /** These are the four changes of `conversation/log.ts`. */
  fold({ seq, message, dropsFrom, cutsFrom, takesMessage }: Event): void {
    const exec = this.#exec;
    if (dropsFrom !== undefined)
      exec("DELETE FROM standing_messages WHERE enteredAt IS NULL AND seq >= ?", dropsFrom);
    if (cutsFrom !== undefined)
      exec(
        "DELETE FROM standing_messages WHERE enteredAt >= ? AND seq != ?",
        cutsFrom,
        takesMessage ?? 0,
      );
    if (takesMessage !== undefined)
      exec("UPDATE standing_messages SET enteredAt = ? WHERE seq = ?", seq, takesMessage);
    if (message && message.author !== "agent")
      exec("INSERT INTO standing_messages VALUES (?, ?)", seq, message.queued ? null : seq);
  }

  has(seq: number): boolean {
    return this.#exec("SELECT 1 FROM standing_messages WHERE seq = ?", seq).length > 0;
  }
}
