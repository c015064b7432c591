// docs/limits.md says how these ceilings were worked out.

/** Cloudflare's limit on one object's storage, and the turns that its 1,000 requests a second allow. */
const MOST_BYTES = 10e9;
const MOST_TURNS_PER_HOUR = 500 * 3600;

/** Storage fills slowly, but an hour's mean hides its busiest seconds, so that is warned of sooner. */
export function cautionsOfTenant({
  bytes,
  peakTurnsPerHour,
}: {
  bytes: number;
  peakTurnsPerHour: number;
}): { setting: string; message: string }[] {
  return [
    bytes > MOST_BYTES / 2 && {
      setting: "retentionDays",
      message: `The Tenant holds ${(bytes / 1e9).toFixed(1)} of the 10 GB that it can. Set or shorten this, or split the deployment.`,
    },
    peakTurnsPerHour > MOST_TURNS_PER_HOUR / 5 && {
      setting: "tenants",
      message: `One hour had ${peakTurnsPerHour} turns, and a deployment can take about ${MOST_TURNS_PER_HOUR}. Split it, as by brand or by region.`,
    },
  ].filter((caution) => caution !== false);
}
