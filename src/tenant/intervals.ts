import { DAY_MS, HOUR_MS } from "../util/time.ts";

/** A long period is shown by the day, and a short one by the hour. `startOf` gives the interval that a whole hour is in. */
export function intervalsOf(
  periodMs: number,
  timeZone: string,
): { interval: "hour" | "day"; startOf(hour: number): number } {
  return periodMs > 3 * DAY_MS
    ? { interval: "day", startOf: dayStarts(timeZone) }
    : { interval: "hour", startOf: (hour) => hour };
}

export const floorTo = (time: number, stepMs: number): number => time - (time % stepMs);

/** Gives a function from a whole hour to the first whole hour of its day in the zone. */
function dayStarts(timeZone: string): (hour: number) => number {
  const { format } = new Intl.DateTimeFormat("en", { timeZone });
  const starts = new Map<string, number>();
  return (hour) => {
    const date = format(hour);
    let start = starts.get(date) ?? hour;
    while (!starts.has(date) && format(start - HOUR_MS) === date) start -= HOUR_MS;
    starts.set(date, start);
    return start;
  };
}
