import type { SqlValue, Storage } from "./platform.ts";

export const META_TABLE = "meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID";

/** An object's `meta` table, which holds single values by name. `Fields` gives the type of each. */
export class MetaTable<Fields extends Record<keyof Fields, SqlValue>> {
  readonly #exec: Storage["exec"];

  constructor({ exec }: Storage) {
    this.#exec = exec;
  }

  get<Key extends keyof Fields & string>(key: Key): Fields[Key] | undefined {
    const query = "SELECT value FROM meta WHERE key = ?";
    return this.#exec<{ value: Fields[Key] }>(query, key)[0]?.value;
  }

  set<Key extends keyof Fields & string>(key: Key, value: Fields[Key]): void {
    this.#exec("INSERT OR REPLACE INTO meta VALUES (?, ?)", key, value);
  }
}
