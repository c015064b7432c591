import type { Scope } from "../../expr/expression.ts";
import { renderTarget, type Target, withEnv } from "../../harness/boundary.ts";
import type { Signing } from "../../harness/signing.ts";
import type { Watch } from "../../harness/transport.ts";
import { backoffMs, retryAfterMs } from "../../util/backoff.ts";
import { LIMITS } from "../../util/limits.ts";
import type { Host } from "../host.ts";

export type Sender = Watch & { host: Pick<Host, "fetch" | "env" | "clock" | "service"> };

interface Posting {
  target: Target;
  body: string;
  hosts: string[] | undefined;
  signing?: Signing;
  /** What the target's templates may read beside `env`. */
  scope?: Scope;
  /** Whether the receiver's protocol says not to try again after this status. */
  isFinal(status: number): boolean;
}

/** A receiver's refusal, with what it says about trying again. */
class Undelivered extends Error {
  isFinal = false;
  retryAfterMs: number | undefined;
}

/** A failure that no later try could mend. */
export const finalFailure = (message: string): Error =>
  Object.assign(new Undelivered(message), { isFinal: true });

/** A failure that says what a receiver answered, and when it wants to be tried again. */
export const failureOf = (
  message: string,
  hints: Pick<Undelivered, "isFinal" | "retryAfterMs">,
): Error => Object.assign(new Undelivered(message), hints);

/** Posts JSON to a place that the config names, and throws unless that answers 2xx. */
export async function post(
  { target, body, hosts, signing, scope, isFinal }: Posting,
  { host, signal, heard }: Sender,
): Promise<void> {
  const rendered = renderTarget(target, withEnv({ ...scope, ...signing?.scope }, host.env), hosts);
  if (!rendered.ok) throw new Error(rendered.message);
  const { url, headers } = rendered.value;
  headers.set("content-type", "application/json");
  const fetch = signing?.wrap(host.fetch) ?? host.fetch;
  const response = await fetch(url, {
    method: "POST",
    headers,
    body,
    signal,
    redirect: "manual",
  }).catch(() => {
    // The platform's own error may quote the URL, which may hold a secret.
    throw new Error(`${url.host} cannot be reached.`);
  });
  heard();
  await response.body?.cancel();
  if (response.ok) return;
  throw failureOf(`${url.host} answered ${response.status}.`, {
    isFinal: isFinal(response.status),
    retryAfterMs: retryAfterMs(response.headers, host.clock.now()),
  });
}

/** When to try a failed delivery again, or nothing if it is to be given up. */
export function retryTime(
  failure: unknown,
  attempts: { made: number; most: number },
  { clock, random }: Pick<Host, "clock" | "random">,
): number | undefined {
  const refusal = failure instanceof Undelivered ? failure : undefined;
  if (refusal?.isFinal || attempts.made >= attempts.most) return undefined;
  const hint = { jitter: random(), retryAfterMs: refusal?.retryAfterMs };
  return clock.now() + backoffMs(attempts.made, hint, LIMITS.longestRedeliveryMs);
}
