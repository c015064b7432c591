import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Figures, StatsAnswer } from "../api/shapes.ts";
import { Choice } from "../ui/choice.tsx";
import { MEASURES, type Measure, reasonsOf, shown } from "./measures.ts";

/** Two groups side by side. The busiest is taken for the baseline, and the next for the canary. */
export function Comparison({ groups }: Pick<StatsAnswer, "groups">): VNode | null {
  const [chosen, setChosen] = useState<string[]>([]);
  const [baseline, canary] = [0, 1].map(
    (side) => groups.find(({ name }) => name === chosen[side]) ?? groups[side],
  );
  if (!baseline || !canary) return null;
  const options = groups.map(({ name }): [string, string] => [name, name]);

  return (
    <table class="figures pair" aria-label="Comparison">
      <thead>
        <tr>
          <td />
          <th>
            <Choice
              label="Baseline"
              options={options}
              value={baseline.name}
              onChange={(name) => setChosen([name, canary.name])}
            />
          </th>
          <th>
            <Choice
              label="Canary"
              options={options}
              value={canary.name}
              onChange={(name) => setChosen([baseline.name, name])}
            />
          </th>
          <th>Change</th>
        </tr>
      </thead>
      <tbody>
        {Object.values(MEASURES).map((measure) => (
          <tr key={measure.title}>
            <th>{measure.title}</th>
            <td>{shown(measure, baseline)}</td>
            <td>{shown(measure, canary)}</td>
            <td>{changeIn(measure, baseline, canary)}</td>
          </tr>
        ))}
        <tr>
          <th>Not completed</th>
          <td>{reasonsOf(baseline)}</td>
          <td>{reasonsOf(canary)}</td>
          <td />
        </tr>
      </tbody>
    </table>
  );
}

function changeIn({ of, show, better }: Measure, baseline: Figures, canary: Figures): VNode | null {
  const [before, after] = [of(baseline), of(canary)];
  if (!better || before === null || after === null || show(before) === show(after)) return null;
  const direction = after > before ? "more" : "less";
  return (
    <span class="status" data-status={direction === better ? "done" : "failed"}>
      {show(Math.abs(after - before))} {direction}
    </span>
  );
}
