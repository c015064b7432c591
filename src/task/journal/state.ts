import { type Entry, emptyTranscript } from "../../harness/context/transcript.ts";
import type { Reply } from "../../harness/model/prompt.ts";
import type { Memory } from "../../harness/run-context.ts";
import { type Account, openAccount } from "../../run/budget.ts";
import type { Event, Outcome } from "../../run/events.ts";
import type { Ref, Values } from "../../run/values.ts";
import type { JsonObject } from "../../util/json.ts";
import type { Caller } from "../access.ts";
import type { Status } from "../status.ts";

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
  /** This turn and those after it are hidden from the model, as after an edit. */
  replaces?: number;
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
    "task.created": Identity & { history?: Ref<ChatMessage[]> };
    "input.received": Input;
    "turn.started": Pick<Input, "input" | "messageId" | "replaces">;
    "task.cancelled": { by: string; keepsQueue?: true };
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
  current?: Input & { startedAt: number; firstSeq: number };
  /** Absent while a turn is open. */
  outcome?: Outcome;
  /** The last reply of this turn whose text was streamed to its user. */
  shown?: Ref<Reply>;
  queue: Input[];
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

export type ChatMessage = { role: "user" | "assistant"; content: string };

export function initialState(created: Event<"task.created">, values: Values): TaskState {
  const { type, seq, at, turn, history, ...identity } = created;
  const conversation = emptyTranscript();
  conversation.entries = (history ? values.read(history) : []).map(
    ({ role, content }): Entry => ({
      role: role === "user" ? "user" : "answer",
      turn,
      content: values.keep(content),
    }),
  );
  return {
    ...identity,
    seq,
    createdAt: at,
    updatedAt: at,
    activity: "running",
    paused: false,
    turn,
    queue: [],
    account: openAccount(),
    memory: {
      conversation,
      calls: { writes: [], reads: [] },
      facts: [],
      listings: {},
      outputCaps: {},
    },
  };
}

export function statusOf({ outcome, paused, activity, queue }: TaskState): Status {
  if (outcome && queue.length === 0) return outcome.status;
  return paused ? "paused" : activity;
}
