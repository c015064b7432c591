import type { Move } from "./decide.ts";
import type { Kind, TurnContext } from "./kind.ts";
import type { Run } from "./tree.ts";

/**
 * Something that the engine does not know of, such as takeovers or guards. The engine is handed a list
 * of features, and calls their hooks in that order. Each layer adds the hooks that it calls, in its own
 * `hooks.ts`, and `features/README.md` lists them all.
 */
export interface Feature {
  name: string;
  kinds?: Record<string, Kind>;
  /** Gives a move in place of the one that a run has chosen. It must be pure, as `Kind.next` is. */
  overrule?(run: Run, move: Move, context: TurnContext): Move | undefined;
}

/** The first answer that some feature gives. */
export function firstOf<Answer>(
  features: readonly Feature[],
  ask: (feature: Feature) => Answer | undefined,
): Answer | undefined {
  for (const feature of features) {
    const answer = ask(feature);
    if (answer !== undefined) return answer;
  }
  return undefined;
}

/** Joins the records that the features give. */
export const mergedOf = <Parts extends object>(
  features: readonly Feature[],
  ask: (feature: Feature) => Parts | undefined,
): Parts => Object.assign({}, ...features.map(ask));
