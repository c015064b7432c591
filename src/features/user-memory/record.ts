import type { ServiceHost } from "../../tenant/services.ts";
import { serviceName } from "../../tenant/services.ts";
import { LIMITS } from "../../util/limits.ts";
import { digest } from "../../util/text.ts";
import { DAY_MS, HOUR_MS, iso } from "../../util/time.ts";
import type { FactChange, UserFact } from "./run.ts";

/** A record looks at the config this often, since `retentionDays` may be set or shortened meanwhile. */
const RECHECK_MS = 7 * DAY_MS;

/** What is kept of one user beyond their tasks. Nothing is stored until there is something to keep. */
export class UserRecord {
  readonly #host: ServiceHost;

  constructor(host: ServiceHost) {
    this.#host = host;
  }

  /** Makes a change, if there is room for it, and gives the facts as they then are, oldest first. */
  async facts({ add, remove, grounds = [], until }: FactChange = {}): Promise<UserFact[]> {
    const { storage, clock } = this.#host;
    const { pinned, config } = await this.#host.current();
    const retentionDays = (!pinned.restore && config.retentionDays) || Infinity;
    const now = clock.now();
    const visitorEndsAt = Math.max(until ?? 0, this.#storedEnd() ?? 0) || Infinity;
    const endOf = ({ at }: UserFact): number =>
      Math.min(Date.parse(at) + retentionDays * DAY_MS, visitorEndsAt);

    const stored = this.#facts();
    for (const each of stored) {
      const isGone = endOf(each) <= now || remove === each.id || remove === each.fact;
      if (isGone) storage.exec("DELETE FROM facts WHERE id = ?", each.id);
    }
    if (add !== undefined) this.#pin(add, grounds);
    const facts = this.#facts();
    if (facts.length === 0) {
      if (stored.length > 0) await this.erase();
      return facts;
    }
    if (visitorEndsAt < Infinity && visitorEndsAt !== this.#storedEnd()) {
      storage.exec("CREATE TABLE IF NOT EXISTS visitor (id INTEGER PRIMARY KEY, endsAt INTEGER)");
      storage.exec("INSERT OR REPLACE INTO visitor VALUES (1, ?)", visitorEndsAt);
    }
    storage.setAlarm(Math.min(now + RECHECK_MS, ...facts.map(endOf)));
    await this.#list(digest(JSON.stringify([facts, this.#storedEnd()])));
    return facts;
  }

  /** Tells the directory of a change, for the next backup. If it cannot be reached, the next use or alarm tries again. */
  async #list(stamp: string): Promise<void> {
    const { storage, service } = this.#host;
    if (this.#rowsOf<{ stamp: string }>("listed")[0]?.stamp === stamp) return;
    const isNoted = await service("directory")
      .note(this.#name, stamp)
      .then(
        () => true,
        () => false,
      );
    // The record may have been erased meanwhile.
    if (!isNoted || this.#facts().length === 0) return;
    storage.exec("CREATE TABLE IF NOT EXISTS listed (id INTEGER PRIMARY KEY, stamp TEXT)");
    storage.exec("REPLACE INTO listed VALUES (1, ?)", stamp);
  }

  get #name(): string {
    return serviceName("user", this.#host.id);
  }

  async alarm(): Promise<void> {
    // The alarm is set first, so that the facts are looked at again if the config cannot be read now.
    if (this.#facts().length > 0) this.#host.storage.setAlarm(this.#host.clock.now() + HOUR_MS);
    await this.facts();
  }

  async erase(): Promise<void> {
    const isListed = this.#rowsOf("listed").length > 0;
    await this.#host.storage.wipe();
    // A name that stays behind only makes a backup look at an empty object.
    if (isListed)
      await this.#host
        .service("directory")
        .drop(this.#name)
        .catch(() => {});
  }

  /** A fact that is pinned again keeps its place, and is kept for longer. */
  #pin(fact: string, grounds: string[]): void {
    const { storage, clock } = this.#host;
    const others = this.#facts().filter((each) => each.fact !== fact);
    if (others.length >= LIMITS.userFacts) return;
    storage.exec(
      "CREATE TABLE IF NOT EXISTS facts (id TEXT UNIQUE, fact TEXT, at TEXT, grounds TEXT)",
    );
    storage.exec(
      "INSERT INTO facts VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET at = excluded.at",
      digest(fact),
      fact,
      iso(clock.now()),
      JSON.stringify(grounds),
    );
  }

  #storedEnd(): number | undefined {
    return this.#rowsOf<{ endsAt: number }>("visitor")[0]?.endsAt;
  }

  #facts(): UserFact[] {
    const rows = this.#rowsOf<Record<keyof UserFact, string>>("facts");
    return rows.map((row) => ({ ...row, grounds: JSON.parse(row.grounds) }));
  }

  #rowsOf<Row>(table: "facts" | "visitor" | "listed"): Row[] {
    const { exec } = this.#host.storage;
    const exists = exec("SELECT 1 FROM sqlite_master WHERE name = ?", table).length > 0;
    return exists ? exec<Row>(`SELECT * FROM ${table} ORDER BY rowid`) : [];
  }
}
