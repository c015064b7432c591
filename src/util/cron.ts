import { Cron } from "croner";
import { catching } from "./json.ts";

export interface Timing {
  cron: string;
  timeZone: string;
}

export const isTimeZone = (timeZone: string): boolean =>
  catching(() => new Intl.DateTimeFormat("en", { timeZone })).ok;

/** The first tick after a time, if there is one. It throws if the pattern is not valid. */
export function tickAfter({ cron, timeZone }: Timing, time: number): number | undefined {
  const pattern = new Cron(cron, { timezone: timeZone });
  let tick = pattern.nextRun(new Date(time));
  // From within an hour that is being repeated, the library may answer with a tick of its first passing.
  for (let from = time; tick && tick.getTime() <= time; from += 60_000)
    tick = pattern.nextRun(new Date(from));
  return tick?.getTime();
}

/** The last tick up to `now`, given that `known` is one. It looks back in doubling steps, so a long outage costs little. */
export function latestTick(timing: Timing, known: number, now: number): number {
  let latest = known;
  for (let back = 1000; now - back > known && latest === known; back *= 2) {
    const found = tickAfter(timing, now - back) ?? Infinity;
    if (found <= now) latest = found;
  }
  for (let next = tickAfter(timing, latest); next && next <= now; next = tickAfter(timing, next))
    latest = next;
  return latest;
}
