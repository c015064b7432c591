import { required } from "../util/assert.ts";
import type { JsonObject } from "../util/json.ts";
import { type Account, addUsage, openAccount, release, reserve, type Usage } from "./budget.ts";
import { type Ask, CANCELLED, type Event, type Outcome, type Spec, type Stop } from "./events.ts";
import type { FoldContext, Kind, Signal } from "./kind.ts";
import type { Ref } from "./values.ts";

/** An open run. One that has ended lives on only in its parent's state and in the journal. */
export interface Run {
  readonly path: string;
  readonly spec: Spec;
  readonly kind: Kind;
  readonly state: unknown;
  readonly parent: Run | undefined;
  readonly children: Set<Run>;
  /** How many children of each name it has started. */
  readonly visits: Map<string, number>;
  startedAt: number;
  readonly account: Account;
  /** With `isClaimed`, an answer has been given and waits to be checked, so nobody can give another. */
  ask?: Ask & { openedAt: number; isClaimed?: boolean };
  attempt?: { seq: number; at: number; reserved: Partial<Usage> };
  stop?: Stop;
  isSuspended?: boolean;
}

type PlainRun = Omit<Run, "kind" | "parent" | "children" | "visits"> & {
  visits: [string, number][];
};

/** A tree as JSON. Each list is oldest first, so a run comes after its parent. */
export interface TreeSnapshot {
  at: number;
  runs: PlainRun[];
  asking: string[];
  writing: string[];
}

export const ROOT = "";

export const parentPath = (path: string): string =>
  path.slice(0, Math.max(0, path.lastIndexOf("/")));

/** Whether `path` is the path `run` itself, or that of one of its descendants. */
export const isWithin = (path: string, run: string): boolean => `${path}/`.startsWith(`${run}/`);

export const isChildOfRoot = (path: string | undefined): boolean =>
  Boolean(path) && !path?.includes("/");

/**
 * Returns the path of the run that usually decides such an event: the parent for a start, and
 * otherwise the run itself.
 */
export const deciderOf = (type: Event["type"], path: string): string =>
  type === "run.started" ? parentPath(path) : path;

export function childPath(parent: Run, name: string): string {
  const visit = (parent.visits.get(name) ?? 0) + 1;
  const part = visit === 1 ? name : `${name}#${visit}`;
  return parent.path === ROOT ? part : `${parent.path}/${part}`;
}

/** A run and those above it, innermost first. */
export function* lineage(run: Run): Generator<Run> {
  for (let each: Run | undefined = run; each; each = each.parent) yield each;
}

/** The runs that are charged for what a run uses, innermost first. */
export function* budgetedLineage(run: Run): Generator<Run> {
  for (const each of lineage(run)) {
    yield each;
    if (each.kind.isUnbudgeted) return;
  }
}

/** The open runs of one turn. */
export class Tree {
  readonly runs = new Map<string, Run>();
  /** The runs that have an open ask, keyed by the ask's id, oldest first. */
  readonly asking = new Map<string, Run>();
  /**
   * The runs that must be asked for their next move, since something about them has changed. The
   * scheduler empties this set.
   */
  readonly touched = new Set<Run>();
  /** The runs whose side effect has begun. */
  readonly writing = new Set<Run>();
  readonly root: Run;
  readonly #kinds: Record<string, Kind>;
  readonly #context: FoldContext;
  #lastAt: number;

  /**
   * Begins a turn's tree, or restores one. The root's account is the task's, which outlives the turn.
   */
  constructor(
    kinds: Record<string, Kind>,
    context: FoldContext,
    account: Account,
    from: { spec: Spec; at: number } | TreeSnapshot,
  ) {
    this.#kinds = kinds;
    this.#context = context;
    this.#lastAt = from.at;
    if ("spec" in from) this.#open(ROOT, from.spec, undefined, account, from.at);
    else this.#restore(from, account);
    this.root = this.#at(ROOT);
  }

  toJSON(): TreeSnapshot {
    const runs = Array.from(this.runs.values(), ({ kind, parent, children, visits, ...run }) => ({
      ...run,
      visits: [...visits],
    }));
    const pathsOf = (some: Iterable<Run>): string[] => Array.from(some, ({ path }) => path);
    const [asking, writing] = [pathsOf(this.asking.values()), pathsOf(this.writing)];
    return { at: this.#lastAt, runs, asking, writing };
  }

  fold(event: Event): void {
    if (event.path === undefined) return;
    if (event.type === "run.started") {
      const parent = this.#at(parentPath(event.path));
      parent.visits.set(event.run.name, (parent.visits.get(event.run.name) ?? 0) + 1);
      this.#tell(parent, { type: "child.started", spec: event.run });
      this.#open(event.path, event.run, parent, openAccount(), event.at);
    } else {
      const run = this.#at(event.path);
      this.#charge(run, event);
      this.#tell(run, event);
      this.#apply(run, event);
    }
    this.#lastAt = event.at;
  }

  /** Tells every open run that it now belongs to a fork, in which its clock and its ask's start anew. */
  fork(state: Ref<JsonObject> | undefined, at: number): void {
    for (const run of this.runs.values()) {
      run.startedAt = at;
      if (run.ask?.expiresAt) run.ask.expiresAt += at - run.ask.openedAt;
      if (run.ask) run.ask.openedAt = at;
      this.#tell(run, { type: "forked", state: run.parent === this.root ? state : undefined });
    }
  }

  get hasUnsettledWrite(): boolean {
    return this.writing.values().some((run) => run.kind.effect?.(run.state) === "unsettled");
  }

  /** Marks a run and its descendants as stopping all at once, so that none starts anything more. */
  stop(run: Run, stop: Stop): void {
    run.stop ??= stop;
    this.touched.add(run);
    if (run.ask) run.ask.decisions = run.kind.decisionsWhenStopped?.(run.ask) ?? run.ask.decisions;
    // A run with a side effect keeps its children, because they find out whether the effect
    // happened.
    if (!run.kind.effect?.(run.state)) this.#stopChildren(run);
  }

  #apply(run: Run, event: Event): void {
    switch (event.type) {
      case "run.ended":
        this.#close(run, outcomeOf(event));
        break;
      case "run.stopping":
        this.stop(run, { status: event.status, reason: event.reason });
        break;
      case "run.suspended":
        run.isSuspended = true;
        break;
      case "children.stopping":
        this.#stopChildren(run);
        break;
      case "ask.opened":
        run.ask = { ...event.ask, openedAt: event.at };
        this.asking.set(event.ask.id, run);
        break;
      case "ask.answered":
      case "ask.closed":
        this.#closeAsk(run, event);
        break;
    }
  }

