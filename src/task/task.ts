import { isAtRest } from "../api/status.ts";
import type { Summary } from "../api/task.ts";
import { mergedOf } from "../run/feature.ts";
import { ROOT } from "../run/tree.ts";
import { type Chunk, type DumpPage, dump, load } from "../util/dump.ts";
import { LIMITS } from "../util/limits.ts";
import { type Caller, isRefusal, NO_TASK, type Refusal, refuse, usersBehind } from "./access.ts";
import { settleRestored, storesOfTask } from "./backup.ts";
import { type Reading, replyFrames } from "./chat/reply.ts";
import { type ChatRequest, takeChat } from "./chat/request.ts";
import { type Callback, callBack } from "./commands/callback.ts";
import type { Commands } from "./commands/commands.ts";
import { COMMANDS, commandsOf } from "./commands/commands.ts";
import type { Start } from "./commands/create.ts";
import { create } from "./commands/create.ts";
import { adopt, type Copy } from "./commands/fork.ts";
import type { Idempotency } from "./commands/idempotency.ts";
import { noteTaken, recognise } from "./commands/idempotency.ts";
import {
  type Deletion,
  dropPersonal,
  finishDeletion,
  isAbandoned,
  leaveTombstone,
  windDown,
} from "./deletion.ts";
import { CrashCounter } from "./driver/crashes.ts";
import { Driver } from "./driver/driver.ts";
import type { Grant } from "./driver/leases.ts";
import type { Host } from "./host.ts";
import { Journal } from "./journal/journal.ts";
import { migrate } from "./journal/migrations/index.ts";
import { fileName } from "./journal/names.ts";
import { mayOpen } from "./journal/state.ts";
import { Store } from "./journal/store.ts";
import { type Frame, follow } from "./views/feed.ts";
import { fileOf, type ShownFile } from "./views/messages.ts";
import type { Queries } from "./views/queries.ts";
import { QUERIES } from "./views/queries.ts";
import type { Report } from "./views/report.ts";
import { reportOf } from "./views/report.ts";
import { Sockets, type Subscription } from "./views/sockets.ts";
import { summaryOf } from "./views/summary.ts";
import { answeringRunOf } from "./while-waiting.ts";

/** One task, as its object hosts it. It is loaded at first use, and writes nothing until asked to. */
export class Task {
  readonly #host: Host;
  readonly #store: Store;
  readonly #sockets: Sockets;
  #driver: Driver | undefined;

  constructor(host: Host) {
    this.#host = host;
    this.#store = new Store(host.storage);
    this.#sockets = new Sockets(host.sockets);
  }

