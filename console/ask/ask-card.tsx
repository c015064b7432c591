import type { ComponentChildren, VNode } from "preact";
import type { ShownAsk } from "../api/shapes.ts";
import { ago } from "../format.ts";
import { Value } from "../ui/value.tsx";
import { AnswerForm } from "./answer-form.tsx";

interface Props {
  taskId: string;
  ask: ShownAsk;
  onAnswered(): void;
  /** What led to the ask, where the page does not show that already. */
  children?: ComponentChildren;
}

export function AskCard({ taskId, ask, onAnswered, children }: Props): VNode {
  return (
    <article class="card ask stack" data-row tabIndex={-1}>
      <header class="line">
        <span class="status" data-status="waiting">
          {ask.kind}
        </span>
        <span class="quiet small grow">for {ask.for === "user" ? "the user" : "staff"}</span>
        {ask.openedAt && (
          <time class="quiet small" title={ask.openedAt}>
            {ago(ask.openedAt)}
          </time>
        )}
      </header>
      <h3>{ask.kind === "approval" ? `Allow ${ask.tool}?` : ask.message}</h3>
      {ask.fork && (
        <p>
          This is a fork of the task {ask.fork.of}, which{" "}
          {ask.fork.repeats ? "has already made" : "had not made"} this call.
        </p>
      )}
      {children}
      <Value label="Arguments" value={ask.args} />
      <Value label={ask.kind === "limit" ? "What it has so far" : "Details"} value={ask.data} />
      {ask.kind === "outcome" && <Value label="Call id" value={ask.callId} />}
      <AnswerForm taskId={taskId} ask={ask} onAnswered={onAnswered} />
    </article>
  );
}