  #open(path: string, spec: Spec, parent: Run | undefined, account: Account, at: number): void {
    const state = this.#kindOf(spec).init(spec, this.#context);
    this.#add({ path, spec, state, visits: [], startedAt: at, account }, parent);
  }

  #restore({ runs, asking, writing }: TreeSnapshot, account: Account): void {
    for (const run of runs) {
      if (run.path === ROOT) this.#add({ ...run, account }, undefined);
      else this.#add(run, this.#at(parentPath(run.path)));
    }
    for (const run of asking.map((path) => this.#at(path))) {
      this.asking.set(required(run.ask, "an ask").id, run);
    }
    for (const path of writing) this.writing.add(this.#at(path));
  }

  #add(plain: PlainRun, parent: Run | undefined): void {
    const kind = this.#kindOf(plain.spec);
    const run: Run = { ...plain, kind, parent, children: new Set(), visits: new Map(plain.visits) };
    parent?.children.add(run);
    this.runs.set(run.path, run);
    this.touched.add(run);
  }

  #kindOf(spec: Spec): Kind {
    return required(this.#kinds[spec.kind], `the kind of run "${spec.kind}"`);
  }

  #close(run: Run, outcome: Outcome): void {
    this.runs.delete(run.path);
    this.touched.delete(run);
    this.writing.delete(run);
    if (!run.parent) return;
    run.parent.children.delete(run);
    const { spec, path } = run;
    const { spent, workMs } = run.account;
    this.#tell(run.parent, { type: "child.ended", spec, outcome, path, spent, workMs });
    const [sibling] = run.parent.children;
    if (sibling) this.touched.add(sibling);
    if (!sibling?.isSuspended || run.parent.children.size > 1) return;
    sibling.isSuspended = false;
    this.touchAll(sibling);
  }

  #closeAsk(run: Run, event: Event<"ask.answered" | "ask.closed">): void {
    const { ask } = run;
    run.ask = undefined;
    this.asking.delete(event.askId);
    if (!ask || event.type === "ask.closed") return;
    this.#tell(run, { type: "answered", ask, answer: event });
    if (ask.kind !== "limit" || !ask.reason) return;
    if (event.decision === "continue") {
      const { continued } = run.account;
      continued[ask.reason.code] = (continued[ask.reason.code] ?? 0) + 1;
      this.touchAll(run);
    } else {
      this.stop(run, { status: "stopped", reason: ask.reason });
    }
  }

  #charge(run: Run, event: Event): void {
    const reserved = "reserved" in event ? event.reserved : undefined;
    const usage = "usage" in event ? event.usage : undefined;
    if (!reserved && !usage) return;
    // The time of a crash is unknown and the wait for recovery was not work, so an interrupted
    // attempt counts as having ended at the event before.
    const endedAt = event.type === "call.interrupted" ? this.#lastAt : event.at;
    for (const { account } of budgetedLineage(run)) {
      if (reserved) reserve(account, reserved, event.at);
      if (usage && run.attempt) release(account, run.attempt.reserved, endedAt);
      if (usage) addUsage(account.spent, usage);
    }
    run.attempt = reserved && { seq: event.seq, at: event.at, reserved };
  }

  #stopChildren(run: Run): void {
    for (const child of run.children) this.stop(child, CANCELLED);
  }

  /** Marks a run and all its descendants, so that each is asked for its next move. */
  touchAll(run: Run): void {
    this.touched.add(run);
    for (const child of run.children) this.touchAll(child);
  }

  #tell(run: Run, signal: Signal): void {
    run.kind.fold(run.state, signal, this.#context);
    if (run.kind.effect?.(run.state)) this.writing.add(run);
    else this.writing.delete(run);
    this.touched.add(run);
  }

  #at(path: string): Run {
    const run = this.runs.get(path);
    if (!run) throw new Error(`The journal has an event for "${path}", which is not open.`);
    return run;
  }
}

export function outcomeOf(ended: Outcome): Outcome {
  const { output } = ended;
  return ended.status === "done"
    ? { status: "done", output }
    : { status: ended.status, reason: ended.reason, output };
}
