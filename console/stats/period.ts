/** The periods on offer, by their length in days. */
export const PERIODS = { 1: "Last day", 7: "Last week", 30: "Last 30 days", 365: "Last year" };

/** Figures are kept by the hour, so a day is the last 24 whole or begun hours. Longer periods are whole days. */
export function startOfPeriod(days: number, now: number): string {
  const start = new Date(now);
  if (days > 3) start.setHours(-24 * (days - 1), 0, 0, 0);
  else start.setUTCHours(start.getUTCHours() - 24 * days + 1, 0, 0, 0);
  return start.toJSON();
}
