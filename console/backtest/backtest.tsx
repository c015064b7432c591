import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { BacktestReport } from "../api/shapes.ts";
import { count, plural, shortId } from "../format.ts";
import { useDraft } from "../hooks/use-draft.ts";
import { link } from "../shell/route.ts";
import { Problem } from "../ui/states.tsx";
import { type Finding, findingsIn } from "./sentences.ts";
import { DAYS, useBacktest } from "./use-backtest.ts";

const LINKS_AT_ONCE = 20;

/** Says what a config's rules would have made of the recent conversations. */
export function Backtest({ yaml }: { yaml: string }): VNode {
  const [sum = "args.amount", setSum] = useDraft("backtest sum");
  const { progress, start, stop } = useBacktest(yaml, sum);
  function onSubmit(event: SubmitEvent): void {
    event.preventDefault();
    start(sum);
  }
  return (
    <section class="stack backtest" aria-label="Backtest">
      <h3>What would have gone differently</h3>
      <div class="stack tight findings" role="status">
        {progress.is === "running" && (
          <p>Trying the rules. {plural(progress.tasks, "conversation")} so far…</p>
        )}
        {progress.is === "stopped" && (
          <p>Stopped after {plural(progress.tasks, "conversation")}.</p>
        )}
        {progress.is === "failed" && <Problem message={progress.message} />}
        {progress.is === "done" && <Report report={progress.report} />}
      </div>
      <form class="line" onSubmit={onSubmit}>
        <label class="line grow quiet">
          The worth of a call
          <input
            class="grow"
            value={sum}
            spellcheck={false}
            autocapitalize="none"
            onInput={(event) => setSum(event.currentTarget.value)}
          />
        </label>
        <button type="submit">Run again</button>
        <button type="button" disabled={progress.is !== "running"} onClick={stop}>
          Stop
        </button>
      </form>
      <p class="quiet small">
        This tries rules, caps and guards that are code on what was recorded. It needs no model and
        sends nothing, so it cannot know what would have followed. You can save without waiting.
      </p>
    </section>
  );
}

function Report({ report: { tasks, calls, changes } }: { report: BacktestReport }): VNode {
  const findings = useMemo(() => findingsIn(changes, DAYS), [changes]);
  if (tasks === 0) return <p>No conversation began in the last {DAYS} days.</p>;
  return (
    <>
      {findings.map((finding) => (
        <FindingView key={finding.sentence} {...finding} />
      ))}
      <p class="quiet">
        {changes.length === 0 && "No rule would have decided otherwise. "}
        It tried {plural(calls, "write")} in {plural(tasks, "conversation")}.
      </p>
    </>
  );
}

function FindingView({ sentence, changes }: Finding): VNode {
  const [shown, setShown] = useState(LINKS_AT_ONCE);
  return (
    <details>
      <summary>
        <b>{sentence}</b>
      </summary>
      {changes.slice(0, shown).map(({ task, seq, reason }) => (
        <p key={`${task} ${seq}`} class="small">
          <a href={link("tasks", task, { tab: "events", event: seq })}>{shortId(task)}</a>{" "}
          <bdi>{reason}</bdi>
        </p>
      ))}
      {changes.length > shown && (
        <button type="button" class="link small" onClick={() => setShown(shown + LINKS_AT_ONCE)}>
          Show more of the other {count(changes.length - shown)}
        </button>
      )}
    </details>
  );
}
