import type { ComponentChildren, VNode } from "preact";
import type { ShownAsk, Summary } from "../api/shapes.ts";
import { ago, shortId } from "../format.ts";
import { link } from "../shell/route.ts";
import { Fields, LongText } from "../ui/fields.tsx";
import { kindOf, questionOf } from "./decisions.ts";
import { TeamMark } from "./team-mark.tsx";

interface Props {
  ask: ShownAsk;
  task: Summary;
  pager: ComponentChildren;
  /** The means to answer. A decision's come last, so that nobody reaches them before the values. */
  children: ComponentChildren;
}

export function AskCard({ ask, task, pager, children }: Props): VNode {
  return (
    <article class="card ask stack" aria-label="Ask" data-kind={ask.kind}>
      <header class="line">
        <span class="status" data-status="waiting">
          {kindOf(ask)}
        </span>
        <TeamMark team={ask.team} />
        <span class="quiet small grow">
          for {ask.for === "user" ? "the user" : "staff"}
          {ask.openedAt && <time title={ask.openedAt}>, {ago(ask.openedAt)}</time>}
          {ask.expiresAt && <time>, until {new Date(ask.expiresAt).toLocaleString()}</time>}
        </span>
        {pager}
      </header>
      {task.forkedFrom && <ForkWarning of={task.forkedFrom} fork={ask.fork} />}
      {ask.restored && (
        <p class="warning">
          <b>This call may already have been made.</b> The deployment was restored from a backup, so
          check your own systems first.
        </p>
      )}
      <h3>
        <LongText text={questionOf(ask)} />
      </h3>
      {ask.cap && (
        <p class="line small">
          <span>
            Cap <b>{ask.cap.name}</b>
          </span>
          <meter
            class="grow"
            aria-label={`Use of the cap ${ask.cap.name}`}
            value={ask.cap.used}
            max={ask.cap.max}
          />
          <span>
            {ask.cap.used} of {ask.cap.max} used
          </span>
        </p>
      )}
      <Fields label="Choices" value={ask.choices} />
      <Fields label={`Arguments of ${ask.tool}`} value={ask.args} />
      <Fields label={ask.kind === "limit" ? "What it has so far" : "Details"} value={ask.data} />
      {ask.kind === "outcome" && (
        <p class="quiet small">
          The call's id is <code>{ask.callId}</code>.
        </p>
      )}
      {children}
    </article>
  );
}

function ForkWarning({ of, fork }: { of: string; fork: ShownAsk["fork"] }): VNode {
  return (
    <p class="warning">
      No customer asks for this. It is a fork of <a href={link("tasks", of)}>task {shortId(of)}</a>.{" "}
      {fork?.repeats && <b>The original has already made this call.</b>}
      {fork?.made && !fork.repeats && (
        <b>The original has called this tool with {fork.made.join(" and with ")}.</b>
      )}
      {fork &&
        !fork.made &&
        !fork.repeats &&
        "The original had not made this call when it was forked."}
    </p>
  );
}
