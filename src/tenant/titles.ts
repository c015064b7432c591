import type { Summary } from "../api/task.ts";
import { indexedFormOf } from "../search/terms.ts";
import type { Storage } from "../util/platform.ts";

/**
 * A title's key is its task's time and then the first five digits of its id. Keys are thus in the order of the list, and
 * a search reads only one page of the matches. A key is too large for JavaScript, so SQLite works it out.
 */
const KEY = "(CAST(? AS INTEGER) << 20) + CAST(? AS INTEGER)";

const keyOf = ({ id, createdAt }: Summary): number[] => [
  Date.parse(createdAt),
  Number.parseInt(id.slice(0, 5), 16) || 0,
];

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
    if (before) exec(`DELETE FROM titles WHERE rowid = ${KEY}`, ...keyOf(before));
    if (task?.title)
      exec(
        `REPLACE INTO titles (rowid, terms, task) VALUES (${KEY}, ?, ?)`,
        ...keyOf(task),
        indexedFormOf(task.title),
        task.id,
      );
  }
}
