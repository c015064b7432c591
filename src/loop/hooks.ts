import type { Feature } from "../run/feature.ts";
import type { FoldContext, Intent, Signal } from "../run/kind.ts";
import type { Agent, LoopContext } from "./config.ts";
import type { SpeechCheck } from "./speech.ts";
import type { AgentState, Loop } from "./state.ts";

/** The keys that features add to agents and graphs alike, each with its schema. */
// biome-ignore lint/suspicious/noEmptyInterface: features fill it in
export interface EntranceKeys {}

/** The keys that they add to agents alone. */
// biome-ignore lint/suspicious/noEmptyInterface: features fill it in
export interface AgentKeys {}

/** What a feature adds to every agent's rounds. */
export interface AgentHooks {
  /** Tools that the agent has without listing them. */
  tools?(agent: Agent): string[];
  /** Runs before each round, and says what must be done before the prompt can be made. */
  prepare?(loop: Loop): Intent | undefined;
  /** Text that follows the instructions. It should seldom change, since that costs the cached prompt. */
  instructions?(loop: Loop, boundBytes: number): string;
  /** What the model is told at the end of its next prompt. */
  notice?(loop: Loop): string | undefined;
  speechCheck?: SpeechCheck;
  /** Is given each of the agent's signals, after the agent's own fold. */
  fold?(state: AgentState, signal: Signal, context: FoldContext<LoopContext>): void;
}

declare module "../run/feature.ts" {
  interface Feature {
    agent?: AgentHooks;
  }
}

export const impliedToolsOf = (agent: Agent, features: readonly Feature[]): string[] =>
  features.flatMap((feature) => feature.agent?.tools?.(agent) ?? []);
