import { type Amount, excessOf, NO_AMOUNT, plus } from "../run/daily.ts";
import type { Clock, Storage } from "../util/platform.ts";
import { digest } from "../util/text.ts";
import { dayOf } from "../util/time.ts";

/** What each user's tasks have used today, as their reports tell it. */
export class Spending {
  readonly #exec: Storage["exec"];
  readonly #clock: Clock;

  constructor({ exec }: Storage, clock: Clock) {
    this.#exec = exec;
    this.#clock = clock;
  }

  add(user: string, spent: Amount): void {
    if (!excessOf(spent, NO_AMOUNT)) return;
    const [day, userHash] = [dayOf(this.#clock.now()), digest(user)];
    const sum = plus(this.#of(userHash), spent);
    this.#exec("DELETE FROM spending WHERE day < ?", day);
    this.#exec(
      "INSERT OR REPLACE INTO spending VALUES (?, ?, ?, ?, ?)",
      day,
      userHash,
      ...Object.values(sum),
    );
  }

  today(user: string): Amount {
    return this.#of(digest(user));
  }

  #of(userHash: string): Amount {
    const query = "SELECT modelCalls, tokens, costUsd FROM spending WHERE day = ? AND user = ?";
    return this.#exec<Amount>(query, dayOf(this.#clock.now()), userHash)[0] ?? NO_AMOUNT;
  }
}
