import type { VNode } from "preact";
import type { Json, Reply, ShownEvent, TracedRun } from "../api/shapes.ts";
import { count, dollars, duration } from "../format.ts";
import { Status } from "../ui/status.tsx";
import { Value } from "../ui/value.tsx";
import { PromptView } from "./prompt-view.tsx";

interface Props {
  taskId: string;
  run: TracedRun;
  events: ShownEvent[];
}

export function RunDetails({ taskId, run, events }: Props): VNode {
  const { inputTokens, outputTokens, costUsd } = run.usage;
  // The trace cuts large values short, and the events have them whole.
  const ended = events.find(({ seq }) => seq === run.endSeq);
  const output = (ended && outputIn(ended)) ?? run.output;
  const attempt = run.attempts.at(-1);
  const started = events.find(({ seq }) => seq === attempt?.seq);
  const args = started?.type === "tool.started" ? started.args : undefined;
  return (
    <>
      <dl class="facts">
        <dt>Status</dt>
        <dd>
          <Status status={run.status} /> {duration(run.durationMs)}
        </dd>
        <dt>Run</dt>
        <dd>
          {run.kind} <code>{run.path}</code>
        </dd>
        {inputTokens + outputTokens > 0 && (
          <>
            <dt>Tokens</dt>
            <dd>
              {count(inputTokens)} in, {count(outputTokens)} out
              {costUsd > 0 && `, ${dollars(costUsd)}`}
            </dd>
          </>
        )}
        {attempt && (
          <>
            <dt>Attempts</dt>
            <dd>
              {run.attempts.map(({ seq, model, error }) => (
                <p key={seq}>
                  {model ?? run.name} at event {seq}
                  {error && <span class="danger">: {error}</span>}
                </p>
              ))}
            </dd>
          </>
        )}
      </dl>
      <Value label={`Why it ended: ${run.reason?.code}`} value={run.reason?.message} />
      <Value label="The model's reason" value={run.why} />
      <Value label="Input" value={args ?? run.input} />
      {run.kind === "model" && output ? (
        <ModelReply reply={output as Reply} />
      ) : (
        <Value label="Result" value={output} />
      )}
      {run.kind === "model" && attempt && <PromptView taskId={taskId} seq={attempt.seq} />}
    </>
  );
}

function outputIn(ended: ShownEvent): Json | undefined {
  if (ended.type === "tool.finished") return ended.result;
  return "output" in ended ? ended.output : undefined;
}

function ModelReply({ reply }: { reply: Partial<Reply> }): VNode {
  return (
    <>
      <Value label="Reasoning" value={reply.thought} />
      <Value label="The model's reason" value={reply.why} />
      <Value label="Reply" value={reply.text} />
      {reply.calls?.map(({ name, args, why }, index) => (
        <div key={index} class="stack">
          <Value label={`Calls ${name}`} value={args} />
          <Value label="Because" value={why} />
        </div>
      ))}
    </>
  );
}
