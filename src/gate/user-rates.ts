import { type Refusal, refuse } from "../task/access.ts";
import type { Clock, Storage } from "../util/platform.ts";
import { digest } from "../util/text.ts";
import { Bucket } from "./bucket.ts";

const MINUTE_MS = 60_000;

/**
 * Users are spread over sixteen gates, so that no gate is a bottleneck and no user needs their own.
 */
export const gateForUser = (userId: string): string => `:users ${digest(userId)[0]}`;

export const gateForAddress = (address: string): string => `:visitors ${digest(address)[0]}`;

/** Limits how often each user starts a task or sends a message, or each address makes a visitor. */
export class UserRates {
  readonly #storage: Storage;
  readonly #clock: Clock;
  #tidiedAt = 0;

  constructor(storage: Storage, clock: Clock) {
    this.#storage = storage;
    this.#clock = clock;
    storage.exec("CREATE TABLE IF NOT EXISTS users (id TEXT PRIMARY KEY, owed, at) WITHOUT ROWID");
  }

  take(userId: string, allowance: number, periodMs = MINUTE_MS): Refusal | undefined {
    const { exec } = this.#storage;
    const now = this.#clock.now();
    if (now - this.#tidiedAt > MINUTE_MS) {
      // A bucket that was unused for its period is as full as a new one, so its row can go.
      exec("DELETE FROM users WHERE at < ?", now - periodMs);
      this.#tidiedAt = now;
    }
    const id = digest(userId);
    const bucket = Object.assign(
      new Bucket(),
      exec("SELECT owed, at FROM users WHERE id = ?", id)[0],
    );
    const waitMs = bucket.take(allowance, now, periodMs);
    if (waitMs > 0) {
      const refusal = refuse("rate_limited", `A user may send ${allowance} messages a minute.`);
      return { ...refusal, retryAfterSeconds: Math.ceil(waitMs / 1000) };
    }
    exec("INSERT OR REPLACE INTO users VALUES (?, ?, ?)", id, bucket.owed, bucket.at);
    return undefined;
  }
}
