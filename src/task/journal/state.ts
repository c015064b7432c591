import type { EarlierMessage, Speaker } from "../../conversation/message.ts";
import type { Memory } from "../../harness/run-context.ts";
import { type Account, openAccount } from "../../run/budget.ts";
import type { Event, Outcome } from "../../run/events.ts";
import type { Ref, Values } from "../../run/values.ts";
import type { JsonObject } from "../../util/json.ts";
import type { Caller } from "../access.ts";
import type { Status } from "../status.ts";
import type { Speech } from "./speech.ts";
import { transcriptOf } from "./transcribe.ts";

/** An input, with all that its turn will run under. */
export interface Input {
  input: Ref;
  by: string;
  permissions: Caller["permissions"];
  /** The claims of the task's user, if they sent it. */
  claims?: Ref<JsonObject>;
  configVersion: string;
  /** A chat client's own name for the message. */
  messageId?: string;
  /** The `seq` of its message in the log. */
  messageSeq: number;
  author: Speaker["author"];
}

export interface Identity {
  id: string;
  agent: string;
  user: string;
  traceId: string;
  /** Where the starting request came to, and so where callbacks go. */
  origin: string;
  chat?: string;
  metadata?: Ref<JsonObject>;
  /** A chat client's call for a title or the like. It runs no tool. */
  aside?: true;
  /** It runs under a config of its own, as for an evaluation. */
  trial?: true;
  byStaff?: true;
  /** The span of the request that started it. */
  parentSpan?: string;
}

declare module "../../run/events.ts" {
  interface Facts {
    /** `history` is a list of `{role, content}` that the conversation begins with. */
    "task.created": Identity & { history?: Ref<EarlierMessage[]> };
    "input.received": Input & { willCutFrom?: number };
    "turn.started": Pick<Input, "input" | "messageId"> & {
      takesMessage: number;
      cutsFrom?: number;
    };
    /** An input is answered within the open turn, whose agent waits for staff. */
    "input.taken": Facts["turn.started"];
    "input.dropped": { dropsFrom: number };
    "task.cancelled": { by: string; keepsPause?: true };
    "task.paused": { by: string };
    "task.resumed": { by: string };
    "task.forked": Pick<Identity, "id" | "traceId"> &
      Pick<Input, "by" | "permissions" | "configVersion"> & {
        from: string;
        state?: Ref<JsonObject>;
      };
    "status.changed": { status: "queued" | "running" | "waiting" };
  }
}

export interface Turn extends Input {
  startedAt: number;
  firstSeq: number;
  /** An agent runs it, and not a graph. */
  isAgents?: boolean;
  /** The `seq` at which its agent was first suspended, if that has made no move since. */
  stillSince?: number;
  /** The `seq` of the last message that it has taken up while it waited. */
  takenSeq?: number;
}

/** Whether nothing but answers to the user has happened in the turn since an event. */
export const isStillSince = (seq: number, { current }: TaskState): boolean =>
  (current?.stillSince ?? Infinity) < seq;

/** All that outlives a turn. It is plain JSON, and the snapshot is this. */
export interface TaskState extends Identity {
  seq: number;
  createdAt: number;
  updatedAt: number;
  forkedFrom?: string;
  claims?: Ref<JsonObject>;
  /** What the open turn is doing. */
  activity: "queued" | "running" | "waiting";
  paused: boolean;
  turn: number;
  /** The open turn, or else the last. */
  current?: Turn;
  /** Absent while a turn is open. */
  outcome?: Outcome;
  speech: Speech;
  /** The beginning of its first message. */
  title: string;
  queue: Input[];
  /** An edit has been accepted, so the next input that is taken up cuts the conversation from here. */
  pendingCut?: number;
  account: Account;
  memory: Memory;
}

export const taskKeyOf = ({ id, createdAt }: TaskState): string => `${id} ${createdAt}`;

/** A fork or a trial. */
export const isForkOrTrial = ({ forkedFrom, trial }: TaskState): boolean =>
  Boolean(forkedFrom || trial);

/** No user may see it, even one who has the same id as its own. */
export const isStaffOnly = (state: TaskState): boolean =>
  Boolean(state.byStaff) || isForkOrTrial(state);

const TITLE_CHARACTERS = 80;

export const titleFrom = (text: string): string =>
  [...text.slice(0, 2 * TITLE_CHARACTERS)].slice(0, TITLE_CHARACTERS).join("");

export function initialState(created: Event<"task.created">, values: Values): TaskState {
  const { type, seq, at, turn, history, ...identity } = created;
  const earlier = history ? values.read(history) : [];
  const conversation = transcriptOf(earlier, values);
  return {
    ...identity,
    seq,
    createdAt: at,
    updatedAt: at,
    activity: "running",
    paused: false,
    turn,
    speech: {},
    title: titleFrom(earlier[0]?.content ?? ""),
    queue: [],
    account: openAccount(),
    memory: {
      dialogue: [],
      conversation,
      calls: { writes: [], reads: [] },
      facts: [],
      listings: {},
      outputCaps: {},
    },
  };
}

export function statusOf({ outcome, paused, activity, queue }: TaskState): Status {
  if (paused) return "paused";
  return outcome && queue.length === 0 ? outcome.status : activity;
}
