import type { ServiceHost } from "./services.ts";

/** An object to back up. One whose `stamp` is as it was at the last backup has not changed since. */
export type Stored = { name: string; stamp?: string };

const PAGE = 1000;

/** Cloudflare cannot list objects, so a service that has one for each user notes here those that hold something. */
export class Directory {
  readonly #host: ServiceHost;

  constructor(host: ServiceHost) {
    this.#host = host;
    host.storage.exec(
      "CREATE TABLE IF NOT EXISTS objects (name TEXT PRIMARY KEY, stamp TEXT) WITHOUT ROWID",
    );
  }

  async note(name: string, stamp: string): Promise<void> {
    this.#host.storage.exec("REPLACE INTO objects VALUES (?, ?)", name, stamp);
  }

  async drop(name: string): Promise<void> {
    this.#host.storage.exec("DELETE FROM objects WHERE name = ?", name);
  }

  async list(after: string): Promise<Stored[]> {
    return this.#host.storage.exec<Stored>(
      `SELECT * FROM objects WHERE name > ? ORDER BY name LIMIT ${PAGE}`,
      after,
    );
  }
}
