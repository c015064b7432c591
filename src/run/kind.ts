import type { Scope } from "../expr/expression.ts";
import type { JsonObject } from "../util/json.ts";
import type { Clock } from "../util/platform.ts";
import type { Bounds, Left, Need, Usage } from "./budget.ts";
import type {
  Answer,
  Ask,
  Event,
  Fact,
  KindName,
  Kinds,
  Outcome,
  Reason,
  Spec,
  Stop,
} from "./events.ts";
import type { Ref, Values } from "./values.ts";

/** A kind of run. Its state is whatever `fold` has made of the run's events. */
export interface Kind<S extends Spec = Spec, State = unknown, V extends RunContext = RunContext> {
  init(spec: S, context: FoldContext<V>): State;
  /**
   * Changes `state`, which stays plain JSON, and may change the task's `memory`. It does no I/O and
   * reads no config, and its cost goes by the event, not by the history.
   */
  fold(state: State, signal: Signal, context: FoldContext<V>): void;
  /** Says what the run wants now. It changes neither `state` nor `memory`, and is asked again after each signal. */
  next(state: State, context: V): Intent | undefined;

  /** The limits over this run and all that is inside it. */
  bounds?(state: State, context: Pick<V, "config">): Bounds;
  /** What the run has so far, in case it is stopped. */
  partial?(state: State, context: V): Ref;
  /** What its children need that would make the journal repeat itself, such as a prompt. */
  childInputs?(state: State, context: V): ChildInputs | undefined;
  /** The decisions that its open ask still allows once the run is told to stop. The default is all. */
  decisionsWhenStopped?(ask: Ask): string[];
  /** Where the run's side effect stands. A run that has one is told to stop, but never cut short. */
  effect?(state: State): "unsettled" | "settled" | undefined;
  /** The id by which the outside world knows the run. */
  callId?(context: V): string;
}

/** By the child's kind, a function that works out its input. */
export type ChildInputs = {
  [Name in KindName]?: (child: Kinds[Name]["spec"]) => Kinds[Name]["input"];
};

export interface ChildEnded {
  type: "child.ended";
  spec: Spec;
  outcome: Outcome;
  path: string;
  /** What the child and all that was inside it used. */
  spent: Usage;
  workMs: number;
}

export type Signal =
  | Event
  | { type: "child.started"; spec: Spec }
  | ChildEnded
  | { type: "answered"; ask: Ask; answer: Answer }
  /** The run goes on in a copy of its task. `state` is for the turn's own graph. */
  | { type: "forked"; state?: Ref<JsonObject> };

export type Intent =
  | { start: Spec }
  | { ask: Omit<Ask, "id"> }
  /** Records a decision. With `need`, only if the budget allows. */
  | { note: Fact; need?: Need }
  /** Whatever the run still has open is closed, stopped or aborted first. */
  | { end: Outcome }
  /** The run has reached a limit of its own, and stops or asks as its bounds say. */
  | { limit: Reason }
  | { attempt: Attempt }
  /** Work goes on by itself at this time. */
  | { until: number }
  /** Only something from outside is awaited, but no longer than this. */
  | { deadline: number }
  /** The run is asked again once one of those that are `writing` has ended. */
  | { awaits: "writes" };

/** One attempt to reach the outside world: the only I/O that a run has. */
export interface Attempt {
  /** Recorded, with its reservation, before the attempt leaves. */
  started: Unstamped<Fact>;
  /** Absent where the call is outside every budget. */
  need?: Need;
  /** The gate whose lease the attempt must hold. */
  gate?: string;
  /** What is sent, where `started` has only its hash. */
  prompt?: unknown;
  /** Reports every failure as a fact, and ends soon after `io.signal` aborts. */
  perform(io: Io): Promise<Unstamped<Fact>>;
}

/** A fact less the fields that the driver fills in. */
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
  /** What runs leave for later runs of the same task. Only `init` and `fold` change it. */
  memory: object;
  taskId: string;
  /** Unlike its id, which a chat has again after it is deleted, this is one task's alone. */
  taskKey: string;
  /** The runs of the turn that have begun a side effect, and not yet ended. */
  writing: Iterable<{ spec: Spec; state: unknown }>;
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
  "memory" | "turn" | "seq" | keyof Values
>;

export interface RunContext extends TurnContext {
  path: string;
  startedAt: number;
  stopping: Stop | undefined;
  /** Whether the run has a call in flight, an open ask or an open child. */
  occupied: boolean;
  /** How many children are open. */
  children: number;
  /** Whether every earlier sibling has ended. */
  first: boolean;
  /** The least that any budget over this run has left. */
  left(): Left;
  /** How many allowances of a limit the run has: one, and one for each `continue`. */
  allowances(code: string): number;
  /** The input that the parent works out for this run, which must be of the given kind. */
  inputOf<Name extends KindName>(kind: Name): Kinds[Name]["input"] | undefined;
}
