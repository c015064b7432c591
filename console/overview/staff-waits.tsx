import type { VNode } from "preact";
import type { OutcomeFigures } from "../api/shapes.ts";
import { plural, wait } from "../format.ts";
import { type LinkTo, shareOf } from "./outcomes.ts";

export function StaffWaits({ total, linkTo }: { total: OutcomeFigures; linkTo: LinkTo }): VNode {
  const { conversations: all, within } = total.staffWait;
  return (
    <section class="card stack" aria-label="Waits">
      <h2>How long customers waited for staff</h2>
      {all === 0 ? (
        <p class="quiet">No conversation has been through the Inbox.</p>
      ) : (
        <>
          <p class="quiet small">
            All the time that each of{" "}
            <a href={linkTo({ waited: "true" })}>{plural(all, "conversation")}</a> spent in the
            Inbox, approvals and nights included.
          </p>
          {within.map(({ seconds, conversations }) => (
            <div key={seconds} class="wait-row">
              <span>Up to {wait(seconds)}</span>
              <span class="track">
                <span data-status="open" style={{ width: shareOf(conversations, all) }} />
              </span>
              <span class="end">{shareOf(conversations, all)}</span>
            </div>
          ))}
        </>
      )}
    </section>
  );
}
