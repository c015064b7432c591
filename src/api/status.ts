export const STATUSES = [
  "queued",
  "running",
  "waiting",
  "paused",
  "done",
  "stopped",
  "failed",
  "cancelled",
] as const;
export type Status = (typeof STATUSES)[number];

export const isAtRest = (status: Status): boolean => status !== "queued" && status !== "running";
