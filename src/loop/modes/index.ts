import type { Intent } from "../../run/kind.ts";
import type { Loop } from "../state.ts";
import { plan } from "./plan.ts";
import { reflect } from "./reflect.ts";
import { tree } from "./tree.ts";

/**
 * A mode is a way of thinking between rounds. It runs no tool, and its only state is
 * `loop.sideAnswers`.
 */
export interface Mode {
  /** Runs before each round, and returns the side query to ask first, if there is one. */
  think?(loop: Loop): Intent | undefined;
  /** What the model is told before a round. It stays in the prompt until that is compacted. */
  guidance?(loop: Loop): string | undefined;
  /**
   * Runs before an answer is accepted. It returns a side query or a rejection, or nothing to let
   * the answer pass.
   */
  review?(loop: Loop): Intent | undefined;
}

const modes = { react: {}, plan, reflect, tree };

export const MODES: Record<keyof typeof modes, Mode> = modes;
export const MODE_NAMES = Object.keys(modes) as (keyof typeof modes)[];
