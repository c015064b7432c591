import type { VNode } from "preact";
import type { Closing } from "../../web/feed.ts";
import type { ShownAsk } from "../api/shapes.ts";
import { count } from "../format.ts";
import { closingInWords, questionOf } from "./decisions.ts";

interface Props {
  ask: ShownAsk;
  closing: Closing;
  /** What the reader had typed as an answer. */
  unsent?: string;
  /** How many other asks are open. */
  others: number;
  onDismiss(): void;
}

/** Stands where an ask stood that somebody else has closed. */
export function ClosedAsk({ ask, closing, unsent, others, onDismiss }: Props): VNode {
  return (
    <article class="card ask closed stack" aria-label="Closed ask">
      <header class="line">
        <b class="grow" role="status">
          {closingInWords(closing, ask)}
        </b>
        <button type="button" onClick={onDismiss}>
          {others > 0 ? `Show the next of ${count(others)}` : "Dismiss"}
        </button>
      </header>
      <p class="quiet cut">{questionOf(ask)}</p>
      {unsent && (
        <label class="field">
          What you had written, which was not sent
          <textarea readOnly value={unsent} />
        </label>
      )}
    </article>
  );
}
