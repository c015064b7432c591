import { LIMITS } from "./limits.ts";

/** What an attempt observed that bears on when to try again. */
export interface RetryHint {
  /** A random number from 0 to 1. It is recorded, so that replay computes the same wait. */
  jitter?: number;
  retryAfterMs?: number;
}

/** The wait after the given number of failed attempts. */
export function backoffMs(
  attempts: number,
  { jitter = 0.5, retryAfterMs = 0 }: RetryHint,
  longestMs: number = LIMITS.longestBackoffMs,
): number {
  const doubled = Math.min(LIMITS.firstRetryMs * 2 ** (attempts - 1), longestMs);
  const asked = Math.min(retryAfterMs, LIMITS.longestRetryAfterMs);
  return Math.ceil(Math.max(doubled * (0.75 + jitter / 2), asked));
}

export function retryAfterMs(headers: Headers | undefined, now: number): number | undefined {
  const millis = Number.parseFloat(headers?.get("retry-after-ms") ?? "");
  if (millis >= 0) return millis;
  const value = headers?.get("retry-after");
  if (!value) return undefined;
  const delayMs = /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - now;
  return delayMs >= 0 ? delayMs : undefined;
}
