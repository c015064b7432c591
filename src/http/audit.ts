import { retrying, tenantOf } from "../durable/stubs.ts";
import type { ApiRequest } from "./api.ts";

/**
 * Adds what a request does to the audit log, under its caller's name, and returns the entry's time. The
 * log outlives an erasure, so `details` must hold no text of a customer's.
 */
export function addToAudit(
  { env, caller }: ApiRequest,
  action: string,
  details: Record<string, string | string[] | undefined>,
): Promise<number> {
  const done = { action, by: caller.id, actedBy: caller.actedBy, ...details };
  return retrying(() => tenantOf(env).auditNow(done));
}
