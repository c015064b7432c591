import { inTime } from "../../harness/transport.ts";
import type { Usage } from "../../run/budget.ts";
import { type Amount, amountOf, excessOf, NO_AMOUNT, plus } from "../../run/daily.ts";
import type { Reason } from "../../run/events.ts";
import { backoffMs } from "../../util/backoff.ts";
import { digest } from "../../util/text.ts";
import { dayOf } from "../../util/time.ts";
import { VISITOR } from "../access.ts";
import type { Journal } from "../journal/journal.ts";
import { isForkOrTrial, isStaffOnly, taskKeyOf, userOfTurn } from "../journal/state.ts";

/** What a task holds of one budget, for one day. */
interface Hold {
  budget: string;
  holder: string;
  day: number;
  granted: Amount;
  /** What calls have spent, and what those in flight have reserved. */
  used: Amount;
  /** Why the budget refused the last claim, until the turn has been stopped for it. */
  refusal?: Reason;
}

export const budgetOfUser = (user: string): string => `user ${digest(user)}`;

const LONGEST_WAIT_MS = 10_000;

/** Keeps a task's calls within the daily budgets that apply to it. It stores nothing: the budgets do. */
export class DailyHolds {
  /** When a budget that had no room, or gave no answer, may be asked again. */
  askAt = 0;
  isAsking = false;
  readonly #journal: Journal;
  readonly #onAnswer: () => void;
  readonly #holds = new Map<string, Hold>();
  /** The holds that each call in flight draws on, by its run's path. */
  readonly #calls = new Map<string, { holds: Hold[]; reserved: Amount }>();
  #waits = 0;

  constructor(journal: Journal, onAnswer: () => void) {
    this.#journal = journal;
    this.#onAnswer = onAnswer;
  }

  get isBlocked(): boolean {
    return this.isAsking || this.askAt > this.#journal.now();
  }

  /** Says whether a call may go now. If not, it asks the budgets for more, where that is due. */
  admit(reserved: Partial<Usage>): "go" | "wait" | Reason {
    const next = amountOf(reserved);
    const short = this.#holdsFor(next).filter((hold) =>
      excessOf(plus(hold.used, next), hold.granted),
    );
    if (short.length === 0) return "go";
    const refusal = short.find((hold) => hold.refusal)?.refusal;
    for (const hold of short) hold.refusal = undefined;
    // The task's own calls in flight may yet cost less than they reserved.
    if (refusal && this.#calls.size === 0) return refusal;
    if (refusal) this.#waitLonger();
    if (!this.isBlocked) void this.#ask(short, next);
    return "wait";
  }

  start(path: string, usage: Partial<Usage>): void {
    const reserved = amountOf(usage);
    const holds = this.#holdsFor(reserved);
    for (const hold of holds) hold.used = plus(hold.used, reserved);
    if (holds.length > 0) this.#calls.set(path, { holds, reserved });
  }

  /** Replaces what a call reserved with what it spent. If that is not known, it spent all of it. */
  end(path: string, usage: Partial<Usage> | undefined): void {
    const call = this.#calls.get(path);
    this.#calls.delete(path);
    if (!call || !usage) return;
    const change = plus(amountOf(usage), call.reserved, -1);
    for (const hold of call.holds) hold.used = plus(hold.used, change);
  }

  /** Gives back what is left. If a budget cannot be reached, that much stays spent. */
  async settle(): Promise<void> {
    const holds = [...this.#holds.values()];
    this.#holds.clear();
    await Promise.allSettled(
      holds.map(({ budget, holder, day, used }) =>
        inTime(
          this.#journal.host.service("budget", budget).settle({ holder, day, used }),
          this.#journal.host,
        ),
      ),
    );
  }

  #holdsFor(amount: Amount): Hold[] {
    if (!excessOf(amount, NO_AMOUNT)) return [];
    const { state } = this.#journal;
    const day = dayOf(this.#journal.now());
    return this.#budgets().map((budget) => {
      const key = `${budget} ${day}`;
      // The name has the journal's `seq`, which every call raises. So a task that restarts after a
      // crash never reuses a name under which it has already spent something.
      const holder = `${taskKeyOf(state)} ${state.seq} ${day}`;
      const hold = this.#holds.get(key) ?? {
        budget,
        holder,
        day,
        granted: NO_AMOUNT,
        used: NO_AMOUNT,
      };
      this.#holds.set(key, hold);
      return hold;
    });
  }

  #budgets(): string[] {
    const { config, state } = this.#journal;
    const isForUser = !isStaffOnly(state) && state.current?.author !== "staff";
    return [
      isForUser && config.userDaily && budgetOfUser(userOfTurn(state)),
      isForUser && userOfTurn(state).startsWith(VISITOR) && "visitors",
      // A fork or a trial may run under a config that lacks the tenant's budget.
      (config.daily || isForkOrTrial(state)) && "tenant",
    ].filter((budget) => typeof budget === "string");
  }

  async #ask(holds: Hold[], next: Amount): Promise<void> {
    this.isAsking = true;
    const answers = await Promise.all(holds.map((hold) => this.#claim(hold, next)));
    if (answers.every(Boolean)) this.#waits = 0;
    else this.#waitLonger();
    this.isAsking = false;
    this.#onAnswer();
  }

  /** Returns whether the budget gave a final answer. One that cannot be reached lets no call through. */
  async #claim(hold: Hold, next: Amount): Promise<boolean> {
    const { budget, holder, day, used } = hold;
    const asked = this.#journal.host.service("budget", budget).take({ holder, day, used, next });
    const answer = await inTime(asked, this.#journal.host).catch(() => undefined);
    if (!answer || "mustWait" in answer) return false;
    if ("granted" in answer) hold.granted = answer.granted;
    else hold.refusal = reasonFor(budget, answer.spent);
    return true;
  }

  #waitLonger(): void {
    const { host } = this.#journal;
    const waitMs = backoffMs(++this.#waits, { jitter: host.random() }, LONGEST_WAIT_MS);
    this.askAt = host.clock.now() + waitMs;
  }
}

function reasonFor(budget: string, measure: keyof Amount): Reason {
  const whose = { tenant: "The tenant's", visitors: "Visitors'" }[budget];
  return {
    code: whose ? "daily" : "userDaily",
    message: `${whose ?? "This user's"} ${measure} for today would not cover the next call.`,
  };
}
