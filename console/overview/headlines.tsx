import type { ComponentChildren, VNode } from "preact";
import type { OutcomeFigures } from "../api/shapes.ts";
import { count, dollars, plural, wait } from "../format.ts";
import { type LinkTo, shareOf } from "./outcomes.ts";

export function Headlines({ total, linkTo }: { total: OutcomeFigures; linkTo: LinkTo }): VNode {
  const { conversations, outcomes, reviewed, ratings, costUsd, staffWait } = total;
  return (
    <div class="headlines">
      <Headline title="Conversations" figure={count(conversations)} href={linkTo()}>
        Each counts once, by when it began. Forks and trials do not count.
      </Headline>
      <Headline
        title="Resolved by the agent"
        figure={shareOf(outcomes.resolved, conversations)}
        href={linkTo({ outcome: "resolved" })}
      >
        {count(outcomes.resolved)} of {plural(conversations, "conversation")}.
        {reviewed.resolved > 0 && ` A model judged ${count(reviewed.resolved)} of them.`}
      </Headline>
      <Headline
        title="Rated up"
        figure={shareOf(ratings.up, ratings.up + ratings.down)}
        href={linkTo({ rating: "up" })}
      >
        Customers rated {count(ratings.up)} up and{" "}
        <a href={linkTo({ rating: "down" })}>{count(ratings.down)} down</a>.
      </Headline>
      <Headline
        title="Cost of a conversation"
        figure={costUsd > 0 ? dollars(costUsd / conversations) : "–"}
        href={linkTo()}
      >
        {costUsd > 0
          ? `The mean. Model calls cost ${dollars(costUsd)} in all, without reviews or models that have no price.`
          : "Give each model a price in the config to see this."}
      </Headline>
      <Headline
        title="Wait for staff"
        figure={
          staffWait.conversations > 0 ? wait(staffWait.totalSeconds / staffWait.conversations) : "–"
        }
        href={linkTo({ waited: "true" })}
      >
        {staffWait.conversations > 0
          ? `The mean time in the Inbox, of ${plural(staffWait.conversations, "conversation")}. A wait counts once it ends.`
          : "No wait has ended yet."}
      </Headline>
    </div>
  );
}

interface Props {
  title: string;
  figure: string;
  href: string;
  /** What the figure counts. */
  children: ComponentChildren;
}

function Headline({ title, figure, href, children }: Props): VNode {
  return (
    <section class="card stack tight" aria-label={title}>
      <a href={href}>
        <span>{title}</span> <b>{figure}</b>
      </a>
      <p class="quiet small">{children}</p>
    </section>
  );
}
