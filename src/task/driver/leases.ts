import { inTime } from "../../harness/transport.ts";
import { backoffMs } from "../../util/backoff.ts";
import { LIMITS } from "../../util/limits.ts";
import type { Journal } from "../journal/journal.ts";
import type { StoredLease } from "../journal/store.ts";

/**
 * A gate's notice that it has granted a lease. A holder is a run's path, or the name of the task's
 * permit.
 */
export interface Grant {
  gate: string;
  holder: string;
}

interface Lease {
  gate: string;
  /** A lease is `kept` if it was held at the end of an earlier slice. It must then be confirmed. */
  is: "asking" | "waiting" | "held" | "kept";
  /** When a lease that is waiting may be asked for again. A grant sets it to 0. */
  askAt: number;
  /** How often in a row the gate could not be reached. */
  failures?: number;
  /** A call has been made under it. */
  isUsed?: true;
  cancelRenewal?: () => void;
}

export function partsOfTicket(ticket: string): { taskId: string; holder: string } {
  const space = ticket.indexOf(" ");
  return { taskId: ticket.slice(0, space), holder: ticket.slice(space + 1) };
}

/**
 * Keeps the leases that one task has from gates, or waits for, keyed by holder. A holder's ticket is
 * the same after a crash, so the task gets its leases back. What it waits for is stored, so that it
 * can sleep, need not ask again when it wakes, and can leave the queue if it is cancelled.
 */
export class Leases {
  readonly #leases: Map<string, Lease>;
  readonly #messages = new Set<Promise<unknown>>();
  readonly #journal: Journal;
  readonly #onAnswer: () => void;
  #stored: string;

