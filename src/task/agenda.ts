import type { Rest } from "../run/decide.ts";
import type { Run, Tree } from "../run/tree.ts";

/** Which runs to ask next, and what the others are waiting for. All of it is derived. */
export class Agenda {
  readonly #timers = new Map<Run, Rest & { wakeAt: number }>();
  /** They want a call, and are in line for a connection. */
  #inLine = new Set<Run>();
  /** They want a call, and must wait for a lease or for another call's reservation. */
  readonly #held = new Set<Run>();

  /** Takes the next run to ask, forgetting what it waited for. */
  take(tree: Tree, mayCall: boolean): Run | undefined {
    const [run] = tree.touched.size === 0 && mayCall ? this.#inLine : tree.touched;
    if (!run) return undefined;
    tree.touched.delete(run);
    this.#timers.delete(run);
    this.#inLine.delete(run);
    this.#held.delete(run);
    return run;
  }

  rest(run: Run, rest: Rest): void {
    if (rest.wakeAt !== undefined) this.#timers.set(run, { ...rest, wakeAt: rest.wakeAt });
    if (rest.awaits === "budget") this.#held.add(run);
  }

  queueUp(run: Run): void {
    this.#inLine.add(run);
  }

  hold(run: Run): void {
    this.#held.add(run);
  }

  /** A call has ended or a lease has come, so those that were held go first in line. */
  releaseHeld(): void {
    if (this.#held.size === 0) return;
    this.#inLine = new Set([...this.#held, ...this.#inLine]);
    this.#held.clear();
  }

  /** Has the runs whose time has come asked again. */
  ring(tree: Tree, now: number): void {
    for (const [run, { wakeAt }] of this.#timers) {
      if (wakeAt > now) continue;
      this.#timers.delete(run);
      tree.touched.add(run);
    }
  }

  get wakeAt(): number {
    return this.#timers.values().reduce((first, { wakeAt }) => Math.min(first, wakeAt), Infinity);
  }

  /** Whether some run could move now, given a connection or a lease. */
  hasWork(tree: Tree): boolean {
    return tree.touched.size + this.#inLine.size + this.#held.size > 0;
  }

  /** Whether some run will go on by itself later, as opposed to timing out. */
  get hasLaterWork(): boolean {
    return this.#timers.values().some(({ awaits }) => awaits === "timer");
  }
}
