import type { VNode } from "preact";
import type { Query } from "../api/client.ts";
import type { StatsAnswer } from "../api/shapes.ts";
import type { Route } from "../shell/route.ts";
import { Choice } from "../ui/choice.tsx";
import { MEASURES, type Measure, reasonsOf, shown } from "./measures.ts";
import { type Group, isUnsound, verdictOn } from "./verdict.ts";

interface Props {
  stats: StatsAnswer;
  query: Route["query"];
  onChoose(choices: Query): void;
}

const routeOf = ({ name }: Group): string | undefined => name.split(":")[0];

/** Sets an arm beside its route's baseline, or a version of the config beside the one before. */
function pairIn({ by, groups }: StatsAnswer, query: Route["query"]): (Group | undefined)[] {
  const named = (name?: string): Group | undefined => groups.find((group) => group.name === name);
  if (by === "configVersion") {
    const newestFirst = groups.toSorted(
      (one, other) => Number.parseInt(other.name, 10) - Number.parseInt(one.name, 10),
    );
    return [named(query.baseline) ?? newestFirst[1], named(query.canary) ?? newestFirst[0]];
  }
  const canary = named(query.canary) ?? groups.find(({ baseline }) => !baseline) ?? groups[1];
  const arms = groups.filter((arm) => canary && arm !== canary && routeOf(arm) === routeOf(canary));
  return [named(query.baseline) ?? arms.find(({ baseline }) => baseline) ?? arms[0], canary];
}

export function Comparison({ stats, query, onChoose }: Props): VNode | null {
  const [baseline, canary] = pairIn(stats, query);
  if (!baseline || !canary) return null;
  const options = stats.groups.map(({ name }): [string, string] => [name, name]);

  return (
    <section class="card sheet">
      {isUnsound(baseline, canary) && (
        <p class="warning">
          {canary.name} fails or falls back more than {baseline.name}, so its savings count for
          nothing.
        </p>
      )}
      <table class="figures pair" aria-label="Comparison">
        <thead>
          <tr>
            <td />
            <th>
              <Choice
                label="Baseline"
                options={options}
                value={baseline.name}
                onChange={(name) => onChoose({ baseline: name, canary: canary.name })}
              />
            </th>
            <th>
              <Choice
                label="Canary"
                options={options}
                value={canary.name}
                onChange={(name) => onChoose({ canary: name })}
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
    </section>
  );
}

function changeIn(measure: Measure, baseline: Group, canary: Group): VNode | null {
  const { of, show, better, isCost } = measure;
  const [before, after] = [of(baseline), of(canary)];
  if (!better || before === null || after === null || show(before) === show(after)) return null;
  if (isCost && baseline.unpricedCalls + canary.unpricedCalls > 0) return null;
  const change = `${show(Math.abs(after - before))} ${after > before ? "more" : "less"}`;
  const verdict = verdictOn(measure, baseline, canary);
  if (!verdict) return <span class="quiet">{change}, may be chance</span>;
  if (verdict === "better" && isUnsound(baseline, canary))
    return <span class="quiet">{change}</span>;
  return (
    <span class="status" data-status={verdict === "better" ? "done" : "failed"}>
      {change}
    </span>
  );
}