  /** Starts the task. If this is a repeat of the request that started it, it returns the task. */
  async start(caller: Caller, start: Start, waitSeconds = 0): Promise<Summary | Refusal> {
    if (this.#store.exists) return this.#repeatStart(caller, start.once, waitSeconds);
    const journal = create(this.#host, caller, start);
    const refusal = journal.onRequest(caller, () => COMMANDS.send(journal, caller, start));
    if (refusal) return refusal;
    this.#accept(new Driver(journal));
    return this.get(caller, waitSeconds);
  }

  /** Takes a chat client's request. The first one starts the task. */
  async chat(caller: Caller, request: ChatRequest): Promise<Reading | Refusal> {
    const driver = this.#store.exists ? this.#open(caller) : this.#newChat(caller, request);
    if (isRefusal(driver)) return driver;
    const { journal } = driver;
    const reading = journal.onRequest(caller, () => takeChat(journal, caller, request));
    if (!isRefusal(reading)) this.#accept(driver);
    return reading;
  }

  /** Becomes a fork of another task. */
  async adopt(caller: Caller, copy: Copy, waitSeconds = 0): Promise<Summary | Refusal> {
    if (this.#store.exists) return this.#repeatStart(caller, copy.once, waitSeconds);
    const journal = adopt(this.#host, copy);
    if (isRefusal(journal)) return journal;
    noteTaken(journal, caller, copy.once);
    this.#accept(new Driver(journal));
    return this.get(caller, waitSeconds);
  }

  async get(caller: Caller, waitSeconds = 0): Promise<Summary | Refusal> {
    const driver = this.#open(caller);
    if (isRefusal(driver)) return driver;
    const { journal, news } = driver;
    const { clock } = this.#host;
    const until = clock.now() + waitSeconds * 1000;
    const isOver = (): boolean => isAtRest(journal.status) || journal.isClosed;
    while (!isOver() && clock.now() < until) await news.wait(until, isOver);
    if (!journal.isClosed)
      return mayOpen(caller, journal.state) ? summaryOf(journal, caller) : NO_TASK;
    // The journal closed during the wait: the task was deleted, or a slice failed and it must be
    // loaded again.
    return this.get(caller, (until - clock.now()) / 1000);
  }

  /** Carries out a command, and answers with the task. */
  async change<Name extends keyof Commands>(
    name: Name,
    caller: Caller,
    request: Parameters<Commands[Name]>[2],
    waitSeconds = 0,
  ): Promise<Summary | Refusal> {
    const result = this.#perform(name, caller, request);
    return isRefusal(result) ? result : this.get(caller, waitSeconds);
  }

  /** Carries out a command, and answers with what that returns. */
  async perform<Name extends keyof Commands>(
    name: Name,
    caller: Caller,
    request: Parameters<Commands[Name]>[2],
  ): Promise<ReturnType<Commands[Name]> | Refusal> {
    return this.#perform(name, caller, request) as ReturnType<Commands[Name]> | Refusal;
  }

  /** Carries out a command as `perform` does. If there is no task yet, it first makes one, which is kept unless the command refuses. */
  async performOrBegin<Name extends keyof Commands>(
    name: Name,
    caller: Caller,
    request: Parameters<Commands[Name]>[2],
    start: Omit<Start, "input">,
  ): Promise<ReturnType<Commands[Name]> | Refusal> {
    const driver = this.#store.exists
      ? this.#open(caller)
      : new Driver(create(this.#host, caller, start));
    return this.#perform(name, caller, request, driver) as ReturnType<Commands[Name]> | Refusal;
  }

  async query<Name extends keyof Queries>(
    name: Name,
    caller: Caller,
    request: Parameters<Queries[Name]>[2],
  ): Promise<ReturnType<Queries[Name]> | Refusal> {
    const driver = this.#open(caller);
    if (isRefusal(driver)) return driver;
    const { journal } = driver;
    const queries = {
      ...mergedOf(journal.features, (feature) => feature.queries),
      ...QUERIES,
    } as Queries;
    return queries[name](journal, caller, request as never) as ReturnType<Queries[Name]>;
  }

  /** A file's record, and its content as pieces of base64. */
  file(caller: Caller, id: string): (ShownFile & { pieces: Iterable<string> }) | Refusal {
    const driver = this.#open(caller);
    const file = isRefusal(driver) ? driver : fileOf(driver.journal, caller, id);
    return isRefusal(file) ? file : { ...file, pieces: this.#store.texts.pieces(fileName(id)) };
  }

  follow(caller: Caller, after: number): AsyncGenerator<Frame> | Refusal {
    const driver = this.#open(caller);
    return isRefusal(driver) ? driver : follow(driver, caller, after);
  }

  reply(caller: Caller, reading: Reading): ReturnType<typeof replyFrames> | Refusal {
    const driver = this.#open(caller);
    return isRefusal(driver) ? driver : replyFrames(driver, caller, reading);
  }

  /**
   * Checks that the caller may have a socket, calls `open` to accept it, and sends it the events
   * after `after`.
   */
  subscribe<Opened>(
    caller: Caller,
    after: number,
    open: (subscription: Subscription) => Opened,
  ): Opened | Refusal {
    const driver = this.#open(caller);
    if (isRefusal(driver)) return driver;
    if (this.#sockets.count >= LIMITS.sockets) {
      return refuse("rate_limited", `A task may have ${LIMITS.sockets} sockets at once.`);
    }
    const { role, expiresAt = Infinity } = caller;
    const expiresFirst = expiresAt < this.#sockets.expiresAt;
    const opened = open({
      role,
      expiresAt: caller.expiresAt,
      seq: after,
      users: usersBehind(caller),
    });
    this.#sockets.flush(driver);
    // Each alarm sets the next one for the time when the first token expires. So an alarm is needed
    // now only if this token expires before all the others.
    if (expiresFirst) this.#host.storage.setAlarm(this.#host.clock.now());
    return opened;
  }

  async disconnect(...request: Parameters<Sockets["closeAllOf"]>): Promise<void> {
    this.#sockets.closeAllOf(...request);
  }

  async callBack(callback: Callback): Promise<{ settled: boolean } | Refusal> {
    const driver = this.#load();
    if (!driver) return NO_TASK;
    const result = callBack(driver.journal, callback);
    driver.accept();
    return result;
  }

  async delete(deletion: Deletion = {}): Promise<Refusal | undefined> {
    const driver = this.#load();
    if (!driver && deletion.dropsWebhooks && this.#store.exists) dropPersonal(this.#host);
    if (!driver) return NO_TASK;
    const { user } = driver.journal.state;
    if ((deletion.user ?? user) !== user)
      return refuse("forbidden", "This task is another user's.");
    if (windDown(driver.journal, deletion)) {
      driver.accept();
      return refuse(
        "conflict",
        "A write is unsettled, or is being undone. Ask again once that has ended, or answer its ask.",
      );
    }
    leaveTombstone(driver.journal, deletion);
    driver.close();
    this.#sockets.closeAsDeleted();
    return undefined;
  }

  /**
   * Sets the alarm, since a gate has granted a lease or the alarm may have been lost. One that was
   * not needed finds nothing to do. Returns whether the task exists.
   */
  async nudge(grant?: Grant): Promise<boolean> {
    if (!this.#store.exists) return false;
    this.#host.storage.setAlarm(this.#host.clock.now());
    if (grant) this.#load()?.noteGrant(grant);
    return !this.#store.meta("tombstone");
  }

  /**
   * Deletes the task if nothing has happened in it since that time, and staff are not needed. If it is
   * still stored afterwards, this gives its report, so that the Tenant never drops a task that exists.
   */
  async expire(before: number): Promise<Report | undefined> {
    const driver = this.#load();
    if (!driver) return undefined;
    const { journal } = driver;
    if (journal.state.updatedAt < before && isAbandoned(journal)) {
      for (const feature of journal.features) await feature.visitRecords?.(journal);
      // The user may have come back meanwhile.
      if (journal.state.updatedAt < before) await this.delete({ isExpired: true });
    }
    return this.#store.meta("tombstone") ? undefined : reportOf(journal, driver.workAt);
  }

  /** Gives a piece of the task for a backup. */
  async dump(cursor?: string): Promise<DumpPage | Refusal> {
    const journal = this.#load()?.journal;
    if (!journal) return NO_TASK;
    if (!cursor) for (const feature of journal.features) await feature.visitRecords?.(journal);
    return journal.isClosed
      ? NO_TASK
      : dump(this.#host.storage, storesOfTask(journal.features), cursor);
  }

  /** Takes a piece of a backup. The task does nothing until the Tenant wakes it. */
  async restore(chunk: Chunk): Promise<void> {
    this.#driver?.close();
    load(this.#host.storage, storesOfTask(this.#host.configs.extensions.features), chunk);
    const driver = chunk.isLast && this.#load();
    if (!driver) return;
    settleRestored(driver.journal);
    // Its outbox has changed in storage, so it must be loaded again.
    driver.close();
  }

  async alarm(): Promise<void> {
    if (!this.#store.exists) return;
    const { storage, clock } = this.#host;
    // The count is durable before the journal is read, since reading it may be what crashes.
    const crashes = this.#store.meta("crashes") ?? 0;
    const counter = new CrashCounter(this.#store);
    await counter.beginWork();

    const workAt = await this.#work(crashes, counter);
    const { state, tree } = this.#driver?.journal ?? {};
    if (state?.isExpired && !tree) await this.delete();
    this.#sockets.closeExpired(clock.now());
    const wakeAt = Math.min(workAt, this.#sockets.expiresAt);
    const tombstone = this.#store.meta("tombstone");
    if (tombstone) return finishDeletion(tombstone, crashes, this.#store, this.#host);
    storage.transaction(() => {
      this.#store.clearCrashes();
      // An alarm set for the present moment from within an alarm can stall.
      if (wakeAt < Infinity) storage.setAlarm(Math.max(wakeAt, clock.now() + 1));
    });
  }

  async #work(crashes: number, counter: CrashCounter): Promise<number> {
    // At this count even failing the turn has crashed, so the task rests until the sweep or a
    // request wakes it.
    if (crashes > 2 * LIMITS.crashes) return Infinity;
    const driver = this.#load();
    if (!driver) return Infinity;
    const { journal } = driver;
    if (crashes >= LIMITS.crashes && journal.tree && !journal.tree.root.stop) {
      const reason = {
        code: "crashLoop",
        message: `Its object crashed ${crashes} times in a row.`,
      };
      // If a second agent is answering the user while a call waits for staff, only that agent can
      // have crashed. It fails alone, and the call keeps waiting.
      const path = answeringRunOf(journal.tree)?.path ?? ROOT;
      journal.append({ type: "run.stopping", status: "failed", reason }, { path });
    }
    return driver.runSlice(counter);
  }

  #perform(
    name: keyof Commands,
    caller: Caller,
    request: unknown,
    driver = this.#open(caller),
  ): unknown {
    if (isRefusal(driver)) return driver;
    const { journal } = driver;
    const result = journal.onRequest(caller, () =>
      commandsOf(journal)[name](journal, caller, request as never),
    );
    if (!isRefusal(result)) this.#accept(driver);
    return result;
  }

  /** Answers a request that would begin the task, when it has begun already. */
  async #repeatStart(
    caller: Caller,
    idempotency: Idempotency | undefined,
    waitSeconds: number,
  ): Promise<Summary | Refusal> {
    const driver = this.#open(caller);
    if (isRefusal(driver)) return refuse("conflict", "This task is being deleted. Try again.");
    const seen = recognise(driver.journal, caller, idempotency);
    if (seen === "new") return refuse("conflict", "This task has already been started.");
    return seen === "repeat" ? this.get(caller, waitSeconds) : seen;
  }

  #newChat(caller: Caller, { history, ...request }: ChatRequest): Driver | Refusal {
    if (!request.said)
      return refuse("not_found", "There is no such chat. Begin it with a message.");
    return isRefusal(history)
      ? history
      : new Driver(create(this.#host, caller, { ...request, history }));
  }

  #accept(driver: Driver): void {
    driver.accept();
    if (driver !== this.#driver) this.#keep(driver);
  }

  #keep(driver: Driver): void {
    this.#driver = driver;
    driver.news.subscribe(() => this.#sockets.flush(driver));
  }

  #load(): Driver | undefined {
    if (this.#driver?.journal.isClosed) this.#driver = undefined;
    if (!this.#driver && this.#store.exists && !this.#store.meta("tombstone")) {
      migrate(this.#store, this.#host.clock.now());
      this.#keep(new Driver(Journal.load(this.#host)));
    }
    return this.#driver;
  }

  /** Loads the task for a caller. A user is told that somebody else's task does not exist. */
  #open(caller: Caller): Driver | Refusal {
    const driver = this.#load();
    if (!driver) return NO_TASK;
    return mayOpen(caller, driver.journal.state) ? driver : NO_TASK;
  }
}
