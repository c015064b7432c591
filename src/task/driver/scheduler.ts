import type { Rest } from "../../run/decide.ts";
import type { Run, Tree } from "../../run/tree.ts";

/**
 * A queue holds runs that wait for the same thing. They are asked again one at a time, and only
 * while `isOpen` says that the thing is available.
 */
interface Queue {
  runs: Set<Run>;
  isOpen(): boolean;
  /** The runs wait for a gate, so they will go on without an answer from a person or a service. */
  isForLease?: true;
}

/**
 * Tracks which runs to ask for a move next, and what the others wait for. Nothing here is stored,
 * since asking every run again rebuilds it.
 */
export class Scheduler {
  readonly #timers = new Map<Run, Rest & { wakeAt: number }>();
  /** These runs want to make an attempt, and need only a free connection. */
  #ready = new Set<Run>();
  /** These runs want to make an attempt, but wait for budget that is reserved. */
  readonly #held = new Set<Run>();
  readonly #queues = new Map<string, Queue>();

  /** Takes the next run to ask, forgetting what it waited for. */
  take(tree: Tree, mayCall: boolean): Run | undefined {
    const run =
      first(tree.touched) ?? (mayCall ? (first(this.#ready) ?? this.#firstQueued()) : undefined);
    if (!run) return undefined;
    for (const place of [tree.touched, this.#timers, this.#ready, this.#held]) place.delete(run);
    for (const [name, { runs }] of this.#queues) {
      if (runs.delete(run) && runs.size === 0) this.#queues.delete(name);
    }
    return run;
  }

  rest(run: Run, rest: Rest, tree: Tree): void {
    if (rest.wakeAt !== undefined) this.#timers.set(run, { ...rest, wakeAt: rest.wakeAt });
    if (rest.awaits === "budget") this.#held.add(run);
    const { of: awaited } = rest;
    if (awaited) this.enqueue(run, `end ${awaited}`, { isOpen: () => !tree.runs.has(awaited) });
    if (rest.awaits !== "writes") return;
    // The queue is named after the writes that are under way. A run that must wait again therefore
    // joins a new queue, and does not block the runs behind it in the old one.
    const writing = new Set(tree.writing);
    const name = `writes ${Array.from(writing, ({ path }) => path).join(" ")}`;
    this.enqueue(run, name, { isOpen: () => !writing.isSubsetOf(tree.writing) });
  }

  markReady(run: Run): void {
    this.#ready.add(run);
  }

  enqueue(run: Run, name: string, queue: Omit<Queue, "runs">): void {
    const runs = this.#queues.get(name)?.runs ?? new Set();
    this.#queues.set(name, { ...queue, runs: runs.add(run) });
  }

  /** Makes the held runs ready, ahead of the others, since an attempt has ended. */
  releaseHeld(): void {
    if (this.#held.size === 0) return;
    this.#ready = new Set([...this.#held, ...this.#ready]);
    this.#held.clear();
  }

  /** Marks the runs whose timers are due, so that they are asked again. */
  wakeDue(tree: Tree, now: number): void {
    for (const [run, { wakeAt }] of this.#timers) {
      if (wakeAt > now) continue;
      this.#timers.delete(run);
      tree.touched.add(run);
    }
  }

  get wakeAt(): number {
    return this.#timers
      .values()
      .reduce((soonest, { wakeAt }) => Math.min(soonest, wakeAt), Infinity);
  }

  /** Whether some run could move now, given a connection or a lease. */
  hasWork(tree: Tree): boolean {
    return (
      tree.touched.size + this.#ready.size + this.#held.size > 0 || Boolean(this.#firstQueued())
    );
  }

  /** Whether some run will go on by itself later, as opposed to timing out. */
  get hasLaterWork(): boolean {
    return this.awaitsLease || this.#timers.values().some(({ awaits }) => awaits === "timer");
  }

  get awaitsLease(): boolean {
    return this.#queues.values().some(({ isForLease }) => isForLease);
  }

  #firstQueued(): Run | undefined {
    const queue = this.#queues.values().find(({ isOpen }) => isOpen());
    return queue && first(queue.runs);
  }
}

const first = (runs: Set<Run>): Run | undefined => runs.values().next().value;
