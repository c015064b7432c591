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
  interface Facts {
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
    /** For a round: what the model is told at the end of its prompt. */
    notice?: Ref;
    /** For a side query: it is shown only this many of the oldest entries. */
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
   * With `own`, it writes in the conversation's transcript. With `copy`, it begins with a copy of that.
   * By default it sees only its input.
   */
  history?: "own" | "copy";
  stream?: true;
  /** It serves a chat client's side call, so it has no tools, no checks and no mode. */
  aside?: true;
  /** It answers a message while another run's call waits for staff, so it may only read. */
  readsOnly?: true;
}

/** The name of the child that asks the model for a round. */
export const ROUND = "round";

/** One reply of the model's, and what has come of it so far. */
export interface Round {
  reply: Ref<Reply>;
  /** How many of its calls have started. */
  started: number;
  /** Both are by the call's position, and have null for one that has not ended. */
  results: (CallResult | null)[];
  ended: (AgentCall | null)[];
  /** Its answer was sent back. */
  rejected: boolean;
  /** The positions of the calls that the transcript shows as waiting, if it has the round already. */
  shownWaiting?: number[];
}

/** The answer to a side query, or why there is none. */
export interface SideAnswer {
  purpose: string;
  /** How many rounds had passed. */
  round: number;
  text: string;
  failure?: Reason;
}

export type AgentCall = CallRecord & { isWrite: boolean };

export interface AgentState {
  spec: AgentSpec;
  /** The `seq` at which it started. Any entry that is older was copied from the conversation. */
  startSeq: number;
  /** Its transcript, unless it writes in the conversation's. */
  privateTranscript?: Transcript;
  rounds: number;
  /** What the latest round took, and so about what the next will. */
  roundCost: Pick<Left, "tokens" | "costUsd" | "seconds">;
  /** The prompt has been compacted since the latest round, and may have lost earlier notices. */
  isCompacted: boolean;
  latest?: Round;
  calls: AgentCall[];
  /** The last text that the model wrote. */
  text: string;
  sideAnswers: SideAnswer[];
  progress: Progress;
  rejections: number;
  hasEnough: boolean;
  recalled?: { round: number; passages: Ref<string[]> };
  /** Why the last request for a round failed. */
  failure?: Reason;
  /** How often the prompt has overflowed since the last round, and the bound that this led to. */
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
  state.privateTranscript ?? context.memory.conversation;

/** Rejects the latest answer. The model is given the reason, and tries again. */
export const sendBack = (by: string, reason: string): Intent => ({
  note: { type: "answer.rejected", by, reason: clip(reason, LIMITS.quoteBytes) },
});
