import type { StatsAnswer } from "../api/shapes.ts";
import type { Measure } from "./measures.ts";

type Series = StatsAnswer["total"]["series"];

/** The start of a time's hour, or of its day where the reader is. */
export function startOf(time: number, interval: StatsAnswer["interval"]): number {
  return interval === "hour" ? time - (time % 3_600_000) : new Date(time).setHours(0, 0, 0, 0);
}

/** Every hour or day of the period, the idle ones too. */
export function timesIn({
  from,
  to,
  interval,
}: Pick<StatsAnswer, "from" | "to" | "interval">): number[] {
  // A day may have 25 hours, so a longer step is taken, and then back to the start.
  const stepMs = (interval === "hour" ? 1 : 26) * 3_600_000;
  const times: number[] = [];
  let time = startOf(Date.parse(from), interval);
  for (; time <= Date.parse(to); time = startOf(time + stepMs, interval)) times.push(time);
  return times;
}

/** A measure at each of the period's times. When nothing ran, a total is 0, and a rate has no value. */
export function amountsOf(measure: Measure, series: Series, stats: StatsAnswer): (number | null)[] {
  const known = new Map(series.map((each) => [startOf(Date.parse(each.at), stats.interval), each]));
  return timesIn(stats).map((time) => {
    const figures = known.get(time);
    if (!figures) return measure.better ? null : 0;
    const isUnpriced = measure.isCost && figures.unpricedCalls > 0 && figures.costUsd === 0;
    return isUnpriced ? null : measure.of(figures);
  });
}
