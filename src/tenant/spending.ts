import { type Amount, amountOf, NO_AMOUNT, plus } from "../run/daily.ts";
import type { Tally } from "../task/views/tally.ts";
import type { Clock, Storage } from "../util/platform.ts";
import { digest } from "../util/text.ts";
import { dayOf } from "../util/time.ts";

/** What each user's turns that ended today have used. It is for display: a `DailyBudget` enforces. */
export class Spending {
  readonly #exec: Storage["exec"];
  readonly #clock: Clock;

  constructor({ exec }: Storage, clock: Clock) {
    this.#exec = exec;
    this.#clock = clock;
  }

  add({ userHash, endedAt, cell }: Tally): void {
    const day = dayOf(this.#clock.now());
    if (!userHash || dayOf(endedAt) !== day || cell.all.modelCalls === 0) return;
    const sum = plus(this.#of(userHash), amountOf(cell.all));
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
