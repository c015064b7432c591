import type { Env } from "../harness/run-context.ts";
import type { TenantPort } from "../task/host.ts";
import { required } from "../util/assert.ts";
import { standIn } from "../util/remote.ts";
import { tenantOf } from "./stubs.ts";

/** No user waits for the Tenant, so a call waits this long for others, and for the reply that is on its way out. */
const GATHER_MS = 20;

export type TenantCall = [method: keyof TenantPort, args: unknown[]];
export type TenantAnswer = { value: unknown } | { error: string };

/**
 * One Tenant serves the whole deployment, and Cloudflare limits its requests. So all that a task tells it at one moment,
 * such as its report, its statistics and its audit entries at the end of a turn, travels in one call.
 */
export function tenantPortOf(env: Env): TenantPort {
  let waiting: { calls: TenantCall[]; answers: Promise<TenantAnswer[]> } | undefined;

  async function send(calls: TenantCall[]): Promise<TenantAnswer[]> {
    await scheduler.wait(GATHER_MS);
    waiting = undefined;
    return tenantOf(env).batch(calls);
  }

  return standIn(async (method, args) => {
    const calls = waiting?.calls ?? [];
    waiting ??= { calls, answers: send(calls) };
    const at = calls.push([method as keyof TenantPort, args]) - 1;
    const answer = required((await waiting.answers)[at], "an answer to each call");
    if ("error" in answer) throw new Error(answer.error);
    return answer.value;
  });
}