  constructor(journal: Journal, onAnswer: () => void) {
    this.#journal = journal;
    this.#onAnswer = onAnswer;
    this.#stored = (journal.committedStatus && journal.store.meta("leases")) ?? "[]";
    const stored: StoredLease[] = JSON.parse(this.#stored);
    this.#leases = new Map(stored.map(({ holder, ...lease }) => [holder, lease]));
  }

  get isAsking(): boolean {
    return this.#leases.values().some((lease) => lease.is === "asking");
  }

  /** The next time at which some lease is to be asked for again. */
  get nextCheckAt(): number {
    const now = this.#now;
    return this.#leases
      .values()
      .filter(({ is, askAt }) => is === "waiting" && askAt > now)
      .reduce((first, { askAt }) => Math.min(first, askAt), Infinity);
  }

  holds(holder: string): boolean {
    return this.#leases.get(holder)?.is === "held";
  }

  has(holder: string): boolean {
    return this.#leases.has(holder);
  }

  /** Whether the holder can do nothing until its gate answers or wakes the task. */
  isBlocked(holder: string): boolean {
    const lease = this.#leases.get(holder);
    return lease?.is === "asking" || (lease?.is === "waiting" && lease.askAt > this.#now);
  }

  /** Whether the task may ask this gate for another lease. It asks for no more than it can use. */
  mayAsk(gate: string): boolean {
    const asked = [...this.#leases.values()].filter((each) => each.gate === gate);
    return asked.length < LIMITS.concurrentCalls;
  }

  /** Returns whether the lease is held. If it is not, this asks the gate, where that is due. */
  acquire(gate: string, holder: string): boolean {
    if (this.#leases.get(holder)?.gate !== gate) {
      this.release(holder);
      if (!this.mayAsk(gate)) return false;
    }
    const lease = this.#leases.get(holder) ?? { gate, is: "waiting", askAt: 0 };
    this.#leases.set(holder, lease);
    if (lease.is === "held" || this.isBlocked(holder)) return lease.is === "held";
    void this.#ask(holder, lease);
    // The leases are stored now. Otherwise a crash could leave the task waiting in a queue that the
    // gate has already taken it out of.
    this.#store();
    return false;
  }

  /** Notes that a lease is ready to be claimed. If nobody wants it any more, the slice gives it back. */
  noteGrant({ gate, holder }: Grant): void {
    const lease = this.#leases.get(holder) ?? { gate, is: "waiting", askAt: 0 };
    lease.askAt = 0;
    this.#leases.set(holder, lease);
    this.#store();
  }

  markUsed(holder: string): void {
    const lease = this.#leases.get(holder);
    if (lease) lease.isUsed = true;
  }

  release(holder: string): void {
    const lease = this.#leases.get(holder);
    if (!lease) return;
    lease.cancelRenewal?.();
    this.#leases.delete(holder);
    if (lease.is !== "held") this.#store();
    const gate = this.#journal.host.gate(lease.gate);
    this.#send(inTime(gate.release(this.#ticket(holder), !lease.isUsed), this.#journal.host));
  }

  releaseAll(): void {
    for (const holder of this.#leases.keys()) this.release(holder);
  }

  /** Keeps a lease past the end of the slice, with no renewals. */
  keepFor(holder: string, holdMs: number): void {
    const lease = this.#leases.get(holder);
    if (lease?.is !== "held") return;
    lease.cancelRenewal?.();
    lease.is = "kept";
    this.#send(this.#request(holder, lease, holdMs + LIMITS.leaseMs));
  }

  /** Ends a slice. It gives back what is held or no longer wanted, and stores the rest. */
  async finish(isWanted: (holder: string) => boolean): Promise<void> {
    for (const holder of this.#leases.keys()) {
      if (this.holds(holder) || !isWanted(holder)) this.release(holder);
    }
    this.#store();
    await Promise.all(this.#messages);
  }

  async #ask(holder: string, lease: Lease): Promise<void> {
    lease.is = "asking";
    lease.askAt = this.#now + LIMITS.lineCheckMs;
    try {
      lease.is = (await this.#request(holder, lease, LIMITS.leaseMs)) ? "held" : "waiting";
      lease.failures = 0;
    } catch {
      // A gate that cannot be reached counts as a refusal, so that its limit is never exceeded.
      lease.is = "waiting";
      lease.failures = (lease.failures ?? 0) + 1;
      const waitMs = backoffMs(lease.failures, { jitter: this.#journal.host.random() });
      lease.askAt = Math.min(lease.askAt, this.#now + waitMs);
    }
    if (lease.is === "held" && this.#leases.get(holder) === lease) this.#renewLater(holder, lease);
    this.#onAnswer();
  }

  #renewLater(holder: string, lease: Lease): void {
    lease.cancelRenewal = this.#journal.host.clock.after(LIMITS.leaseMs / 3, () => {
      this.#send(this.#request(holder, lease, LIMITS.leaseMs));
      this.#renewLater(holder, lease);
    });
  }

  #store(): void {
    const stored = [...this.#leases].flatMap(
      ([holder, { gate, is, askAt, failures }]): StoredLease[] =>
        is === "waiting" || is === "kept" ? [{ holder, gate, is, askAt, failures }] : [],
    );
    const text = JSON.stringify(stored);
    if (text === this.#stored || this.#journal.isClosed) return;
    this.#journal.store.setMeta("leases", text);
    this.#stored = text;
  }

  #request(holder: string, { gate }: Lease, holdMs: number): Promise<boolean> {
    const { host, state } = this.#journal;
    return inTime(
      host.gate(gate).acquire(this.#ticket(holder), holdMs, state.user),
      this.#journal.host,
    );
  }

  /** Tracks a message to a gate and ignores its failure, since a lease expires by itself. */
  #send(message: Promise<unknown>): void {
    const sent: Promise<unknown> = message.catch(() => {}).then(() => this.#messages.delete(sent));
    this.#messages.add(sent);
  }

  #ticket(holder: string): string {
    return `${this.#journal.state.id} ${holder}`;
  }

  get #now(): number {
    return this.#journal.now();
  }
}
