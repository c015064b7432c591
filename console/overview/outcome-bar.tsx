import type { VNode } from "preact";
import type { OutcomeFigures } from "../api/shapes.ts";
import { OUTCOME_NAMES } from "./outcomes.ts";

/** A bar of conversations, split by outcome. One of `most` conversations would fill its place. */
export function OutcomeBar({ figures, most }: { figures: OutcomeFigures; most: number }): VNode {
  return (
    <span class="outcome-bar" style={{ "--size": `${(100 * figures.conversations) / most}%` }}>
      {OUTCOME_NAMES.map((name) => (
        <span key={name} data-outcome={name} style={{ flexGrow: figures.outcomes[name] }} />
      ))}
    </span>
  );
}
