// While a backup is being loaded, the Tenant's tables are not whole. So this stands in for it, with one table of its own.

import type { Pinned } from "../config/configs.ts";
import { numberOf } from "../config/configs.ts";
import type { Refusal } from "../task/access.ts";
import { refuse } from "../task/access.ts";
import type { Chunk } from "../util/dump.ts";
import { load } from "../util/dump.ts";
import type { Storage } from "../util/platform.ts";
import { metaOf, migrateTenant, TENANT_STORES } from "./schema.ts";

/** Which backup it is. */
export type BackupId = { deployment: string; at: string };

/** What Workers may have cached of the empty deployment, which the restored one must supersede. */
interface Loading extends BackupId {
  config: Pinned;
  restrictions: number;
  origin: string;
}

const TABLE = "restore";

export class Restore {
  readonly #storage: Storage;

  constructor(storage: Storage) {
    this.#storage = storage;
  }

  get loading(): Loading | undefined {
    const { exec } = this.#storage;
    const exists = exec("SELECT 1 FROM sqlite_master WHERE name = ?", TABLE).length > 0;
    return exists
      ? JSON.parse(exec<{ loading: string }>(`SELECT loading FROM ${TABLE}`)[0]?.loading ?? "")
      : undefined;
  }

  /** Begins a restore, or takes up one of the same backup that was interrupted. */
  begin(backup: BackupId, currentConfig: () => Pinned): Refusal | undefined {
    const { exec, transaction } = this.#storage;
    const { loading } = this;
    if (loading) {
      const isSame = loading.deployment === backup.deployment && loading.at === backup.at;
      return isSame
        ? undefined
        : refuse(
            "conflict",
            `A restore of another backup, from ${loading.at}, was interrupted here. Finish that one.`,
          );
    }
    const config = currentConfig();
    if (exec("SELECT 1 FROM tasks LIMIT 1").length > 0)
      return refuse(
        "conflict",
        "This deployment has tasks. Only one that has none can be restored into.",
      );
    const meta = metaOf(this.#storage);
    const begun: Loading = {
      ...backup,
      config,
      restrictions: meta.get("restrictions") ?? 0,
      origin: meta.get("origin") ?? "",
    };
    transaction(() => {
      exec(`CREATE TABLE ${TABLE} (loading TEXT)`);
      exec(`INSERT INTO ${TABLE} VALUES (?)`, JSON.stringify(begun));
    });
    return undefined;
  }

  take(chunk: Chunk): void {
    load(this.#storage, [TENANT_STORES], chunk, [TABLE]);
  }

  /** Notes a task that is being restored. It may be newer than the index, which then lacks it. */
  expect(taskId: string): void {
    this.#storage.exec("INSERT OR IGNORE INTO revisits VALUES (?)", taskId);
  }

  /** Makes the loaded tables the Tenant's. The sweep then visits each task, which lists it afresh and wakes it. */
  complete(): void {
    const { exec, transaction } = this.#storage;
    const { loading } = this;
    if (!loading) return;
    migrateTenant(this.#storage);
    const meta = metaOf(this.#storage);
    transaction(() => {
      exec("INSERT OR IGNORE INTO revisits SELECT id FROM tasks");
      meta.set("recoveringFrom", loading.at);
      meta.set("deployment", crypto.randomUUID());
      meta.set("origin", loading.origin);
      meta.set("restrictions", Math.max(meta.get("restrictions") ?? 0, loading.restrictions) + 1);
      supersede(this.#storage, loading.config);
      exec(`DROP TABLE ${TABLE}`);
    });
  }
}

/** A Worker never goes back to a lower version than it has seen, so the restored config may need a higher number. */
function supersede({ exec }: Storage, cached: Pinned): void {
  const [last] = exec<{ number: number; version: string }>(
    "SELECT number, version FROM configs ORDER BY number DESC LIMIT 1",
  );
  const number = numberOf(cached.version) + 1;
  if (!last || last.number >= number - 1) return;
  const version = last.version.replace(/^\d+/, String(number));
  exec(
    "INSERT INTO configs SELECT ?, ?, text, 'restore', at, version, NULL FROM configs WHERE number = ?",
    number,
    version,
    last.number,
  );
  exec(
    "INSERT INTO sources SELECT ?, source FROM sources WHERE version = ?",
    version,
    last.version,
  );
}
