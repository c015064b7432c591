import type { VNode } from "preact";
import { type Query, withQuery } from "../api/client.ts";
import type { AgentCard, StatsAnswer } from "../api/shapes.ts";
import { useNow } from "../hooks/use-now.ts";
import { useResource } from "../hooks/use-resource.ts";
import { amend, link, type PageProps } from "../shell/route.ts";
import { Chart } from "../stats/chart.tsx";
import { Comparison } from "../stats/comparison.tsx";
import { MEASURES, reasonsOf, shown } from "../stats/measures.ts";
import { PERIODS, startOfPeriod } from "../stats/period.ts";
import { Choice } from "../ui/choice.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import type { Page } from "./index.ts";

export const stats: Page = { name: "stats", title: "Stats", View: Stats };

const GROUPINGS = {
  agent: "Agent",
  model: "Model",
  tool: "Tool",
  route: "Route",
  configVersion: "Config version",
};
const POLL_MS = 15_000;

function Stats({ query }: PageProps): VNode {
  const { days = "1", by = "agent", agent = "", measure } = query;
  const from = startOfPeriod(Number(days), useNow(POLL_MS));
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  const path = withQuery("/v1/stats", { from, by, agent, timeZone });
  const answer = useResource<StatsAnswer>(path, POLL_MS);
  const agents = useResource<{ agents: AgentCard[] }>("/v1/agents").value?.agents ?? [];
  const names = agents.map(({ name }): [string, string] => [name, name]);
  const measures = Object.entries(MEASURES);
  const charted = measures.find(([name]) => name === measure)?.[1] ?? MEASURES.turns;
  const choose = (choices: Query): void =>
    amend(link("stats", undefined, { ...query, ...choices }));
  const set = (name: string) => (value: string) => choose({ [name]: value });

  return (
    <div class="page">
      <div class="line choices">
        <h1 class="grow">Statistics</h1>
        <Choice
          label="Period"
          options={Object.entries(PERIODS)}
          value={days}
          onChange={set("days")}
        />
        <Choice
          label="Of"
          options={[["", "All agents"], ...names]}
          value={agent}
          onChange={set("agent")}
        />
        <Choice label="By" options={Object.entries(GROUPINGS)} value={by} onChange={set("by")} />
      </div>
      <Loaded resource={answer}>
        {(found) =>
          found.total.series.length === 0 ? (
            <Empty title="No turn ended in this period" />
          ) : (
            <>
              <section class="totals" aria-label="Totals">
                {measures.map(([name, each]) => (
                  <button
                    key={name}
                    type="button"
                    aria-pressed={each === charted}
                    onClick={() => set("measure")(name)}
                  >
                    <span class="quiet small">{each.title}</span>
                    <b>{shown(each, found.total)}</b>
                  </button>
                ))}
              </section>
              {(by === "route" || by === "configVersion") && (
                <Comparison stats={found} query={query} onChoose={choose} />
              )}
              {found.groups.length > 0 ? (
                <>
                  <Chart stats={found} measure={charted} />
                  <Groups groups={found.groups} />
                </>
              ) : (
                <Empty title={`No turn used a ${by} in this period`} />
              )}
              {by === "model" && (
                <p class="quiet">
                  Tokens and cost are each model's own part of a turn. To judge a canary, compare
                  whole turns,{" "}
                  <a href={link("stats", undefined, { ...query, by: "route" })}>by route</a>.
                </p>
              )}
            </>
          )
        }
      </Loaded>
    </div>
  );
}

function Groups({ groups }: Pick<StatsAnswer, "groups">): VNode {
  const measures = Object.values(MEASURES);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: A keyboard must be able to scroll it.
    <div class="card sheet" tabIndex={0}>
      <table class="figures" aria-label="Groups">
        <thead>
          <tr>
            <td />
            {measures.map(({ title }) => (
              <th key={title}>{title}</th>
            ))}
            <th>Not completed</th>
          </tr>
        </thead>
        <tbody>
          {groups.map((group) => (
            <tr key={group.name}>
              <th>{group.name}</th>
              {measures.map((measure) => (
                <td key={measure.title}>{shown(measure, group)}</td>
              ))}
              <td>{reasonsOf(group)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
