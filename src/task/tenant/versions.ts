import type { Clock } from "../../run/kind.ts";
import { digest } from "../../run/text.ts";
import type { Pinned } from "../config/configs.ts";
import type { Storage } from "../host.ts";

export const VERSION_TABLES = [
  "TABLE configs (number INTEGER PRIMARY KEY, version TEXT, text TEXT, by TEXT, at INTEGER)",
];

/** Versions begin with a number that rises. */
export const isNewer = (first: Pinned, second: Pinned): boolean =>
  Number.parseInt(first.version, 10) > Number.parseInt(second.version, 10);

/** Every version of the config. The last is the current one. */
export class Versions {
  readonly #storage: Storage;
  readonly #clock: Clock;

  /** `deployed` is the document in this deploy. If it differs from the last deploy's, it is put. */
  constructor(storage: Storage, clock: Clock, deployed: string) {
    this.#storage = storage;
    this.#clock = clock;
    const hash = digest(deployed);
    if (storage.exec("SELECT 1 FROM meta WHERE key = 'deployed' AND value = ?", hash)[0]) return;
    storage.transaction(() => {
      this.put(deployed, "deploy");
      storage.exec("INSERT OR REPLACE INTO meta VALUES ('deployed', ?)", hash);
    });
  }

  current(): Pinned {
    const query = "SELECT version, text FROM configs ORDER BY number DESC LIMIT 1";
    return this.#storage.exec<Pinned>(query)[0] ?? { version: "0", text: "" };
  }

  /** Putting the current document again makes no new version. */
  put(text: string, by: string): Pinned {
    const current = this.current();
    if (current.text === text) return current;
    const number = Number.parseInt(current.version, 10) + 1;
    const version = `${number}-${digest(text).slice(0, 8)}`;
    const query = "INSERT INTO configs VALUES (?, ?, ?, ?, ?)";
    this.#storage.exec(query, number, version, text, by, this.#clock.now());
    return { version, text };
  }
}
