import type { TenantPort } from "../../task/host.ts";
import { tenantPartOf } from "../../task/host.ts";
import { required } from "../../util/assert.ts";
import type { Storage } from "../../util/platform.ts";
import type { Remote } from "../../util/remote.ts";
import { iso } from "../../util/time.ts";
import { isLookUp, topicOf } from "./topics.ts";

/** A search of a knowledge base after which its turn cited nothing. */
export type Miss = { taskId: string; seq: number; base: string; query: string; at: number };

const KEPT = 1000;

/** The searches for one topic. It shows the latest, and counts the tasks that made any. */
export type ShownMiss = Pick<Miss, "query" | "taskId"> & { id: string; at: string; count: number };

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
    const shown = [...this.#byTopic(base)].map(([id, group]) => {
      const { query, taskId, at } = required(group[0], "a group's latest search");
      return {
        id,
        query,
        taskId,
        at: iso(at),
        count: new Set(group.map((each) => each.taskId)).size,
      };
    });
    return shown.sort((one, other) => other.count - one.count).slice(0, limit);
  }

  dismiss(base: string, id: string): void {
    for (const { taskId, seq } of this.#byTopic(base).get(id) ?? []) {
      this.#exec("DELETE FROM misses WHERE taskId = ? AND seq = ?", taskId, seq);
    }
  }

  forget(taskId: string): void {
    this.#exec("DELETE FROM misses WHERE taskId = ?", taskId);
  }

  /** There are few enough to group as they are read, the latest first. */
  #byTopic(base: string): Map<string, Miss[]> {
    const all = this.#exec<Miss>("SELECT * FROM misses WHERE base = ? ORDER BY rowid DESC", base);
    const questions = all.filter(({ query }) => !isLookUp(query));
    return Map.groupBy(questions, ({ query }) => topicOf(query));
  }
}

export const missesIn = (tenant: Pick<TenantPort, "callPart">): Remote<Misses> =>
  tenantPartOf<Misses>(tenant, "knowledge");
