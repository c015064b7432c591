import type { TenantPort } from "../../task/host.ts";
import { tenantPartOf } from "../../task/host.ts";
import type { Storage } from "../../util/platform.ts";
import type { Remote } from "../../util/remote.ts";
import { iso } from "../../util/time.ts";

/** A search of a knowledge base after which its turn cited nothing. */
export type Miss = { taskId: string; seq: number; base: string; query: string; at: number };

const KEPT = 1000;

export type ShownMiss = Pick<Miss, "query" | "taskId"> & { at: string };

/** The latest searches of knowledge bases after which nothing was cited. Each goes when its task does. */
export class Misses {
  readonly #exec: Storage["exec"];

  constructor({ exec }: Storage) {
    this.#exec = exec;
  }

  add(misses: Miss[]): void {
    for (const { taskId, seq, base, query, at } of misses) {
      this.#exec(
        "INSERT OR IGNORE INTO misses VALUES (?, ?, ?, ?, ?)",
        taskId,
        seq,
        base,
        query,
        at,
      );
    }
    this.#exec("DELETE FROM misses WHERE rowid <= (SELECT max(rowid) FROM misses) - ?", KEPT);
  }

  list(base: string, limit: number): ShownMiss[] {
    const query = "SELECT taskId, query, at FROM misses WHERE base = ? ORDER BY rowid DESC LIMIT ?";
    return this.#exec<Miss>(query, base, limit).map((miss) => ({ ...miss, at: iso(miss.at) }));
  }

  forget(taskId: string): void {
    this.#exec("DELETE FROM misses WHERE taskId = ?", taskId);
  }
}

export const missesIn = (tenant: Pick<TenantPort, "callPart">): Remote<Misses> =>
  tenantPartOf<Misses>(tenant, "knowledge");
