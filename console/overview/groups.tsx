import type { VNode } from "preact";

import type { OutcomesAnswer } from "../api/shapes.ts";
import { count } from "../format.ts";
import { useConfig } from "../hooks/use-config.ts";
import { link } from "../shell/route.ts";
import { OutcomeBar } from "./outcome-bar.tsx";
import { type LinkTo, NONE, shareOf } from "./outcomes.ts";

/** These are the groupings that Tasks can filter by, so that each figure has its link. */
export const GROUPINGS = { topic: "Topic", agent: "Agent", channel: "Channel" };

const SHARES = { resolved: "Resolved", staff: "Staff" } as const;

export function Groups({ answer, linkTo }: { answer: OutcomesAnswer; linkTo: LinkTo }): VNode {
  const { by } = answer;
  const groups = answer.groups.toSorted((one, other) => other.conversations - one.conversations);
  const most = groups[0]?.conversations ?? 1;
  const unnamed = by === "topic" ? "Not reviewed" : "Widget or API";
  return (
    <section class="card stack" aria-label={`By ${by}`}>
      <h2>
        By {by} {by === "topic" && <mark>judged by a model</mark>}
      </h2>
      {by === "topic" && groups.every(({ name }) => name === NONE) ? (
        <NoTopics />
      ) : (
        <table class="figures breakdown">
          <thead>
            <tr>
              <td />
              <th>Conversations</th>
              {Object.values(SHARES).map((title) => (
                <th key={title}>{title}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {groups.map((group) => (
              <tr key={group.name}>
                <th>
                  <bdi>{group.name === NONE ? unnamed : group.name}</bdi>
                  <OutcomeBar figures={group} most={most} />
                </th>
                <td>
                  <a href={linkTo({ [by]: group.name })}>{count(group.conversations)}</a>
                </td>
                {(Object.keys(SHARES) as (keyof typeof SHARES)[]).map((outcome) => (
                  <td key={outcome}>
                    <a href={linkTo({ [by]: group.name, outcome })}>
                      {shareOf(group.outcomes[outcome], group.conversations)}
                    </a>
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </section>
  );
}

function NoTopics(): VNode | null {
  const config = useConfig();
  if (!config) return null;
  if (config.review)
    return (
      <p class="quiet">
        None has been reviewed yet. A model reads each conversation once it has gone quiet.
      </p>
    );
  return (
    <p class="quiet">
      There are no topics, and only a rating can show that a conversation was resolved. Add{" "}
      <code>review</code> to the <a href={link("config")}>config</a>, and a model will read each one
      after it has gone quiet.
    </p>
  );
}
