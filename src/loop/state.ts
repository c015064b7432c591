import type { CallResult, Transcript } from "../harness/context/transcript.ts";
import type { Reply } from "../harness/model/prompt.ts";
import type { CallRecord } from "../harness/tool/call-log.ts";
import type { Left } from "../run/budget.ts";
import type { Reason, Spec } from "../run/events.ts";
import type { FoldContext, Intent } from "../run/kind.ts";
import type { Ref } from "../run/values.ts";
import type { Json } from "../util/json.ts";
import { LIMITS } from "../util/limits.ts";
import { clip } from "../util/text.ts";
import type { Progress } from "./brakes.ts";
import type { Agent, LoopContext } from "./config.ts";

declare module "../run/events.ts" {
  interface EventMap {
    "answer.rejected": { by: string; reason: string };
    "agent.hadEnough": object;
    /** The provider found the prompt too long, so the agent goes on under a lower bound. */
    "context.squeezed": { boundBytes: number };
  }
  interface Kinds {
    agent: { spec: AgentSpec; input: undefined; output: Json };
  }
}

declare module "../harness/model/run.ts" {
  interface ModelSpec {
    /** In a round, this is what the model is told at the end of its prompt. */
    notice?: Ref;
    /** In a round, the reply must pass some checks before anything comes of it. */
    isChecked?: true;
    /** In a side query, the model is shown only this many of the oldest entries. */
    entries?: number;
  }
}

declare module "../harness/tool/state.ts" {
  interface ToolCaller {
    loop: Loop;
  }
}

export interface AgentSpec extends Spec {
  kind: "agent";
  input: Ref;
  /**
   * With `own`, the agent writes in the conversation's transcript. With `copy`, it begins with a
   * copy of that transcript. By default it sees only its input.
   */
  history?: "own" | "copy";
  stream?: true;
  /** The agent answers a message while another run's call waits for staff, so it may only read. */
  readsOnly?: true;
}

/** The name of the child that asks the model for a round. */
export const ROUND = "round";

/** One reply of the model's, and what has come of it so far. */
export interface Round {
  reply: Ref<Reply>;
  /** How many of its calls have started. */
  started: number;
  /**
   * `results` and `ended` are indexed by the call's position, with null for a call that is open.
   */
  results: (CallResult | null)[];
  ended: (CallRecord | null)[];
  /** What it says to the user has yet to pass its checks. */
  isUnchecked?: true;
  /** A check rejected the reply. */
  rejected: boolean;
  /**
   * If the round entered the transcript before it ended, these are the positions of the calls that
   * are shown there as waiting.
   */
  shownWaiting?: number[];
  /** The `seq` up to which the transcript has what was said within those calls. */
  dialogueShownThrough?: number;
}

/** The answer to a side query, or why there is none. */
export interface SideAnswer {
  purpose: string;
  /** How many rounds the agent had finished when the query was answered. */
  round: number;
  text: string;
  failure?: Reason;
}

export interface AgentState {
  spec: AgentSpec;
  /** The `seq` at which it started. Any entry that is older was copied from the conversation. */
  startSeq: number;
  /** The agent's own transcript. It is absent if the agent writes in the conversation's. */
  privateTranscript?: Transcript;
  rounds: number;
  /** What the latest round cost, which serves as the estimate for the next. */
  roundCost: Pick<Left, "tokens" | "costUsd" | "seconds">;
  /** The prompt has been compacted since the latest round, and may have lost earlier notices. */
  isCompacted: boolean;
  latest?: Round;
  calls: CallRecord[];
  /** The last text that the model wrote, of those that no check of speech held back. */
  text: string;
  sideAnswers: SideAnswer[];
  progress: Progress;
  rejections: number;
  hasEnough: boolean;

  recalled?: { round: number; passages: Ref<string[]> };
  /** Why the last request for a round failed. */
  failure?: Reason;
  /**
   * How often the prompt has overflowed since the last round. `boundBytes` is the lowered bound.
   */
  overflows: number;
  boundBytes?: number;
}

/** An agent at one moment, which is what each step of the round is given. */
export interface Loop extends Readonly<AgentState> {
  agent: Agent;
  transcript: Transcript;
  context: LoopContext;
}

export const transcriptOf = (state: AgentState, context: FoldContext<LoopContext>): Transcript =>
  state.privateTranscript ?? context.shared.conversation;

/** Rejects the latest answer. The model is given the reason, and tries again. */
export const sendBack = (by: string, reason: string): Intent => ({
  note: { type: "answer.rejected", by, reason: clip(reason, LIMITS.quoteBytes) },
});
