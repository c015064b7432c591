import type { Pinned } from "../config/configs.ts";
import { type Refusal, refuse } from "../task/access.ts";
import type { Clock, Storage } from "../util/platform.ts";
import { digest } from "../util/text.ts";

export const VERSION_TABLES = [
  "TABLE configs (number INTEGER PRIMARY KEY, version TEXT, text TEXT, by TEXT, at INTEGER, restores TEXT)",
  // The YAML has its own table, since a large document and its JSON would not fit in one row.
  "TABLE sources (version TEXT PRIMARY KEY, source TEXT)",
];

/** A valid config as JSON, and the YAML that it was written as, if it was. */
export interface Document {
  text: string;
  source?: string;
}

export interface Change {
  by: string;
  /** The version that the caller takes to be current. */
  expected?: string;
}

export interface VersionEntry {
  version: string;
  by: string;
  at: string;
  /** The version that a rollback brought back. */
  restores?: string;
}

const numberOf = (version: string): number => Number.parseInt(version, 10) || 0;

/** Versions begin with a number that rises. */
export const isNewer = (first: Pinned, second: Pinned): boolean =>
  numberOf(first.version) > numberOf(second.version);

/** Every version of the config. The last is the current one. */
export class Versions {
  readonly isNewlyDeployed: boolean = false;
  readonly #storage: Storage;
  readonly #clock: Clock;

  /**
   * `deployed` is the document in this deploy. If it differs from the last deploy's, it becomes the
   * current version.
   */
  constructor(storage: Storage, clock: Clock, deployed: Document | undefined) {
    this.#storage = storage;
    this.#clock = clock;
    if (!deployed) return;
    const hash = digest(deployed.text);
    this.isNewlyDeployed = !storage.exec(
      "SELECT 1 FROM meta WHERE key = 'deployed' AND value = ?",
      hash,
    )[0];
    if (!this.isNewlyDeployed) return;
    storage.transaction(() => {
      this.put(deployed, { by: "deploy" });
      storage.exec("INSERT OR REPLACE INTO meta VALUES ('deployed', ?)", hash);
    });
  }

  current(): Pinned {
    const query = "SELECT version, text FROM configs ORDER BY number DESC LIMIT 1";
    return this.#storage.exec<Pinned>(query)[0] ?? { version: "0", text: "" };
  }

  /**
   * Lists versions, newest first. With `before`, the list has only those older than that version.
   */
  list(limit: number, before?: string): VersionEntry[] {
    const query =
      "SELECT version, by, at, restores FROM configs WHERE number < ? ORDER BY number DESC LIMIT ?";
    return this.#storage
      .exec<VersionEntry & { at: number }>(
        query,
        before ? numberOf(before) : Number.MAX_SAFE_INTEGER,
        limit,
      )
      .map((row) => ({
        ...row,
        at: new Date(row.at).toISOString(),
        restores: row.restores ?? undefined,
      }));
  }

  /**
   * Finds a version by its name or number. With `back`, it finds the one that many versions
   * earlier.
   */
  find(version = this.current().version, back = 0): (Pinned & Document) | Refusal {
    const query =
      "SELECT version, text, source FROM configs LEFT JOIN sources USING (version) WHERE number = ?";
    const at = (number: number) => this.#storage.exec<Pinned & Document>(query, number)[0];
    const isKnown = [at(numberOf(version))?.version, `${numberOf(version)}`].includes(version);
    const found = isKnown ? at(numberOf(version) - back) : undefined;
    if (found) return { ...found, source: found.source ?? undefined };
    return refuse("not_found", `There is no version ${back > 0 ? "before " : ""}"${version}".`);
  }

  /**
   * Makes a document current. If its JSON is unchanged, no new version is made, but its YAML is
   * stored, so that edited comments are kept.
   */
  put(
    { text, source }: Document,
    { by, expected }: Change,
    restores: string | null = null,
  ): Pinned | Refusal {
    const { exec } = this.#storage;
    const current = this.current();
    if (current.version !== (expected ?? current.version)) {
      return refuse("stale", `The config has changed. It is now at version ${current.version}.`);
    }
    const number = numberOf(current.version) + 1;
    const version =
      current.text === text ? current.version : `${number}-${digest(text).slice(0, 8)}`;
    if (version !== current.version) {
      exec(
        "INSERT INTO configs VALUES (?, ?, ?, ?, ?, ?)",
        number,
        version,
        text,
        by,
        this.#clock.now(),
        restores,
      );
    }
    if (source) exec("INSERT OR REPLACE INTO sources VALUES (?, ?)", version, source);
    return { version, text };
  }
}
