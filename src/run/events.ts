import type { JsonObject } from "../util/json.ts";
import { LIMITS } from "../util/limits.ts";
import { clip } from "../util/text.ts";
import type { Usage } from "./budget.ts";
import { NOTHING, type Ref } from "./values.ts";

export interface Reason {
  code: string;
  message: string;
}

/**
 * Why a run ends early: it met a limit (`stopped`) or a fault (`failed`), or a person or a run
 * above it ended it (`cancelled`).
 */
export interface Stop {
  status: "stopped" | "failed" | "cancelled";
  reason: Reason;
}

/** A run that ends early still has an output: what it had by then. */
export type Outcome = ({ status: "done"; reason?: undefined } | Stop) & { output: Ref };

export const done = (output: Ref): Outcome => ({ status: "done", output });

export const failed = (code: string, message: string, output: Ref = NOTHING): Outcome => ({
  status: "failed",
  reason: { code, message: clip(message, LIMITS.messageBytes) },
  output,
});

export const CANCELLED: Stop = {
  status: "cancelled",
  reason: { code: "cancelled", message: "It was cancelled." },
};

/** A parent describes the child to start with a spec. Each kind adds the fields that it needs. */
export interface Spec {
  kind: string;
  /** The last part of the run's path. */
  name: string;
  input?: Ref;
}

/**
 * The kinds of run, to which each layer adds its own. For each there is its `spec`, the `input`
 * that its parent works out for it, and its `output` when it is done.
 */
// biome-ignore lint/suspicious/noEmptyInterface: the layers above fill it in
export interface Kinds {}

export type KindName = keyof Kinds;

export const isKind = <Name extends KindName>(
  spec: Spec,
  kind: Name,
): spec is Kinds[Name]["spec"] => spec.kind === kind;

/** The output of a child of a known kind, if it has one. A child that ended early may have part of one. */
export function outputOf<Name extends KindName>(
  { spec, outcome }: { spec: Spec; outcome: Outcome },
  kind: Name,
): Ref<Kinds[Name]["output"]> | undefined {
  const hasOutput = isKind(spec, kind) && outcome.output !== NOTHING;
  return hasOutput ? (outcome.output as Ref<Kinds[Name]["output"]>) : undefined;
}

export interface Ask {
  id: string;
  /** A `client` ask has the user's own program make a call. */
  kind: "approval" | "question" | "limit" | "outcome" | "undo" | "client";
  for: "staff" | "user";
  message: string;
  decisions: string[];
  tool?: string;
  callId?: string;
  args?: Ref;
  data?: Ref;
  /** What the answer's `value` must match. */
  schema?: Ref<JsonObject>;
  /** The replies that are suggested. A reply need not be one of them. */
  choices?: string[];
  /** The question is that of the tool `hand_off`. */
  handOff?: true;
  /** The team of staff that it is for. */
  team?: string;
  /** The call would do again what the task has done, and `earlier` says what that was. */
  repeats?: true;
  earlier?: string;
  /**
   * In a fork's approval: the task that it copies, whether that one made the same call, and the
   * arguments of its latest calls to this tool, as JSON.
   */
  fork?: { of: string; repeats: boolean; made?: string[] };
  /** How much of something an approval allows, for the check that demanded it. No view shows this. */
  allows?: Record<string, number>;
  expiresAt?: number;
  reason?: Reason;
}

export interface Answer {
  askId: string;
  decision: string;
  /** The id of whoever answered. It is absent if the ask expired. */
  by?: string;
  /** Whether the task's user or staff answered. For staff, `name` is the person's name. */
  author?: "user" | "agent" | "staff";
  name?: string;
  value?: Ref;
  note?: string;
  /** Why nobody could approve, for the model, if that was not for lack of time. */
  why?: string;
  /** The chat message that was taken as this answer. `messageId` is the client's id for it. */
  said?: Ref;
  messageId?: string;
}

export const outcomeOfReply = ({ decision, value, said }: Answer): Outcome =>
  decision === "reply"
    ? done(value ?? said ?? NOTHING)
    : failed("timeout", "Nobody answered in time.");

/** The first event of an attempt. Its share of the budget is reserved until the attempt ends. */
export interface CallStart {
  reserved: Partial<Usage>;
}

/** The last event of an attempt. `call` is the `seq` of that attempt's first event. */
export interface CallEnd {
  call: number;
  usage: Partial<Usage>;
}

/** What each type of event carries. Every layer adds the types that it writes. */
export interface EventMap {
  "run.started": { run: Spec };
  "run.ended": Outcome & { kind: string; name: string; callId?: string };
  "run.stopping": Stop;
  /** The run and its descendants make no move until the siblings that start after it have ended. */
  "run.suspended": object;
  "children.stopping": object;
  "call.interrupted": CallEnd;
  "ask.opened": { ask: Ask };
  "ask.answered": Answer;
  "ask.closed": { askId: string };
}

/** What an event says, before the journal gives it a place. */
export type EventBody<Type extends keyof EventMap = keyof EventMap> = {
  [T in Type]: { type: T } & EventMap[T];
}[Type];

/** Fields that any event may carry, whatever its type. The layers above add them. */
// biome-ignore lint/suspicious/noEmptyInterface: the layers above fill it in
export interface Annotations {}

/** An event's body with its place in the journal. The turn's root run has the empty string as its path. */
export type Event<Type extends keyof EventMap = keyof EventMap> = EventBody<Type> &
  Annotations & {
    seq: number;
    at: number;
    turn: number;
    path?: string;
    /**
     * This is set where the engine chose the event. It is `true` if the run that `deciderOf` names
     * chose it, and otherwise the path of the run that did. Other events were observed, and replay
     * takes them as given.
     */
    decided?: true | string;
  };
