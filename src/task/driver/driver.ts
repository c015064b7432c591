import { isAtRest } from "../../api/status.ts";
import { decide, type Move, stoppedFor } from "../../run/decide.ts";
import type { Event, EventBody, Reason } from "../../run/events.ts";
import { deciderOf, type Run, type Tree } from "../../run/tree.ts";
import { catching } from "../../util/json.ts";
import { Notifier } from "../../util/notifier.ts";
import { takeQueued } from "../intake.ts";
import type { Journal } from "../journal/journal.ts";
import { Outbox } from "../outbox/outbox.ts";
import type { Live } from "../views/feed.ts";
import { Admission, type Queue } from "./admission.ts";
import { Attempts } from "./attempts.ts";
import type { CrashCounter } from "./crashes.ts";
import type { Grant, Leases } from "./leases.ts";
import { logBug, logStatus } from "./log.ts";
import { type Permit, TASK_GATE } from "./permit.ts";
import { record } from "./record.ts";
import { Scheduler } from "./scheduler.ts";
import { Slice } from "./slice.ts";
import { fireDueTimers, nextTimerAt } from "./timers.ts";

/** No crash is counted before the alarm, so a request may do only the little that it takes to reach a first call. */
const HEAD_START_EVENTS = 12;

/**
 * The driver is the one place where a task acts. A closed driver cannot be used again, so the task
 * must then be reloaded.
 */
export class Driver implements Live {
  readonly journal: Journal;
  readonly news: Notifier;
  readonly #attempts: Attempts;
  readonly #wake: Notifier;
  readonly #scheduler = new Scheduler();
  readonly #admission: Admission;
  readonly #leases: Leases;
  readonly #permit: Permit;
  readonly #outbox: Outbox;
  #isInSlice = false;
  #timerAbort: AbortController | undefined;

