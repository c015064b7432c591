import { createHmac } from "node:crypto";
import type { Status } from "../../api/status.ts";
import type { Pinned } from "../../config/configs.ts";
import type { Config } from "../../config/schema.ts";
import type { Event, EventBody } from "../../run/events.ts";
import type { Ref, ValueStore, Values } from "../../run/values.ts";
import { required } from "../../util/assert.ts";
import { plainCopy } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import type { Caller } from "../access.ts";
import type { Host } from "../host.ts";
import { storeCheckpoints, storeMissingCheckpoints } from "./checkpoints.ts";
import { configName, SNAPSHOT, valueName, valuesIn } from "./names.ts";
import type { JournalReader } from "./reader.ts";
import { createdIn } from "./reader.ts";
import { type Blocks, packSnapshot, unpackSnapshot } from "./snapshot.ts";
import { statusOf } from "./state.ts";
import { Store } from "./store.ts";
import { type Snapshot, type TaskTurnContext, Timeline } from "./timeline.ts";

/** Snapshots may store this much for each event, so a task with a large state takes fewer of them. */
const SNAPSHOT_CHARS_PER_EVENT = 800;

const isResult = (event: Event): boolean => "call" in event && event.type !== "call.interrupted";

/**
 * Where an event belongs. By default it belongs to no run, and is stamped with the present time.
 */
export type Place = Partial<Pick<Event, "path" | "at" | "decided" | "card" | "isUpkeep">>;

/** A turn that has ended, by the `seq` of its first and last events. */
export interface EndedTurn {
  turn: number;
  first: number;
  last: number;
  configVersion: string;
  secrets?: Ref<string>;
}

/** What one commit made durable. */
export interface Commit {
  events: Event[];
  turns: EndedTurn[];
  /** Set if the status changed. */
  status?: Status;
}

/** A stored task, loaded. Events take effect in memory at once, and are stored by `commit`. */
export class Journal extends Timeline implements JournalReader {
  readonly store: Store;
  readonly host: Host;
  readonly #values: ValueStore;
  #unsaved: Event[] = [];
  #turns: EndedTurn[] = [];
  #writes: (() => void)[] = [];
  #configs = new Map<string, Config>();
  #status: Status | undefined;
  #lastSnapshot = { seq: 0, chars: 0 };
  #blocks: Blocks = [];
  #isClosed = false;
  /** The member of staff who makes the request in hand for the user, if one does. */
  actedBy: string | undefined;

  private constructor(
    from: Event<"task.created"> | Snapshot,
    values: ValueStore,
    store: Store,
    host: Host,
  ) {
    super(from, values, host.configs.extensions.features);
    this.store = store;
    this.host = host;
    this.#values = values;
  }

  /**
   * Begins a new task's journal, which is not stored before its first commit. `texts` are the
   * stored values and configs that a fork inherits.
   */
  static create(
    host: Host,
    make: (values: Values) => Event<"task.created">,
    texts = new Map<string, string>(),
  ): Journal {
    const store = new Store(host.storage, texts);
    const values = valuesIn(store);
    const created = make(values);
    const journal = new Journal(created, values, store, host);
    journal.#unsaved.push(created);
    journal.alsoWrite(() => store.create(crypto.randomUUID() + crypto.randomUUID()));
    return journal;
  }

  /** Loads a stored task. The store must already have been migrated to the present format. */
  static load(host: Host): Journal {
    const store = new Store(host.storage);
    const text = store.text(SNAPSHOT) ?? "{}";
    const values = valuesIn(store);
    const snapshot = unpackSnapshot(text, values);
    const journal = new Journal(snapshot ?? createdIn(store), values, store, host);
    journal.#blocks = snapshot?.blocks ?? [];
    journal.#lastSnapshot = { seq: journal.state.seq, chars: text.length };
    for (const event of store.events(journal.state.seq)) journal.fold(event);
    storeMissingCheckpoints(store, journal.state.seq);
    journal.#status = journal.status;
    return journal;
  }

  get status(): Status {
    return statusOf(this.state);
  }

  /** The status at the last commit. It is absent before the first commit. */
  get committedStatus(): Status | undefined {
    return this.#status;
  }

  get committedSeq(): number {
    return this.state.seq - this.#unsaved.length;
  }

  get isClosed(): boolean {
    return this.#isClosed;
  }

  /** Closes the journal, after which `commit` stores nothing. */
  close(): void {
    this.#isClosed = true;
  }

  /** The config of the open turn, or else of the last. */
  get config(): Config {
    return this.configAt(this.state.current?.configVersion ?? "");
  }

