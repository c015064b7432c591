import type { VNode } from "preact";
import type { Summary } from "../api/shapes.ts";
import { wait } from "../format.ts";
import { OUTCOMES } from "../overview/outcomes.ts";

/** How a conversation counts in the Overview, and what a model made of it. */
export function TaskOutcome({ task }: { task: Summary }): VNode | null {
  const { outcome, review, staffWaitSeconds } = task;
  if (!outcome) return null;
  return (
    <section class="line small" aria-label="Outcome">
      <span class="swatch" data-outcome={outcome} />
      <b title={OUTCOMES[outcome].meaning}>{OUTCOMES[outcome].title}</b>
      {staffWaitSeconds !== undefined && <span>It waited {wait(staffWaitSeconds)} for staff.</span>}
      {review && (
        <span>
          <mark>judged by a model</mark> {review.topic},{" "}
          {review.resolved ? "resolved" : "not resolved"}: <bdi>{review.reason}</bdi>
        </span>
      )}
    </section>
  );
}
