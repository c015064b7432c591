import type { Intent } from "../../run/kind.ts";
import type { Loop } from "../state.ts";
import { plan } from "./plan.ts";
import { reflect } from "./reflect.ts";
import { tree } from "./tree.ts";

/** A way of thinking between rounds. It has no state but `loop.thoughts`, and it runs no tool. */
export interface Mode {
  /** Before each round: a question to ask first, if there is one. */
  think?(loop: Loop): Intent | undefined;
  /** What the model is told before a round. It stays in the prompt until that is compacted. */
  guidance?(loop: Loop): string | undefined;
  /** Before an answer is accepted: a question, or the answer's rejection. */
  review?(loop: Loop): Intent | undefined;
}

const modes = { react: {}, plan, reflect, tree };

export const MODES: Record<keyof typeof modes, Mode> = modes;
export const MODE_NAMES = Object.keys(modes) as (keyof typeof modes)[];
