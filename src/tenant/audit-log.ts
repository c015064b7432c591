import type { Action, AuditEntry } from "../task/outbox/audit.ts";
import type { Clock, Storage } from "../util/platform.ts";
import { iso } from "../util/time.ts";

export interface AuditPage {
  entries: (Action & { at: string })[];
  cursor: string | null;
}

/** Who did what, and when. Nothing is ever removed from it. */
export class AuditLog {
  readonly #exec: Storage["exec"];
  readonly #clock: Clock;
  #lastAt = 0;

  constructor({ exec }: Storage, clock: Clock) {
    this.#exec = exec;
    this.#clock = clock;
  }

  add(entries: AuditEntry[]): void {
    for (const { at, key, done } of entries) {
      this.#exec("INSERT OR IGNORE INTO audit VALUES (?, ?, ?)", at, key, JSON.stringify(done));
    }
  }

  /** Adds what is being done now, and returns its time, which is later than that of any such entry before. */
  addNow(done: Action): number {
    this.#lastAt = Math.max(this.#clock.now(), this.#lastAt + 1);
    this.add([{ at: this.#lastAt, key: "tenant", done }]);
    return this.#lastAt;
  }

  list({ cursor, limit }: { cursor?: string; limit: number }): AuditPage {
    const [at = Number.MAX_SAFE_INTEGER, key = ""] = cursor ? cursor.split("_") : [];
    const query = "SELECT * FROM audit WHERE (at, key) < (?, ?) ORDER BY at DESC, key DESC LIMIT ?";
    const rows = this.#exec<{ at: number; key: string; entry: string }>(
      query,
      Number(at),
      key,
      limit + 1,
    );
    const last = rows.length > limit ? rows[limit - 1] : undefined;
    return {
      entries: rows.slice(0, limit).map((row) => ({ at: iso(row.at), ...JSON.parse(row.entry) })),
      cursor: last ? `${last.at}_${last.key}` : null,
    };
  }
}
