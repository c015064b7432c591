import type { Journal } from "../journal/journal.ts";

/** A message that a chat client sent, under the client's own names for it. */
export interface Sent {
  /** The `seq` of the message in the log. */
  seq: number;
  id: string;
  /** The client's name for the user's message before this one, where that is known to be so. */
  follows: string | null;
  attempt: string | null;
  textHash: string;
  /** 1 if the client is known by now to wrap its newest message in text of its own, and else 0. */
  isWrapped: number;
}

/** Finds the messages of a chat that still stand. A task that is yet to be stored has none. */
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
    return this.#find("follows = ?", id);
  }

  /** Adds a message with the next commit. What it replaces goes, with all that came after. */
  add({ seq, id, follows, attempt, textHash, isWrapped }: Sent, replaced?: Sent): void {
    const { exec } = this.#journal.host.storage;
    this.#journal.alsoWrite(() => {
      if (replaced) exec("DELETE FROM sent WHERE seq >= ?", replaced.seq);
      exec(
        "INSERT INTO sent VALUES (?, ?, ?, ?, ?, ?)",
        seq,
        id,
        follows,
        attempt,
        textHash,
        isWrapped,
      );
    });
  }

  #find(condition: string, value: string | number): Sent | undefined {
    const { committedStatus, host } = this.#journal;
    const query = `SELECT * FROM sent WHERE ${condition} ORDER BY seq DESC LIMIT 1`;
    return committedStatus && host.storage.exec<Sent>(query, value)[0];
  }
}
