import type { Scope } from "../expr/expression.ts";
import type { JsonObject } from "../util/json.ts";
import type { Clock } from "../util/platform.ts";
import type { Bounds, Left, Need, Usage } from "./budget.ts";
import type {
  Answer,
  Ask,
  Event,
  EventBody,
  KindName,
  Kinds,
  Outcome,
  Reason,
  Spec,
  Stop,
} from "./events.ts";
import type { Feature } from "./feature.ts";
import type { Run } from "./tree.ts";
import type { Ref, Values } from "./values.ts";

/** A kind of run. Its state is whatever `fold` has made of the run's events. */
export interface Kind<S extends Spec = Spec, State = unknown, V extends RunContext = RunContext> {
  init(spec: S, context: FoldContext<V>): State;
  /**
   * Applies one signal. It changes `state`, which must stay plain JSON, and may change the task's
   * `shared`. It must do no I/O and read no config, and its cost must not grow with the history.
   */
  fold(state: State, signal: Signal, context: FoldContext<V>): void;
  /**
   * Says what the run wants now. It must change neither `state` nor `shared`, and is asked again
   * after each signal.
   */
  next(state: State, context: V): Intent | undefined;

  /** Returns the limits that hold for this run and all its descendants. */
  bounds?(state: State, context: Pick<V, "config">): Bounds;
  /** Says whether a child and its descendants must make no move for now. One that is being stopped still does. */
  holdsBack?(child: Spec, context: Pick<V, "features" | "shared">): boolean;
  /**
   * Says what the run must still do before it ends with this outcome. It is asked once the run has no attempt,
   * ask or child, whether the run chose to end or was stopped.
   */
  beforeEnd?(state: State, outcome: Outcome, context: V): Intent | undefined;
  /**
   * Says whether the run works beside a turn that must outlast it. A limit that it meets, even the whole
   * task's, then stops only this run.
   */
  isBeside?(state: State, context: Pick<V, "shared" | "turn" | "asking">): boolean;
  /** No budget above such a run bounds it, or is charged for it. */
  isUnbudgeted?: true;
  /** Returns the run's output so far, which it ends with if it is stopped. */
  partial?(state: State, context: V): Ref;
  /**
   * Works out its children's inputs, such as a prompt. They are computed when needed, because
   * storing them would make the journal repeat itself.
   */
  childInputs?(state: State, context: V): ChildInputs | undefined;
  /**
   * Returns the decisions that an open ask still allows once the run is told to stop. By default it
   * allows them all.
   */
  decisionsWhenStopped?(ask: Ask): string[];
  /**
   * Says whether the run has begun a side effect, and whether the outcome is known. Such a run is
   * told to stop but is never cut short, so that it can settle the effect.
   */
  effect?(state: State): "unsettled" | "settled" | undefined;
  /** The id by which the outside world knows the run. */
  callId?(context: V): string;
}

/** For each kind of child, a function that works out the input of such a child. */
export type ChildInputs = {
  [Name in KindName]?: (child: Kinds[Name]["spec"]) => Kinds[Name]["input"];
};

export interface ChildEnded {
  type: "child.ended";
  spec: Spec;
  outcome: Outcome;
  path: string;
  /** What the child and all its descendants used. */
  spent: Usage;
  workMs: number;
}

export type Signal =
  | Event
  | { type: "child.started"; spec: Spec }
  | ChildEnded
  | { type: "answered"; ask: Ask; answer: Answer }
  /**
   * The run goes on in a copy of its task. Only the turn's top-level graph is given `state`, the
   * values that the fork overrides.
   */
  | { type: "forked"; state?: Ref<JsonObject> };

export type Intent =
  | { start: Spec }
  | { ask: Omit<Ask, "id"> }
  /** Records an event that the run has decided on. With `need`, the budget must allow it first. */
  | { note: EventBody; need?: Need }
  /** Ends the run. Its open ask is closed, its attempt aborted and its children stopped first. */
  | { end: Outcome }
  /** The run has reached a limit of its own, and stops or asks as its bounds say. */
  | { limit: Reason }
  | { attempt: Attempt }
  /** The run sleeps until this time, and its task counts as running meanwhile. */
  | { until: number }
  /** The run waits for something from outside, and is asked again at this time if nothing comes. */
  | { deadline: number }
  /** The run is asked again once one of the runs in `TurnContext.writing` has ended. */
  | { awaits: "writes" }
  /** The run is asked again once the run at this path has ended. */
  | { awaits: "end"; of: string };

/** One attempt to reach the outside world: the only I/O that a run has. */
export interface Attempt {
  /** This event is recorded, with the attempt's reservation, before anything is sent. */
  started: Unstamped<EventBody>;
  /** What the attempt needs from the budget. It is absent if no budget applies to the attempt. */
  need?: Need;
  /** The gate whose lease the attempt must hold. */
  gate?: string;
  /** The prompt that is sent. `started` has only its hash, so replay reads the prompt from here. */
  prompt?: unknown;
  /**
   * Does the I/O. It must return every failure as an event, and end soon after `io.signal` aborts.
   */
  perform(io: Io): Promise<Unstamped<EventBody>>;
}

/** An event's body, less the fields that the driver fills in. */
export type Unstamped<F> = F extends unknown ? Omit<F, "reserved" | "call"> : never;

export interface Io extends Values {
  signal: AbortSignal;
  clock: Clock;
  random(): number;
  /** The part of `need.output` that the budget could grant. */
  outputTokens: number;
}

/** Whom a turn works for. */
export interface User {
  id: string;
  claims: JsonObject;
  permissions: string[];
}

/** What is the same for every run of a turn, at one moment. */
export interface TurnContext extends Values {
  config: { askTimeoutSeconds?: number };
  features: readonly Feature[];
  /** What runs leave for later runs of the same task. Only `init` and `fold` change it. */
  shared: object;
  taskId: string;
  /**
   * Identifies this task alone. `taskId` does not, since a deleted chat can begin again under the
   * same id.
   */
  taskKey: string;
  /** The runs of the turn that have begun a side effect, and not yet ended. */
  writing: Iterable<Run>;
  /** The open runs of the turn by their paths, and those of them that have an open ask. */
  runs: ReadonlyMap<string, Run>;
  asking: ReadonlyMap<string, Run>;

  turn: number;
  user: User;
  /** What every expression sees. */
  scope: Scope;
  /** The time and `seq` that the next event will have. */
  now: number;
  seq: number;
}

export type FoldContext<V extends RunContext = RunContext> = Pick<
  V,
  "features" | "shared" | "turn" | "seq" | keyof Values
>;

export interface RunContext extends TurnContext {
  path: string;
  startedAt: number;
  stopping: Stop | undefined;
  /** Whether the run has an attempt in flight, an open ask or an open child. */
  occupied: boolean;
  /** How many children are open. */
  children: number;
  /** Whether every earlier sibling has ended. */
  first: boolean;
  /** Whether some run of this kind above it is being stopped. */
  isStoppingAbove(kind: string): boolean;
  /** The least that any budget over this run has left. */
  left(): Left;
  /**
   * Returns how many times over the run may use a limit: once, plus once for each time that staff
   * answered `continue`.
   */
  allowances(code: string): number;
  /** The input that the parent works out for this run, which must be of the given kind. */
  inputOf<Name extends KindName>(kind: Name): Kinds[Name]["input"] | undefined;
}
