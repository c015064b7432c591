import type { FactChange, UserFact } from "../harness/context/user-facts.ts";
import { LIMITS } from "../util/limits.ts";
import { digest } from "../util/text.ts";
import { iso } from "../util/time.ts";
import type { ServiceHost } from "./services.ts";

/** What is kept of one user beyond their tasks. Nothing is stored until there is something to keep. */
export class UserRecord {
  readonly #host: ServiceHost;

  constructor(host: ServiceHost) {
    this.#host = host;
  }

  /** Makes a change, if there is room for it, and gives the facts as they then are, oldest first. */
  async facts({ add, remove, grounds = [] }: FactChange = {}): Promise<UserFact[]> {
    const { storage, clock } = this.#host;
    const known = this.#facts();
    const gone = known.find(({ id, fact }) => remove === id || remove === fact);
    if (gone) storage.exec("DELETE FROM facts WHERE id = ?", gone.id);
    if (add !== undefined && known.length < LIMITS.userFacts) {
      storage.exec(
        "CREATE TABLE IF NOT EXISTS facts (id TEXT UNIQUE, fact TEXT, at TEXT, grounds TEXT)",
      );
      storage.exec(
        "INSERT OR IGNORE INTO facts VALUES (?, ?, ?, ?)",
        digest(add),
        add,
        iso(clock.now()),
        JSON.stringify(grounds),
      );
    }
    return this.#facts();
  }

  erase(): Promise<void> {
    return this.#host.storage.wipe();
  }

  #facts(): UserFact[] {
    const { exec } = this.#host.storage;
    const exists = exec("SELECT 1 FROM sqlite_master WHERE name = 'facts'").length > 0;
    const rows = exists
      ? exec<Record<keyof UserFact, string>>("SELECT * FROM facts ORDER BY rowid")
      : [];
    return rows.map((row) => ({ ...row, grounds: JSON.parse(row.grounds) }));
  }
}
