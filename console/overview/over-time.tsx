import type { VNode } from "preact";
import type { OutcomeFigures, OutcomesAnswer } from "../api/shapes.ts";
import { count } from "../format.ts";
import { startOf, timesIn } from "../stats/timeline.ts";
import { OutcomeBar } from "./outcome-bar.tsx";
import { type LinkTo, OUTCOME_NAMES, OUTCOMES, shareOf } from "./outcomes.ts";

export function OverTime({ answer, linkTo }: { answer: OutcomesAnswer; linkTo: LinkTo }): VNode {
  const { interval, total } = answer;
  const times = timesIn(answer).filter((time) => time < Date.parse(answer.to));
  const known = new Map(total.series.map((each) => [startOf(Date.parse(each.at), interval), each]));
  const most = Math.max(...total.series.map(({ conversations }) => conversations));
  const hour = interval === "hour" ? "numeric" : undefined;
  const { format } = new Intl.DateTimeFormat([], { month: "short", day: "numeric", hour });
  return (
    <section class="card over-time" aria-label="Outcomes">
      <div class="stack tight">
        <h2>Conversations by outcome, each {interval}</h2>
        <span class="quiet small">{count(most)}</span>
        <div class="columns">
          {times.map((time, index) => {
            const figures = known.get(time);
            if (!figures?.conversations) return <span key={time} />;
            const from = new Date(time).toJSON();
            const to = new Date(times[index + 1] ?? answer.to).toJSON();
            const words = `${format(time)}: ${inWords(figures)}`;
            return (
              <a key={time} href={linkTo({ from, to })} title={words} aria-label={words}>
                <OutcomeBar figures={figures} most={most} />
              </a>
            );
          })}
        </div>
        <div class="line quiet small">
          <span class="grow">{format(times[0])}</span>
          {format(times.at(-1))}
        </div>
      </div>
      <Legend total={total} linkTo={linkTo} />
    </section>
  );
}

const inWords = ({ outcomes }: OutcomeFigures): string =>
  OUTCOME_NAMES.filter((name) => outcomes[name] > 0)
    .map((name) => `${count(outcomes[name])} ${OUTCOMES[name].title.toLowerCase()}`)
    .join(", ");

function Legend({ total, linkTo }: { total: OutcomeFigures; linkTo: LinkTo }): VNode {
  const judged: Record<string, number | undefined> = total.reviewed;
  return (
    <div class="stack legend">
      {OUTCOME_NAMES.map((outcome) => (
        <div key={outcome}>
          <a class="line" href={linkTo({ outcome })}>
            <span class="swatch" data-outcome={outcome} />
            <b class="grow">{OUTCOMES[outcome].title}</b> {count(total.outcomes[outcome])} ·{" "}
            {shareOf(total.outcomes[outcome], total.conversations)}
          </a>
          <p class="quiet small">
            {OUTCOMES[outcome].meaning}{" "}
            {Boolean(judged[outcome]) && (
              <mark>{count(judged[outcome] ?? 0)} judged by a model</mark>
            )}
          </p>
        </div>
      ))}
    </div>
  );
}
