import { decide, type Move } from "../../run/decide.ts";
import type { Event, Fact } from "../../run/events.ts";
import { deciderOf, type Run, type Tree } from "../../run/tree.ts";
import { Notifier } from "../../util/notifier.ts";
import type { Journal } from "../journal/journal.ts";
import { Outbox } from "../outbox/outbox.ts";
import { isAtRest } from "../status.ts";
import type { Live } from "../views/feed.ts";
import { Attempts } from "./attempts.ts";
import { Leases } from "./leases.ts";
import { logBug, logStatus } from "./log.ts";
import { Permit } from "./permit.ts";
import { startNextTurn, takeInputWhileWaiting } from "./queue.ts";
import { record } from "./record.ts";
import { Scheduler } from "./scheduler.ts";
import { Slice } from "./slice.ts";

/** The one place where a task acts. Once closed it is of no use, and the task must be loaded again. */
export class Driver implements Live {
  readonly journal: Journal;
  readonly news: Notifier;
  readonly #attempts: Attempts;
  readonly #wake: Notifier;
  readonly #scheduler = new Scheduler();
  readonly #leases: Leases;
  readonly #permit: Permit;
  readonly #outbox: Outbox;
  #isInSlice = false;

  constructor(journal: Journal) {
    const { host, state } = journal;
    const onRoom = (): void => {
      this.#scheduler.releaseHeld();
      this.#wake.notify();
    };
    this.journal = journal;
    this.news = new Notifier(host.clock);
    this.#wake = new Notifier(host.clock);
    this.#leases = new Leases(host, state.id, onRoom);
    this.#permit = new Permit(journal, this.#leases);
    this.#outbox = new Outbox(journal, this.#wake.notify);
    this.#attempts = new Attempts(journal, this.news.notify, (run) => {
      this.#leases.release(run.path);
      onRoom();
    });
  }

  get texts(): ReadonlyMap<number, string> {
    return this.#attempts.texts;
  }

  sync(): Promise<void> {
    return this.journal.host.storage.sync();
  }

  /** Works until the task rests or the slice is spent. Returns when to wake next, if ever. */
  async runSlice(): Promise<number> {
    const { clock } = this.journal.host;
    const slice = new Slice(this.journal);
    this.#isInSlice = true;
    try {
      this.#attempts.recover();
      for (;;) {
        const now = clock.now();
        this.#advance(slice, now);
        this.#commit();
        this.#attempts.launch();
        this.#permit.releaseIfAtRest();
        const deliveryAt = this.#outbox.deliverDue(now, this.#workAt, slice);
        if (this.#attempts.size === 0 && !this.#leases.isAsking && !this.#outbox.isBusy) break;
        await this.#wake.wait(Math.min(this.#scheduler.wakeAt, deliveryAt));
      }
      this.#permit.keepThrough(this.#workAt - clock.now());
    } catch (thrown) {
      this.close();
      throw thrown;
    } finally {
      await this.#leases.finish();
      this.#isInSlice = false;
    }
    return this.journal.isClosed ? 0 : Math.min(this.#workAt, this.#outbox.dueAt);
  }

  /** Commits what a request has appended, and sees that it is acted on. */
  accept(): void {
    const { storage, clock } = this.journal.host;
    startNextTurn(this.journal, clock.now());
    this.#permit.enqueue();
    if (this.#isInSlice) {
      // A slice that dies is run again, so no other alarm is needed.
      this.#commit();
      this.#wake.notify();
    } else {
      this.#commit(() => storage.setAlarm(clock.now()));
      // Should that alarm be lost, the Tenant's sweep must already know of the task.
      this.#outbox.deliverDue(clock.now(), this.#workAt, new Slice(this.journal));
    }
  }

  close(): void {
    this.journal.close();
    this.#attempts.abortAll();
    this.#leases.releaseAll();
    this.#wake.notify();
    this.news.notify();
  }

  /** Makes every move that can be made now. */
  #advance(slice: Slice, now: number): void {
    const { journal } = this;
    if (journal.tree) this.#scheduler.wakeDue(journal.tree, now);
    for (let { tree } = journal; tree; { tree } = journal) {
      this.#requestPermit(tree, slice, now);
      if (!this.#mayMove(tree, slice)) break;
      const run = this.#scheduler.take(tree, this.#attempts.hasRoom && slice.mayCall(now));
      if (run) this.#make(this.#decide(run, now), run, tree, slice, now);
      else if (this.#goesOn || !takeInputWhileWaiting(journal, now)) break;
      startNextTurn(journal, now);
    }
    if (!this.#goesOn && !isAtRest(journal.status)) {
      journal.append({ type: "status.changed", status: "waiting" });
    }
  }

  #make(move: Move, run: Run, tree: Tree, slice: Slice, at: number): void {
    const recordDecided = (fact: Fact, path: string): Event => {
      const decided = deciderOf(fact.type, path) === run.path ? true : run.path;
      return record(this.journal, fact, { path, at, decided });
    };
    if (!("attempt" in move) && !run.attempt) this.#leases.release(run.path);

    if ("fact" in move) {
      recordDecided(move.fact, move.path);
    } else if ("abort" in move) {
      this.#attempts.abort(run);
    } else if ("awaits" in move) {
      this.#scheduler.rest(run, move, tree);
    } else if (!this.#attempts.hasRoom || !slice.mayCall(at)) {
      this.#scheduler.markReady(run);
    } else if (move.attempt.gate && !this.#leases.acquire(move.attempt.gate, run.path)) {
      this.#awaitLease(run, move.attempt.gate);
    } else {
      const started = { ...move.attempt.started, reserved: move.reserved } as Fact;
      this.#attempts.add(run, move.attempt, recordDecided(started, run.path));
      slice.countCall();
    }
  }

  #awaitLease(run: Run, gate: string): void {
    if (this.#leases.hasAsked(run.path)) this.#scheduler.hold(run);
    else this.#scheduler.enqueue(run, gate, () => this.#leases.mayAsk(gate));
  }

  /** A bug fails the run that met it. */
  #decide(run: Run, now: number): Move {
    try {
      return decide(run, this.journal.contextAt(now));
    } catch (thrown) {
      if (run.stop) throw thrown;
      this.journal.append(logBug(this.journal, run, thrown), { path: run.path });
      return { awaits: "event" };
    }
  }

  /** Gets in line for a place among `runningTasks`, if that is all that the turn lacks. */
  #requestPermit(tree: Tree, slice: Slice, now: number): void {
    if (this.#isHalted(tree) || !slice.mayRecord) return;
    if (slice.hasTime(now) && this.#scheduler.hasWork(tree)) this.#permit.request();
    this.#permit.recordIfGranted();
  }

  /** A turn that is being stopped winds down whatever else holds. */
  #mayMove(tree: Tree, slice: Slice): boolean {
    if (this.#isHalted(tree)) return false;
    return Boolean(tree.root.stop) || (slice.mayRecord && this.#permit.isHeldIfNeeded);
  }

  /** A pause holds a turn still, but lets one that is cancelled end. */
  #isHalted(tree: Tree): boolean {
    return (
      this.journal.isClosed || (this.journal.state.paused && tree.root.stop?.status !== "cancelled")
    );
  }

  #commit(also?: () => void): void {
    try {
      const commit = this.journal.commit((made) => {
        this.#outbox.add(made);
        also?.();
      });
      if (commit?.status) logStatus(this.journal);
      if (commit) this.news.notify();
    } catch (thrown) {
      // What is in memory is now ahead of what is stored.
      this.close();
      throw thrown;
    }
  }

  /** Whether the turn will move again with no word from outside. */
  get #goesOn(): boolean {
    return this.#attempts.size > 0 || this.#workAt === 0 || this.#scheduler.hasLaterWork;
  }

  /** When the turn can next move: 0 for at once. */
  get #workAt(): number {
    const { tree } = this.journal;
    if (!tree || this.#isHalted(tree)) return Infinity;
    return this.#scheduler.hasWork(tree) ? 0 : this.#scheduler.wakeAt;
  }
}
