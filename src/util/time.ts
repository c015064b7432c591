export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;

export const iso = (time: number): string => new Date(time).toISOString();

/** The number of the UTC day in which a time falls. */
export const dayOf = (time: number): number => Math.floor(time / DAY_MS);