  configAt(version: string): Config {
    const config =
      this.#configs.get(version) ??
      this.host.configs.compile(this.store.text(configName(version)) ?? "{}");
    this.#configs.set(version, config);
    return config;
  }

  compile({ text }: Pinned): Config {
    return this.host.configs.compile(text);
  }

  events(after = 0): Iterable<Event> {
    return this.store.events(after);
  }

  event(seq: number): Event | undefined {
    return this.store.event(seq);
  }

  seqOfSent(clientId: string): number | undefined {
    return this.store.lastSent("id = ?", clientId)?.seq;
  }

  text(name: string): string | undefined {
    return this.store.text(name);
  }

  now(): number {
    return this.host.clock.now();
  }

  sign(text: string): string {
    const secret = required(this.store.meta("secret"), "the task's secret");
    return createHmac("sha256", secret).update(text).digest("hex");
  }

  /** Stores a config with the task, so that its turn never needs the Tenant. */
  pin({ version, text }: Pinned): void {
    if (version === this.state.current?.configVersion) return;
    this.#configs = new Map([[version, this.host.configs.compile(text)]]);
    this.alsoWrite(() => this.store.texts.add(configName(version), text));
  }

  contextAt(now: number): TaskTurnContext {
    return this.context(this.config, now);
  }

  append(given: EventBody, where: Place = {}): Event {
    const { state } = this;
    const body = this.features.reduce(
      (each, feature) => feature.amend?.(each, this) ?? each,
      given,
    );
    const turn = state.turn + (body.type === "turn.started" ? 1 : 0);
    const place = { seq: state.seq + 1, at: this.host.clock.now(), type: body.type, turn };
    // The event is copied here, so that what is folded is exactly what a later load reads.
    const event: Event = plainCopy({ ...place, ...where, actedBy: this.actedBy, ...body });
    this.inherit(event);
    return event;
  }

  /** Carries out a caller's request. If staff make it for a user, each event that it appends names them. */
  onRequest<Result>({ actedBy }: Caller, command: () => Result): Result {
    this.actedBy = actedBy;
    try {
      return command();
    } finally {
      this.actedBy = undefined;
    }
  }

  /** Adds the turn that has just ended to the next commit's `turns`. */
  closeTurn(): void {
    const { state } = this;
    const { firstSeq: first, configVersion, secrets } = required(state.current, "a turn to close");
    this.#turns.push({ turn: state.turn, first, last: state.seq, configVersion, secrets });
  }

  /** Overwrites the snapshot if it has fallen far enough behind. It is only a cache of folding. */
  storeSnapshotIfDue(): void {
    const { state, store, host } = this;
    const { seq, chars } = this.#lastSnapshot;
    const allowed =
      host.snapshotEvents ?? Math.max(LIMITS.snapshotEvents, chars / SNAPSHOT_CHARS_PER_EVENT);
    if (state.seq - seq <= allowed || this.#unsaved.length > 0 || this.#isClosed) return;
    const text = packSnapshot(this, this.#blocks);
    store.storage.transaction(() => {
      this.#storeValues();
      store.texts.replace(SNAPSHOT, text);
    });
    this.#lastSnapshot = { seq: state.seq, chars: text.length };
  }

  /** Adds an event that already has its `seq` and time, such as one that a fork copies. */
  inherit(event: Event): void {
    this.fold(event);
    this.#unsaved.push(event);
  }

  /** Adds a write to the next commit. */
  alsoWrite(write: () => void): void {
    this.#writes.push(write);
  }

  /** Stores all that is new, in one transaction with whatever `also` writes. */
  commit(also: (commit: Commit) => void): Commit | undefined {
    if (this.#unsaved.length === 0 || this.#isClosed) return undefined;
    const { status } = this;
    const commit = {
      events: this.#unsaved,
      turns: this.#turns,
      status: status === this.#status ? undefined : status,
    };
    this.store.storage.transaction(() => {
      for (const write of this.#writes) write();
      this.#storeValues();
      this.store.appendEvents(commit.events);
      storeCheckpoints(this.store, this.committedSeq, this.state.seq);
      if (commit.events.some(isResult)) this.store.clearCrashes();
      also(commit);
    });
    this.#unsaved = [];
    this.#turns = [];
    this.#writes = [];
    this.#status = status;
    return commit;
  }

  #storeValues(): void {
    for (const [id, text] of this.#values.takeUnsaved()) this.store.texts.add(valueName(id), text);
  }
}
