import type { ShownMessage } from "../api/message.ts";
import type { Notice, Summary } from "../api/task.ts";
import type { Config } from "../config/schema.ts";
import type { Message } from "../conversation/message.ts";
import type { Transcript } from "../harness/context/transcript.ts";
import type { HarnessContext, HarnessIo, SharedState } from "../harness/run-context.ts";
import type { Call } from "../harness/tool/checks.ts";
import type { Event, EventBody, Spec } from "../run/events.ts";
import type { Ref, Values } from "../run/values.ts";
import type { Stores } from "../util/dump.ts";
import type { Result } from "../util/json.ts";
import type { Caller, Refusal } from "./access.ts";
import type { Asking, Decision } from "./commands/answer.ts";
import type { Timer } from "./driver/timers.ts";
import type { Journal } from "./journal/journal.ts";
import type { JournalReader } from "./journal/reader.ts";
import type { Input } from "./journal/state.ts";
import type { Timeline } from "./journal/timeline.ts";
import type { Sink } from "./outbox/sink.ts";

/** A request that changes a task. It appends events, or refuses and appends none. */
type Command = (journal: Journal, caller: Caller, request: never) => unknown;

type Viewer = Pick<Caller, "role">;

/** The fields that a feature adds to what the API gives. Each view is built for one caller. */
export interface Views {
  task?(journal: JournalReader, viewer: Viewer): Partial<Summary>;
  message?(
    logged: { seq: number; message: Message },
    journal: Pick<JournalReader, "state" | "values">,
    viewer: Viewer,
  ): Partial<ShownMessage>;
  /** All that a caller sees of one of its events. By default staff see every field, and users nothing. */
  event?(event: Event, viewer: Viewer, values: Pick<Values, "read">): object | undefined;
}

/** A feature's checks, as they would have gone in a recorded task under another config. They do no I/O, and store nothing. */
export interface Retest {
  /** Is shown each event, with the task as it stood before. It answers for a message that it checks. */
  see?(
    event: Event,
    task: Timeline,
  ): { seq: number; wasRefused: boolean; refusal?: string } | undefined;
  /** Says why it would have refused a write, or else what the write would have counted against. */
  call?(call: Call, context: HarnessContext): Result<Quota[]>;
}

/** What one call takes of a total that holds across tasks. */
export interface Quota {
  name: string;
  key: string;
  amount: number;
  max: number;
  days?: number;
  over: "refuse" | "ask";
}

declare module "../run/feature.ts" {
  interface Feature {
    /** Its part of a new task's shared state, as plain JSON. It adds those fields to `SharedState`. */
    initial?(created: Event<"task.created">, conversation: Transcript): Partial<SharedState>;
    /**
     * Applies an event, after the engine has. Like `Kind.fold`, it does no I/O and reads no config. `taken` is
     * the input that entered the conversation at this event, if one did.
     */
    fold?(event: Event, task: Timeline, taken: Input | undefined): void;
    /** Changes the event that is about to begin a task. */
    amendCreation?(
      created: Event<"task.created">,
      config: Config,
      values: Values,
    ): Event<"task.created">;
    /** Changes an event that is about to be appended. This is how a fold learns what the config says. */
    amend?(body: EventBody, journal: Journal): EventBody | undefined;
    /** Appends what follows from an event of some run, in the same commit. */
    react?(event: Event, journal: Journal): void;
    /** The screen that must run before anything else in the turn moves, as `screen.ts` explains. */
    screen?(shared: SharedState, agent: string): Spec | undefined;
    /** Whether a regenerate of this message must run nothing, and give the same reply again. */
    keepsReply?(messageSeq: number, journal: JournalReader): boolean;
    /**
     * The text that a person wrote in one of the feature's events, other than in a message.
     * Grounding accepts it as the source of a value.
     */
    saidIn?(event: Event): Ref<unknown> | undefined;
    /** Says why this caller may not give this answer to an open ask, if they may not. */
    refuseAnswer?(
      run: Asking,
      answer: Pick<Decision, "decision" | "value" | "config">,
      caller: Caller,
      journal: Journal,
    ): Refusal | undefined;
    /** Whether somebody has resolved the conversation, so that the agent must not be the next to speak. */
    isResolved?(shared: SharedState): boolean;
    /** Since when the feature has needed staff to look at the task, if it does. */
    needsStaffSince?(shared: SharedState): number | undefined;
    /** What to tell a user whose turn waits, in place of the usual notice. */
    notice?(journal: JournalReader): Notice | undefined;
    /** What the feature adds to the `io` that every attempt is given. */
    io?(journal: Journal): Partial<HarnessIo>;
    /** Brings up to date what it keeps of the task's user elsewhere. It runs before retention deletes a task, or a backup copies it. */
    visitRecords?(journal: Journal): Promise<void>;
    /** The feature's commands. It must also add their types to `Commands`. */
    commands?: Record<string, Command>;
    /** Its requests that only read. It must also add their types to `Queries`. */
    queries?: Record<string, (journal: JournalReader, caller: Caller, request: never) => unknown>;
    /** Its checks, for a backtest of this config. They then stand in for its `callCheck`. */
    retest?(journal: JournalReader, config: Config): Retest;
    /** The tables that it adds to a task's object. */
    storesInTask?: Stores;
    /** Appends what a task must know once it has been restored from a backup. */
    afterRestore?(journal: Journal): void;
    timer?: Timer;
    sinks?: Record<string, Sink>;
    views?: Views;
    /** The types of its events after which the Tenant's list of tasks must be brought up to date. */
    listed?: Event["type"][];
    /** The action under which the audit log has each of these types of event. */
    audited?: Partial<Record<Event["type"], string>>;
  }
}
