import type { Journal } from "../journal/journal.ts";

/** A message that a chat client sent, and where it went. */
export interface Sent {
  /** Of the first event that it caused. */
  seq: number;
  id: string;
  /** The id of the user's message before it, if the client said. */
  follows: string | null;
  attempt: string | null;
  textHash: string;
  /** The turn that it starts. Null if it answered an ask. */
  turn: number | null;
}

/** The messages of a chat that still stand. A task that is yet to be stored has none. */
export class MessageIndex {
  readonly #journal: Journal;

  constructor(journal: Journal) {
    this.#journal = journal;
  }

  latest(before = Number.MAX_SAFE_INTEGER): Sent | undefined {
    return this.#find("seq < ?", before);
  }

  withId(id: string): Sent | undefined {
    return this.#find("id = ?", id);
  }

  following(id: string): Sent | undefined {
    return this.withId(id) && this.#find("follows = ?", id);
  }

  /** With the next commit. What it replaces goes, with all that came after. */
  add({ seq, id, follows, attempt, textHash, turn }: Sent, replaced?: Sent): void {
    const { exec } = this.#journal.host.storage;
    this.#journal.alsoWrite(() => {
      if (replaced) exec("DELETE FROM sent WHERE seq >= ?", replaced.seq);
      exec("INSERT INTO sent VALUES (?, ?, ?, ?, ?, ?)", seq, id, follows, attempt, textHash, turn);
    });
  }

  #find(condition: string, value: string | number): Sent | undefined {
    const { committedStatus, host } = this.#journal;
    const query = `SELECT * FROM sent WHERE ${condition} ORDER BY seq DESC LIMIT 1`;
    return committedStatus && host.storage.exec<Sent>(query, value)[0];
  }
}
