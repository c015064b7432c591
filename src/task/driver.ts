import { decide, type Move } from "../run/decide.ts";
import type { Event, Fact } from "../run/events.ts";
import { deciderOf, type Run, type Tree } from "../run/tree.ts";
import { Agenda } from "./agenda.ts";
import { Bell } from "./bell.ts";
import { Calls } from "./calls.ts";
import type { Journal } from "./journal.ts";
import { Leases } from "./leases.ts";
import { logBug, logStatus } from "./log.ts";
import { Outbox } from "./outbox/outbox.ts";
import { Slice } from "./slice.ts";
import { Slot } from "./slot.ts";
import { isAtRest } from "./state.ts";

/** The one place where a task acts. */
export class Driver {
  readonly journal: Journal;
  readonly calls: Calls;
  /** Rings for those who watch the task: after each commit, and for each piece of text. */
  readonly news: Bell;
  readonly #wake: Bell;
  readonly #agenda = new Agenda();
  readonly #leases: Leases;
  readonly #slot: Slot;
  readonly #outbox: Outbox;
  #isInSlice = false;

  constructor(journal: Journal) {
    const { host, state } = journal;
    const onRoom = (): void => {
      this.#agenda.releaseHeld();
      this.#wake.ring();
    };
    this.journal = journal;
    this.news = new Bell(host.clock);
    this.#wake = new Bell(host.clock);
    this.#leases = new Leases(host, state.id, onRoom);
    this.#slot = new Slot(journal, this.#leases);
    this.#outbox = new Outbox(journal, this.#wake.ring);
    this.calls = new Calls(journal, this.news.ring, (run) => {
      this.#leases.release(run.path);
      onRoom();
    });
  }

  /** Works until the task rests or the slice is spent. Returns when to wake next, if ever. */
  async runSlice(): Promise<number> {
    const { host, state } = this.journal;
    const slice = new Slice(host.clock.now(), state.seq, host.sliceEvents);
    this.#isInSlice = true;
    try {
      this.calls.recover();
      for (;;) {
        const now = host.clock.now();
        this.#advance(slice, now);
        this.#commit();
        this.calls.launch();
        this.#slot.leaveIfAtRest();
        const deliveryAt = slice.hasTime(now)
          ? this.#outbox.deliverDue(now, this.#workAt)
          : Infinity;
        if (this.calls.size === 0 && !this.#leases.isAsking && !this.#outbox.isBusy) break;
        await this.#wake.wait(Math.min(this.#agenda.wakeAt, deliveryAt));
      }
      this.#slot.keepThrough(this.#workAt - host.clock.now());
    } finally {
      this.calls.abort();
      await this.#leases.finish();
      this.#isInSlice = false;
    }
    return Math.min(this.#workAt, this.#outbox.dueAt);
  }

  /** Commits what a request has appended, and sees that it is acted on. */
  accept(): void {
    const { storage, clock } = this.journal.host;
    this.#slot.enqueue();
    // A slice that dies is run again, so while one is running no other alarm is needed.
    this.#commit(() => this.#isInSlice || storage.setAlarm(clock.now()));
    this.#wake.ring();
  }

  /** For a task that is being deleted. */
  close(): void {
    this.journal.close();
    this.calls.abort();
    this.#leases.releaseAll();
    this.#wake.ring();
    this.news.ring();
  }

  /** Makes every move that can be made now. */
  #advance(slice: Slice, now: number): void {
    const { journal } = this;
    if (journal.tree) this.#agenda.ring(journal.tree, now);
    while (journal.tree && this.#mayMove(journal.tree, slice, now)) {
      const run = this.#agenda.take(journal.tree, this.calls.hasRoom && slice.mayCall(now));
      if (!run) break;
      this.#make(this.#decide(run, now), run, slice, now);
    }
    const goesOn = this.calls.size > 0 || this.#workAt === 0 || this.#agenda.hasLaterWork;
    if (!goesOn && !isAtRest(journal.status)) {
      journal.append({ type: "status.changed", status: "waiting" });
    }
  }

  #make(move: Move, run: Run, slice: Slice, at: number): void {
    const record = (fact: Fact, path: string): Event => {
      const decided = deciderOf(fact.type, path) === run.path || run.path;
      return this.journal.append(fact, { path, at, decided });
    };
    if (!("call" in move) && !run.call) this.#leases.release(run.path);

    if ("fact" in move) {
      record(move.fact, move.path);
    } else if ("abort" in move) {
      this.calls.abort(run);
    } else if ("awaits" in move) {
      this.#agenda.rest(run, move);
    } else if (!this.calls.hasRoom || !slice.mayCall(at)) {
      this.#agenda.queueUp(run);
    } else if (move.call.gate && !this.#leases.acquire(move.call.gate, run.path)) {
      this.#agenda.hold(run);
    } else {
      const started = { ...move.call.started, reserved: move.reserved } as Fact;
      this.calls.add(run, move.call, record(started, run.path));
      slice.countCall();
    }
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

  #mayMove(tree: Tree, slice: Slice, now: number): boolean {
    const { state, isClosed } = this.journal;
    if (isClosed || state.paused) return false;
    if (tree.root.stop) return true;
    const wantsSlot = slice.hasTime(now) && this.#agenda.hasWork(tree);
    return slice.mayRecord(state.seq) && this.#slot.admits(wantsSlot);
  }

  #commit(also?: () => void): void {
    const commit = this.journal.commit((made) => {
      this.#outbox.add(made);
      also?.();
    });
    if (commit?.status) logStatus(this.journal);
    if (commit) this.news.ring();
  }

  /** When the turn can next move: 0 for at once. */
  get #workAt(): number {
    const { tree, state } = this.journal;
    if (!tree || state.paused) return Infinity;
    return this.#agenda.hasWork(tree) ? 0 : this.#agenda.wakeAt;
  }
}