  constructor(journal: Journal) {
    const { host } = journal;
    this.journal = journal;
    this.news = new Notifier(host.clock);
    this.#wake = new Notifier(host.clock);
    this.#admission = new Admission(journal, this.#wake.notify);
    this.#leases = this.#admission.leases;
    this.#permit = this.#admission.permit;
    this.#outbox = new Outbox(journal, this.#wake.notify, (also) => this.#commit(also));
    this.#attempts = new Attempts(journal, this.news.notify, (run, usage) => {
      this.#admission.noteEnd(run.path, usage);
      this.#scheduler.releaseHeld();
      this.#wake.notify();
      // A first call may end before the alarm has rung, and its result must not wait in memory for that.
      if (!this.#isInSlice) catching(() => this.#commit());
    });
  }

  get texts(): ReadonlyMap<number, string> {
    return this.#attempts.texts;
  }

  sync(): Promise<void> {
    return this.journal.host.storage.sync();
  }

  /** Works until the task rests or the slice is spent. Returns when to wake next, if ever. */
  async runSlice(crashes: CrashCounter): Promise<number> {
    const { clock } = this.journal.host;
    const slice = new Slice(this.journal);
    this.#isInSlice = true;
    try {
      this.#attempts.recover();
      for (;;) {
        if (nextTimerAt(this.journal) <= clock.now()) {
          this.#timerAbort = new AbortController();
          await fireDueTimers(this.journal, this.#timerAbort.signal);
          this.#timerAbort = undefined;
        }
        const now = clock.now();
        this.#advance(slice, now);
        this.#commit();
        this.#attempts.launch();
        this.#permit.releaseIfAtRest();
        const deliveryAt = this.#outbox.deliverDue(now, () => this.workAt, slice);
        if (this.#isOver(slice, now)) break;
        if (this.#attempts.size === 0) crashes.endWork();
        const { wakeAt } = this.#scheduler;
        await this.#wake.wait(Math.min(wakeAt, this.#admission.nextCheckAt, deliveryAt));
        if (this.workAt <= clock.now()) await crashes.beginWork();
      }
      this.journal.storeSnapshotIfDue();
      this.#permit.keepThrough(this.#turnMovesAt - clock.now(), this.#scheduler.awaitsLease);
    } catch (thrown) {
      this.close();
      throw thrown;
    } finally {
      await this.#admission.finish((holder) => this.#wantsLease(holder));
      this.#isInSlice = false;
    }
    return this.journal.isClosed ? 0 : Math.min(this.workAt, this.#outbox.dueAt);
  }

  /** Commits what a request has appended, and sees that it is acted on. */
  accept(): void {
    const { storage, clock } = this.journal.host;
    const wasIdle = !this.journal.tree;
    takeQueued(this.journal, clock.now());
    this.#permit.enqueue();
    if (this.#timerAbort && nextTimerAt(this.journal) > clock.now()) this.#timerAbort.abort();
    if (this.#isInSlice) {
      // Cloudflare runs an alarm again if it dies, so the running slice needs no further alarm.
      this.#commit();
      this.#wake.notify();
    } else {
      if (wasIdle && this.journal.tree) this.#beginTurn();
      this.#commit(() => storage.setAlarm(clock.now()));
      this.#attempts.launch();
      // The outbox does not wait for the alarm, so that the Tenant's sweep knows of the task if that
      // is lost.
      this.#outbox.deliverDue(clock.now(), () => this.workAt, new Slice(this.journal));
    }
  }

  /**
   * Notes that a gate has granted a lease. The caller must set the alarm, since only a slice can
   * claim the lease.
   */
  noteGrant(grant: Grant): void {
    const { tree } = this.journal;
    const run = tree?.runs.get(grant.holder);
    if (run) tree?.touched.add(run);
    this.#leases.noteGrant(grant);
    this.#wake.notify();
  }

  close(): void {
    this.journal.close();
    this.#attempts.abortAll();
    this.#timerAbort?.abort();
    this.#leases.releaseAll();
    this.#wake.notify();
    this.news.notify();
  }

  /**
   * Has a new turn's first call leave with the request's own commit, which spares its user the wait for an alarm and two
   * more writes. A call that must first ask a gate or a budget still waits for the alarm.
   */
  #beginTurn(): void {
    try {
      this.#advance(new Slice(this.journal, HEAD_START_EVENTS), this.journal.now());
    } catch (thrown) {
      this.close();
      throw thrown;
    }
  }

  /** Makes every move that can be made now. */
  #advance(slice: Slice, now: number): void {
    const { journal } = this;
    takeQueued(journal, now);
    if (journal.tree) this.#scheduler.wakeDue(journal.tree, now);
    for (let { tree } = journal; tree && !this.#isHalted(tree); { tree } = journal) {
      this.#requestPermit(tree, slice, now);
      const mayCall = this.#attempts.hasRoom && slice.mayCall(now);
      const run = this.#mayMove(tree, slice) && this.#scheduler.take(tree, mayCall);
      if (run) this.#make(this.#decide(run, now), run, tree, slice, now);
      else if (this.#goesOn || !takeQueued(journal, now, true)) break;
      takeQueued(journal, now);
    }
    if (!this.#goesOn && !isAtRest(journal.status)) {
      journal.append({ type: "status.changed", status: "waiting" });
    }
  }

  #make(move: Move, run: Run, tree: Tree, slice: Slice, at: number): void {
    const recordDecided = (body: EventBody, path: string): Event => {
      const decided = deciderOf(body.type, path) === run.path ? true : run.path;
      return record(this.journal, body, { path, at, decided });
    };
    if (!("attempt" in move) && !run.attempt) this.#leases.release(run.path);

    if ("record" in move) {
      recordDecided(move.record, move.path);
    } else if ("abort" in move) {
      this.#attempts.abort(run);
    } else if ("awaits" in move) {
      this.#scheduler.rest(run, move, tree);
    } else if (!this.#attempts.hasRoom || !slice.mayCall(at)) {
      this.#scheduler.markReady(run);
    } else {
      const obstacle = this.#admission.admit(run.path, move.attempt.gate, move.reserved);
      if (obstacle) this.#holdBack(run, obstacle, tree);
      else {
        const started = { ...move.attempt.started, reserved: move.reserved } as EventBody;
        this.#attempts.add(run, move.attempt, recordDecided(started, run.path));
        slice.countCall();
      }
    }
  }

  #holdBack(run: Run, obstacle: Queue | Reason, tree: Tree): void {
    if ("isOpen" in obstacle) {
      this.#scheduler.enqueue(run, obstacle.name, { ...obstacle, isForLease: true });
    } else {
      const stopping: EventBody = { type: "run.stopping", status: "stopped", reason: obstacle };
      const { path } = stoppedFor(run, tree.root, this.journal.contextAt(this.journal.now()));
      this.journal.append(stopping, { path });
    }
  }

  #wantsLease(holder: string): boolean {
    const { tree, status } = this.journal;
    if (holder === TASK_GATE) return this.#permit.isNeeded;
    return !isAtRest(status) && Boolean(tree?.runs.has(holder));
  }

  /**
   * Whether this alarm's slice of work can end. It waits for calls and admissions in flight. It
   * also waits for the outbox's deliveries, unless it has used up its allowance and the turn has
   * more to do: the next slice then starts at once, and the deliveries finish during it.
   */
  #isOver(slice: Slice, now: number): boolean {
    if (this.#attempts.size > 0 || this.#admission.isAsking) return false;
    return !this.#outbox.isBusy || (slice.isSpent(now) && this.workAt <= now);
  }

  /** Decides a run's next move. If deciding throws, that is a bug, and the run fails with it. */
  #decide(run: Run, now: number): Move {
    try {
      return decide(run, this.journal.contextAt(now));
    } catch (thrown) {
      if (run.stop) throw thrown;
      this.journal.append(logBug(this.journal, run, thrown), { path: run.path });
      return { awaits: "event" };
    }
  }

  /** Asks for one of the `runningTasks` permits, if the turn has work that it could do with one. */
  #requestPermit(tree: Tree, slice: Slice, now: number): void {
    if (!slice.mayRecord) return;
    if (slice.hasTime(now) && this.#scheduler.hasWork(tree)) this.#permit.request();
    this.#permit.recordIfGranted();
  }

  /**
   * Whether the turn may make a move. One that is being stopped needs no permit, and no room in the
   * slice, to wind down.
   */
  #mayMove(tree: Tree, slice: Slice): boolean {
    return Boolean(tree.root.stop) || (slice.mayRecord && this.#permit.isHeldIfNeeded);
  }

  /** Whether the turn must stand still. A pause halts it, but still lets a cancelled turn end. */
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
      // The state in memory is ahead of what is stored, so the task must be loaded again.
      this.close();
      throw thrown;
    }
  }

  /** Whether the turn will move again by itself, without a request or a callback. */
  get #goesOn(): boolean {
    const { tree } = this.journal;
    const hasWork = tree && !this.#isHalted(tree) && this.#scheduler.hasWork(tree);
    return hasWork || this.#attempts.size > 0 || this.#scheduler.hasLaterWork;
  }

  /** When the task next has work: 0 for at once, or Infinity if only a request can give it any. */
  get workAt(): number {
    return Math.min(this.#turnMovesAt, nextTimerAt(this.journal));
  }

  get #turnMovesAt(): number {
    const { tree } = this.journal;
    if (!tree || this.#isHalted(tree)) return Infinity;
    const checkAt = this.#admission.nextCheckAt;
    if (this.#permit.isAwaited) return checkAt;
    return this.#scheduler.hasWork(tree) ? 0 : Math.min(this.#scheduler.wakeAt, checkAt);
  }
}
