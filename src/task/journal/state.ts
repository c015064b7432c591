import type { Status } from "../../api/status.ts";
import type { FileRecord } from "../../conversation/file.ts";
import type { EarlierMessage, Speaker } from "../../conversation/message.ts";
import type { Original, SharedState } from "../../harness/run-context.ts";
import { type Account, openAccount } from "../../run/budget.ts";
import type { Event, Outcome } from "../../run/events.ts";
import type { Feature } from "../../run/feature.ts";
import { mergedOf } from "../../run/feature.ts";
import type { Ref, Values } from "../../run/values.ts";
import type { JsonObject } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { textOf } from "../../util/text.ts";
import type { Caller } from "../access.ts";
import { isStaff } from "../access.ts";
import type { Speech } from "./speech.ts";
import { transcriptOf } from "./transcribe.ts";

/** An input, with all that its turn will run under. */
export interface Input {
  input: Ref;
  files?: FileRecord[];
  context?: Ref;
  /** Its client shows text and runs nothing. */
  isTextOnly?: true;
  /** The deployment had been restored from a backup, and was still in recovery. */
  inRecovery?: true;
  /** The user whom its turn works for, if the task has passed to another since it came. */
  user?: string;
  by: string;
  actedBy?: string;
  permissions: Caller["permissions"];
  /** The claims of the task's user, if they sent it. */
  claims?: Ref<JsonObject>;
  /** The sender's secrets, sealed. No view may have them. */
  secrets?: Ref<string>;

  /** The input joins these held messages into one. A guard may still refuse some of them. */
  pieces?: Piece[];
  /** It is the config's cue to follow up, which the user never sees, and which has no message. */
  isFollowUp?: true;
  configVersion: string;
  /** It is an edit or a regenerate of the message that entered the conversation at this `seq`. */
  replacesFrom?: number;
  /** It has the same words as the message that it replaces, and so says nothing new. */
  isRegenerate?: true;
  /** When the token of the visitor who sent it ends. */
  visitorEndsAt?: number;
  /** A chat client's own name for the message. */
  messageId?: string;
  /** The `seq` of its message in the log. */
  messageSeq: number;
  author: Speaker["author"];
  /** The `seq` at which it entered the conversation, once it has. */
  joinedAt?: number;
}

export type Piece = Pick<Input, "messageSeq" | "input">;

export interface Identity {
  id: string;
  agent: string;
  user: string;
  traceId: string;
  /**
   * The address of the app through which the task was started. Callbacks go there unless the config sets
   * `publicUrl`.
   */
  origin: string;
  chat?: string;
  metadata?: Ref<JsonObject>;
  /** The task serves a chat client's side call, such as a request for a title, in one turn. */
  isSideCall?: true;
  /** The task runs under a config of its own, as for an evaluation. */
  trial?: true;
  byStaff?: true;
  /** The span of the request that started it. */
  parentSpan?: string;
}

declare module "../../run/events.ts" {
  interface Annotations {
    /** Nothing has happened in the conversation, so the event puts off no deletion. */
    isUpkeep?: true;
    /** The member of staff who made the request for the user, with `Troika-User`. */
    actedBy?: string;
  }
  interface EventMap {
    /** `history` is a list of `{role, content}` that the conversation begins with. */
    "task.created": Omit<Identity, "isSideCall"> & {
      history?: Ref<EarlierMessage[]>;
      /** This is `isSideCall`, under the name that the API shows. */
      aside?: true;
    };
    "input.received": Input & { willCutFrom?: number };
    "turn.started": Pick<Input, "input" | "messageId" | "isFollowUp"> & {
      configVersion: string;
      takesMessage?: number;
      cutsFrom?: number;
    };
    /** An input enters the conversation while that is held, and starts no turn. */
    "input.joined": { takesMessage?: number; cutsFrom?: number };
    /** An input is answered within the open turn, whose agent waits for staff. */
    "input.taken": Omit<EventMap["turn.started"], "configVersion">;

    "input.dropped": { dropsFrom: number };
    /** The inputs that were held will get no turn. Staff can still read their messages. */
    "input.withdrawn": object;
    /** With `isExpired`, retention cancels the turn, and the task is deleted once that has ended. */
    "task.cancelled": { by?: string; keepsPause?: true; isExpired?: true };
    "task.paused": { by: string };
    "task.resumed": { by: string };
    "task.forked": Pick<Identity, "id" | "traceId"> &
      Pick<Input, "by" | "permissions" | "configVersion" | "inRecovery"> & {
        from: string;
        /** The original's user, if it has passed to them since the last event that was copied. */
        user?: string;
        writes?: Original["writes"];
        latestWrites?: Original["latestWrites"];
        state?: Ref<JsonObject>;
      };
    "status.changed": { status: "queued" | "running" | "waiting" };
  }
}

export interface Turn extends Input {
  /** The input as it was taken up, in case the turn is cut short and another must answer it. */
  own: Input;
  startedAt: number;
  firstSeq: number;
  /** The turn is run by an agent, and not by a graph. */
  isRunByAgent?: boolean;
  /**
   * The `seq` at which the turn's agent was first suspended. It is cleared when that agent moves.
   */
  stillSince?: number;
  /** The last input that the turn took up while it waited for staff. */
  taken?: Input;
}

