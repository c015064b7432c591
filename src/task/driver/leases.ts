import { watched } from "../../harness/transport.ts";
import { LIMITS } from "../../util/limits.ts";
import type { Host } from "../host.ts";

interface Lease {
  gate: string;
  /**
   * A lease is `unsure` while it is in line at the gate, or when it was kept from an earlier slice.
   * It must then be asked for again.
   */
  is: "unsure" | "asking" | "held";
  /** A call has been made under it. */
  isUsed?: true;
  cancelRenewal?: () => void;
}

const ASK_AGAIN_MS = 1000;

/**
 * Keeps the leases that one task has from gates, keyed by holder. A holder's ticket is the same
 * after a crash, so the task gets its leases back.
 */
export class Leases {
  readonly #leases = new Map<string, Lease>();
  readonly #messages = new Set<Promise<unknown>>();
  readonly #host: Host;
  readonly #taskId: string;
  readonly #onAnswer: () => void;

  constructor(host: Host, taskId: string, onAnswer: () => void) {
    this.#host = host;
    this.#taskId = taskId;
    this.#onAnswer = onAnswer;
  }

  get isAsking(): boolean {
    return this.#leases.values().some((lease) => lease.is === "asking");
  }

  holds(holder: string): boolean {
    return this.#leases.get(holder)?.is === "held";
  }

  hasAsked(holder: string): boolean {
    return this.#leases.has(holder);
  }

  /** Whether the task may ask this gate for another lease. It asks for no more than it can use. */
  mayAsk(gate: string): boolean {
    return (
      [...this.#leases.values()].filter((each) => each.gate === gate).length <
      LIMITS.concurrentCalls
    );
  }

  /**
   * Returns whether the lease is held. If it is not, this asks the gate, as far as `mayAsk` allows.
   */
  acquire(gate: string, holder: string): boolean {
    if (this.#leases.get(holder)?.gate !== gate) {
      this.release(holder);
      if (!this.mayAsk(gate)) return false;
    }
    const lease = this.#leases.get(holder) ?? { gate, is: "unsure" };
    this.#leases.set(holder, lease);
    if (lease.is === "unsure") void this.#ask(holder, lease);
    return lease.is === "held";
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
    this.#send(
      this.#inTime(this.#host.gate(lease.gate).release(this.#ticket(holder), !lease.isUsed)),
    );
  }

  releaseAll(): void {
    for (const holder of this.#leases.keys()) this.release(holder);
  }

  /** Keeps a lease past the end of the slice, with no renewals. */
  keepFor(holder: string, holdMs: number): void {
    const lease = this.#leases.get(holder);
    if (lease?.is !== "held") return;
    lease.cancelRenewal?.();
    lease.is = "unsure";
    this.#send(this.#request(holder, lease, holdMs + LIMITS.leaseMs));
  }

  /** Ends a slice: gives back what is held, and keeps places in line. */
  async finish(): Promise<void> {
    for (const holder of this.#leases.keys()) if (this.holds(holder)) this.release(holder);
    await Promise.all(this.#messages);
  }

  async #ask(holder: string, lease: Lease): Promise<void> {
    lease.is = "asking";
    // A gate that cannot be reached counts as a refusal, so that its limit is never exceeded.
    const isGranted = await this.#request(holder, lease, LIMITS.leaseMs).catch(
      () => new Promise((resume) => this.#host.clock.after(ASK_AGAIN_MS, () => resume(false))),
    );
    lease.is = isGranted ? "held" : "unsure";
    if (isGranted && this.#leases.get(holder) === lease) this.#renewLater(holder, lease);
    this.#onAnswer();
  }

  #renewLater(holder: string, lease: Lease): void {
    lease.cancelRenewal = this.#host.clock.after(LIMITS.leaseMs / 3, () => {
      this.#send(this.#request(holder, lease, LIMITS.leaseMs));
      this.#renewLater(holder, lease);
    });
  }

  #request(holder: string, { gate }: Lease, holdMs: number): Promise<boolean> {
    return this.#inTime(this.#host.gate(gate).acquire(this.#ticket(holder), holdMs));
  }

  #inTime<T>(answer: Promise<T>): Promise<T> {
    return watched(this.#host, (2 * LIMITS.gateWaitMs) / 1000, () => answer);
  }

  /** Tracks a message to a gate and ignores its failure, since a lease expires by itself. */
  #send(message: Promise<unknown>): void {
    const sent: Promise<unknown> = message.catch(() => {}).then(() => this.#messages.delete(sent));
    this.#messages.add(sent);
  }

  #ticket(holder: string): string {
    return `${this.#taskId} ${holder}`;
  }
}
