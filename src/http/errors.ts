import type { Context } from "hono";
import { z } from "zod";
import { isRefusal, type Refusal, refuse } from "../task/access.ts";

export const errorSchema = z
  .object({
    error: z.object({
      code: z.string(),
      message: z.string(),
      issues: z.array(z.object({ path: z.string(), message: z.string() })).optional(),
    }),
  })
  .meta({ id: "Error" });

/** Carries a refusal up to Hono's error handler, which is the one place that answers with one. */
export class Refused extends Error {
  readonly refusal: Refusal;

  constructor(refusal: Refusal) {
    super(refusal.error.message);
    this.refusal = refusal;
  }
}

export function reject(...refusal: Parameters<typeof refuse>): never {
  throw new Refused(refuse(...refusal));
}

export function unlessRefused<T>(result: T | Refusal): T {
  if (isRefusal(result)) throw new Refused(result);
  return result;
}

export function answerError(thrown: Error, c: Context): Response {
  const { status, error, retryAfterSeconds } = refusalFor(thrown, c);
  if (retryAfterSeconds) c.header("retry-after", String(retryAfterSeconds));
  if (status === 401) c.header("www-authenticate", "Bearer");
  return c.json({ error }, status);
}

function refusalFor(
  thrown: Error & { overloaded?: boolean; retryable?: boolean },
  c: Context,
): Refusal {
  if (thrown instanceof Refused) return thrown.refusal;
  console.error(JSON.stringify({ event: "bug", method: c.req.method, stack: thrown.stack }));
  if (!thrown.overloaded && !thrown.retryable) return refuse("internal", "Something went wrong.");
  return { ...refuse("unavailable", "The service is busy. Try again."), retryAfterSeconds: 1 };
}