/** The part of a task that outlives a turn. It is plain JSON, and is what the snapshot stores. */
export interface TaskState extends Identity {
  seq: number;
  createdAt: number;
  updatedAt: number;
  forkedFrom?: string;
  original?: Original;
  /** The `seq` at which the task passed to its present user, if it began as another's. */
  userSince?: number;
  claims?: Ref<JsonObject>;
  /** What the open turn is doing. */
  activity: "queued" | "running" | "waiting";
  paused: boolean;
  turn: number;
  /** The open turn, or else the last. */
  current?: Turn;
  /** The latest turn that was a follow-up, unless the user has answered an ask since it began. */
  unaskedTurn?: number;
  /** How the last turn ended, and at which event. It is absent while a turn is open. */
  outcome?: Outcome & { seq: number };
  speech: Speech;
  /** The size of each stored file, by its id. */
  files: Record<string, number>;

  /** The beginning of its first message. */
  title: string;
  queue: Input[];
  /** An edit has been accepted, so the next input that is taken up cuts the conversation from here. */
  pendingCut?: number;
  /** Somebody other than the agent has the conversation, so the user's messages start no turn. */
  isHeld: boolean;
  /** The inputs that are in the conversation with no answer and no turn at work on them, and since when. */
  held: Input[];
  heldSince?: number;
  /** The `seq` at which staff last replied, or released the task. No edit reaches back past it. */
  staffSeq?: number;
  /** The `seq` of staff's latest reply. */
  repliedSeq?: number;
  /** The `seq` at which anybody last spoke to the user, or a takeover began or ended. */
  toldSeq: number;
  /** Retention has cancelled its turn, so it is deleted as soon as that has been undone. */
  isExpired?: boolean;

  account: Account;
  shared: SharedState;
}

export const taskKeyOf = ({ id, createdAt }: TaskState): string => `${id} ${createdAt}`;

/** Whether the task is an experiment by staff: a fork of another task, or a trial of a config. */
export const isForkOrTrial = ({ forkedFrom, trial }: TaskState): boolean =>
  Boolean(forkedFrom || trial);

/** Whether the task is hidden from all users, even from one whose id equals the task's `user`. */
export const isStaffOnly = (state: TaskState): boolean =>
  Boolean(state.byStaff) || isForkOrTrial(state);

export const mayOpen = (caller: Pick<Caller, "id" | "role">, state: TaskState): boolean =>
  isStaff(caller) || (state.user === caller.id && !isStaffOnly(state));

/** The user whom the open turn works for, or else the last turn. */
export const userOfTurn = ({ current, user }: TaskState): string => current?.user ?? user;

/** Gives the task to another user. What the former one has already sent is still done in their name. */
export function passTo(state: TaskState, user: string, seq: number): void {
  const { current, queue, held } = state;
  for (const input of [current, current?.own, current?.taken, ...queue, ...held])
    if (input) input.user ??= state.user;
  Object.assign(state, { user, userSince: seq });
}

const TITLE_CHARACTERS = 80;

export const titleFrom = (text: string): string =>
  [...text.slice(0, 2 * TITLE_CHARACTERS)].slice(0, TITLE_CHARACTERS).join("");

export function initialState(
  created: Event<"task.created">,
  values: Values,
  features: readonly Feature[],
): TaskState {
  const { type, seq, at, turn, history, actedBy, aside, ...identity } = created;
  const earlier = history ? values.read(history) : [];
  const conversation = transcriptOf(earlier, values);
  return {
    ...identity,
    isSideCall: aside,
    seq,
    createdAt: at,
    updatedAt: at,
    activity: "running",
    paused: false,
    turn,
    speech: { cards: [] },
    files: {},

    title: titleFrom(earlier[0]?.content ?? ""),
    queue: [],
    toldSeq: 0,
    isHeld: false,
    held: [],

    account: openAccount(),
    shared: {
      dialogue: [],
      conversation,
      calls: [],

      pins: [],

      undos: [],
      refused: [],

      listings: {},
      outputCaps: {},
      refusedFiles: {},
      ...mergedOf(features, (feature) => feature.initial?.(created, conversation)),
    } as SharedState,
  };
}

export function statusOf({ outcome, paused, activity, queue, isHeld }: TaskState): Status {
  if (paused) return "paused";
  if (!outcome || queue.length > 0) return activity;
  return isHeld ? "waiting" : outcome.status;
}

/** A task is named after its first message, so an edit of that one renames it. */
export function retitle(
  state: TaskState,
  { input, files }: Input,
  event: Event,
  values: Values,
): void {
  const { entries, compacted } = state.shared.conversation;
  if (compacted || entries.some(({ seq }) => seq !== event.seq)) return;
  state.title = titleFrom(textOf(values.read(input)) || (files?.[0]?.name ?? ""));
}

/** Keeps an input that is in the conversation until staff reply, or the agent is given it again. */
export function hold(state: TaskState, input: Input, since: number): void {
  const others = state.held.filter(({ messageSeq }) => messageSeq !== input.messageSeq);
  const inOrder = [...others, input].sort((a, b) => a.messageSeq - b.messageSeq);
  state.held = inOrder.slice(-LIMITS.queuedMessages);
  state.heldSince = Math.min(since, state.heldSince ?? since);
}
