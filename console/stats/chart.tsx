import type { VNode } from "preact";
import type { StatsAnswer } from "../api/shapes.ts";
import type { Measure } from "./measures.ts";

/** There are this many colours. */
const MOST_LINES = 6;

/** One measure over time, with a line for each of the busiest groups. It stretches to any width. */
export function Chart({ stats, measure }: { stats: StatsAnswer; measure: Measure }): VNode {
  const times = [stats.from, ...stats.total.series.map(({ at }) => at)].map(Date.parse);
  const [from, to] = [Math.min(...times), Date.parse(stats.to)];
  const lines = stats.groups.slice(0, MOST_LINES).map(({ name, series }) => ({
    name,
    points: series.flatMap((figures) => {
      const amount = measure.of(figures);
      return amount === null ? [] : { at: Date.parse(figures.at), amount };
    }),
  }));
  const top =
    Math.max(0, ...lines.flatMap(({ points }) => points.map(({ amount }) => amount))) || 1;
  const x = (at: number): string => `${(100 * (at - from)) / (to - from)}%`;
  const y = (amount: number): string => `${100 - (100 * amount) / top}%`;
  const dateOf = (at: number): string =>
    new Date(at).toLocaleString([], {
      month: "short",
      day: "numeric",
      hour: stats.interval === "hour" ? "numeric" : undefined,
    });

  return (
    <figure class="card chart">
      <figcaption class="line">
        <h2 class="grow">
          {measure.title}, by {stats.interval}
        </h2>
        {lines.map(({ name }, index) => (
          <span key={name} class="status" data-series={index}>
            {name}
          </span>
        ))}
      </figcaption>
      <p class="scale quiet small">
        <span>{measure.show(top)}</span>
        <span>{measure.show(0)}</span>
      </p>
      <svg aria-label={measure.title}>
        {lines.map(({ name, points }, index) => (
          <g key={name} data-series={index}>
            {points.map((point, position) => {
              const before = points[position - 1] ?? point;
              return (
                <g key={point.at}>
                  <title>{`${name}, ${dateOf(point.at)}: ${measure.show(point.amount)}`}</title>
                  <line
                    x1={x(before.at)}
                    y1={y(before.amount)}
                    x2={x(point.at)}
                    y2={y(point.amount)}
                  />
                  <circle cx={x(point.at)} cy={y(point.amount)} r="3.5" />
                </g>
              );
            })}
          </g>
        ))}
      </svg>
      <p class="period quiet small">
        <span>{dateOf(from)}</span>
        <span>{dateOf(to)}</span>
      </p>
    </figure>
  );
}
