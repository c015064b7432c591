import type { Summary } from "../api/task.ts";
import { indexedFormOf } from "../search/terms.ts";
import type { Storage } from "../util/platform.ts";

/**
 * A title's key is its task's time, multiplied by this, plus the first bits of its id. Keys are thus in the order of the
 * list, and a search reads only one page of the matches.
 */
export const KEYS_PER_MS = 1024;

const keyOf = ({ id, createdAt }: Summary): number =>
  Date.parse(createdAt) * KEYS_PER_MS + (Number.parseInt(id.slice(0, 3), 16) >> 2);

/** JavaScript's numbers are bound as real ones, by which the index cannot look a key up. */
const WHOLE = "CAST(? AS INTEGER)";

/** The index of the words in tasks' titles. */
export class Titles {
  readonly #storage: Storage;

  constructor(storage: Storage) {
    this.#storage = storage;
    // Without this, the words of a deleted title would stay in the index until its next merge.
    if (storage.exec("SELECT 1 FROM titles_config WHERE k = 'secure-delete'").length === 0)
      storage.exec("INSERT INTO titles (titles, rank) VALUES ('secure-delete', 1)");
  }

  replace(before: Summary | undefined, task: Summary | undefined): void {
    const { exec } = this.#storage;
    if (before) {
      const key = keyOf(before);
      exec(
        `DELETE FROM titles WHERE rowid >= ${WHOLE} AND rowid < ${WHOLE} AND task = ?`,
        key,
        key + KEYS_PER_MS,
        before.id,
      );
    }
    if (!task?.title) return;
    // Two tasks of the same millisecond may have the same first bits.
    let key = keyOf(task);
    while (exec(`SELECT 1 FROM titles WHERE rowid = ${WHOLE}`, key).length > 0) key++;
    exec(
      `INSERT INTO titles (rowid, terms, task) VALUES (${WHOLE}, ?, ?)`,
      key,
      indexedFormOf(task.title),
      task.id,
    );
  }
}
