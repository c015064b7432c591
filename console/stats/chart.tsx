import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import Plot from "uplot";
import type { StatsAnswer } from "../api/shapes.ts";
import { useTheme } from "../shell/theme.ts";
import type { Measure } from "./measures.ts";
import { amountsOf, timesIn } from "./timeline.ts";

/** There are this many colours. */
const MOST_LINES = 6;
const HEIGHT_PX = 220;

/** One measure over time, with a line for each of the busiest groups. */
export function Chart({ stats, measure }: { stats: StatsAnswer; measure: Measure }): VNode {
  const holder = useRef<HTMLDivElement>(null);
  const theme = useTheme();
  useEffect(() => {
    const element = holder.current;
    if (!element) return undefined;
    const plot = draw(element, stats, measure);
    const observer = new ResizeObserver(() =>
      plot.setSize({ width: element.clientWidth, height: HEIGHT_PX }),
    );
    observer.observe(element);
    return () => {
      observer.disconnect();
      plot.destroy();
    };
  }, [JSON.stringify([stats.from, stats.groups, timesIn(stats).length]), measure, theme]);

  return (
    <figure class="card chart">
      <figcaption>
        <h2>
          {measure.title}, by {stats.interval}
        </h2>
        {stats.groups.length > MOST_LINES && (
          <p class="quiet small">
            The chart has the {MOST_LINES} busiest of {stats.groups.length} groups. The table below
            has them all.
          </p>
        )}
      </figcaption>
      <div ref={holder} />
    </figure>
  );
}

function draw(element: HTMLElement, stats: StatsAnswer, measure: Measure): Plot {
  /** A canvas knows nothing of CSS variables, so the element works each one out. */
  function colour(name: string): string {
    element.style.borderColor = `var(--${name})`;
    return getComputedStyle(element).borderColor;
  }
  const hour = stats.interval === "hour" ? "numeric" : undefined;
  const { format } = new Intl.DateTimeFormat([], { month: "short", day: "numeric", hour });
  const groups = stats.groups.slice(0, MOST_LINES);
  const lines = groups.map(({ series }) => amountsOf(measure, series, stats));
  const rule = { stroke: colour("line"), width: 1 };
  const axis = { stroke: colour("quiet"), grid: rule, ticks: rule };
  const shownOrNot = (show: (amount: number) => string) => (_plot: Plot, amount: number | null) =>
    amount === null ? "–" : show(amount);

  const options: Plot.Options = {
    width: element.clientWidth,
    height: HEIGHT_PX,
    ms: 1,
    scales: { y: { range: (_plot, _least, most) => [0, most || 1] } },
    axes: [
      { ...axis, space: 70 },
      {
        ...axis,
        size: 76,
        // Ticks that would read the same, such as half a turn and a whole one, are labelled once.
        values: (_plot, ticks) =>
          ticks.map(measure.show).map((text, index, all) => (text === all[index + 1] ? "" : text)),
      },
    ],
    series: [
      { label: "When", value: shownOrNot(format) },
      ...groups.map(({ name }, index) => ({
        label: name,
        stroke: colour(`series-${index}`),
        width: 2,
        value: shownOrNot(measure.show),
        // A value between two gaps has no line, and must still be seen.
        points: { show: Boolean(measure.better), size: 6, fill: colour(`series-${index}`) },
      })),
    ],
  };
  return new Plot(options, [timesIn(stats), ...lines], element);
}
