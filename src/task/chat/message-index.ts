import type { Journal } from "../journal/journal.ts";

/** A message that a chat client sent, with the ids by which that client knows it. */
export interface Sent {
  /** The `seq` of the message in the log. */
  seq: number;
  id: string;
  /** The client's id for the user's previous message, or null if that link is not known. */
  follows: string | null;
  attempt: string | null;
  textHash: string;
  /**
   * This is 1 once the client is known to wrap its newest message in text of its own, and else 0.
   */
  isWrapped: number;
}

/**
 * Finds a chat's messages by the client's ids. It lacks those that an edit has taken off the
 * client's screen, and has none before the task's first commit.
 */
export class MessageIndex {
  readonly #journal: Journal;

  constructor(journal: Journal) {
    this.#journal = journal;
  }

  latest(before = Number.MAX_SAFE_INTEGER): Sent | undefined {
    return this.#journal.store.lastSent("seq < ?", before);
  }

  withId(id: string): Sent | undefined {
    return this.#journal.store.lastSent("id = ?", id);
  }

  following(id: string): Sent | undefined {
    return this.#journal.store.lastSent("follows = ?", id);
  }

  /** Adds a message with the next commit, and removes `replaced` and every message after it. */
  add({ seq, id, follows, attempt, textHash, isWrapped }: Sent, replaced?: Sent): void {
    const { exec } = this.#journal.host.storage;
    this.#journal.alsoWrite(() => {
      this.#journal.store.make("sent");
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
}
