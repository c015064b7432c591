import { createHmac } from "node:crypto";
import Big from "big.js";
import type { ServiceHost } from "../../tenant/services.ts";
import { required } from "../../util/assert.ts";
import { DAY_MS } from "../../util/time.ts";
import type { Claim } from "./claim.ts";

/** How a claim stands. `used` leaves the claim itself out. */
export interface Standing {
  used: number;
  fits: boolean;
}

/** A hold that has been released has no key. */
type Hold = { holder: string; key: string | null; amount: string; endsAt: number | null };

/** Each take also clears away this many holds that have ended, of keys that nobody asks about any more. */
const SWEPT_HOLDS = 20;

/**
 * The service that counts what calls have taken of caps. A take is one transaction. A hold is one
 * call's amount, and `totals` has their sum for each key, so a take costs the same however many there are.
 */
export class CapLedger {
  readonly #host: ServiceHost;
  readonly #secret: string;

  constructor(host: ServiceHost) {
    const { exec } = host.storage;
    this.#host = host;
    exec(
      "CREATE TABLE IF NOT EXISTS holds (holder TEXT PRIMARY KEY, key TEXT, amount TEXT, at, endsAt) WITHOUT ROWID",
    );
    exec("CREATE INDEX IF NOT EXISTS holds_by_key ON holds (key, at) WHERE key IS NOT NULL");
    exec("CREATE INDEX IF NOT EXISTS holds_by_end ON holds (endsAt) WHERE endsAt IS NOT NULL");
    exec("CREATE TABLE IF NOT EXISTS totals (key TEXT PRIMARY KEY, used TEXT) WITHOUT ROWID");
    exec("CREATE TABLE IF NOT EXISTS secret (id INTEGER PRIMARY KEY, secret TEXT)");
    exec("INSERT OR IGNORE INTO secret VALUES (1, ?)", crypto.randomUUID());
    this.#secret = required(
      exec<{ secret: string }>("SELECT secret FROM secret")[0],
      "a secret",
    ).secret;
  }

  async look(claim: Claim): Promise<Standing> {
    return this.#host.storage.transaction(() => this.#standingOf(claim));
  }

  /** Takes a claim's amount if it fits. The same holder may ask again, as after a crash or a wait, which only renews its hold. */
  async take(claim: Claim, holder: string): Promise<Standing> {
    return this.#host.storage.transaction(() => this.#take(claim, holder));
  }

  #take(claim: Claim, holder: string): Standing {
    const { storage, clock } = this.#host;
    const [now, key, amount] = [clock.now(), this.#keyOf(claim), String(claim.amount)];
    this.#dropWhere(`endsAt <= ? LIMIT ${SWEPT_HOLDS}`, now);
    const [earlier] = storage.exec<Hold>("SELECT * FROM holds WHERE holder = ?", holder);
    if (earlier?.key === null) return { ...this.#standingOf(claim), fits: false };

    // A hold that still counts keeps its place, even if the total has passed the cap since, as by an approval.
    const isKept =
      earlier?.key === key && earlier.amount === amount && (earlier.endsAt ?? Infinity) > now;
    this.#dropWhere("holder = ?", holder);
    const { used, fits } = this.#standingOf(claim);
    if (!fits && !isKept) return { used, fits };
    const endsAt = claim.days ? now + claim.days * DAY_MS : null;
    storage.exec("INSERT INTO holds VALUES (?, ?, ?, ?, ?)", holder, key, amount, now, endsAt);
    this.#add(key, new Big(amount));
    return { used, fits: true };
  }

  /** A row with no key stays for a day, so that a take which was still on its way takes nothing. */
  async release(holder: string): Promise<void> {
    const { storage, clock } = this.#host;
    storage.transaction(() => {
      this.#dropWhere("holder = ?", holder);
      storage.exec(
        "INSERT INTO holds (holder, endsAt) VALUES (?, ?)",
        holder,
        clock.now() + DAY_MS,
      );
    });
  }

  #standingOf(claim: Claim): Standing {
    const { amount, max, days, isApproved } = claim;
    const key = this.#keyOf(claim);
    const now = this.#host.clock.now();
    const since = days ? now - days * DAY_MS : 0;
    this.#dropWhere("key = ? AND at <= ? AND +endsAt <= ?", key, since, now);
    // What was taken under longer `days` is left out but not deleted, since this claim's config may be only a draft.
    const older = this.#host.storage.exec<Hold>(
      "SELECT amount FROM holds WHERE key = ? AND at <= ?",
      key,
      since,
    );
    const used = older.reduce((left, hold) => left.minus(hold.amount), this.#usedOf(key));
    return { used: used.toNumber(), fits: isApproved || used.plus(amount).lte(max) };
  }

  /** Without the secret, nobody who has a list of customers or orders can find their counts. */
  #keyOf({ key }: Claim): string {
    return createHmac("sha256", this.#secret).update(key).digest("base64url");
  }

  #usedOf(key: string): Big {
    const [total] = this.#host.storage.exec<{ used: string }>(
      "SELECT used FROM totals WHERE key = ?",
      key,
    );
    return new Big(total?.used ?? 0);
  }

  #add(key: string, amount: Big): void {
    const { exec } = this.#host.storage;
    const used = this.#usedOf(key).plus(amount);
    if (used.eq(0)) exec("DELETE FROM totals WHERE key = ?", key);
    else exec("INSERT OR REPLACE INTO totals VALUES (?, ?)", key, used.toString());
  }

  #dropWhere(condition: string, ...values: (string | number)[]): void {
    const { exec } = this.#host.storage;
    for (const { holder, key, amount } of exec<Hold>(
      `SELECT * FROM holds WHERE ${condition}`,
      ...values,
    )) {
      exec("DELETE FROM holds WHERE holder = ?", holder);
      if (key) this.#add(key, new Big(amount).neg());
    }
  }
}
