import { gateForUser } from "../gate/user-rates.ts";
import type { Env } from "../harness/run-context.ts";
import { type Services, serviceName } from "../tenant/services.ts";
import { standIn } from "../util/remote.ts";
import type { GateStub } from "./gate.ts";
import { locationHintOf, withinJurisdiction } from "./location.ts";
import type { TaskStub } from "./task.ts";
import type { TenantStub } from "./tenant.ts";

export const BINDINGS = { task: "TROIKA_TASK", tenant: "TROIKA_TENANT", gate: "TROIKA_GATE" };

/** The name of the one Tenant. The other objects of its class host services. */
export const TENANT = "tenant";

/** Cloudflare's own stub types cannot follow recursive JSON, and lose generic methods. */
function stubOf<Stub>(env: Env, binding: string, name: string): Stub {
  // An object is placed near its first caller, and some providers refuse some regions.
  // A wrong hint is left out, so that tasks under way go on while the routes report it.
  const locationHint = locationHintOf(env.TROIKA_LOCATION);
  const namespace = withinJurisdiction(
    env[binding] as DurableObjectNamespace,
    env.TROIKA_JURISDICTION,
  );
  return namespace.getByName(name, { locationHint }) as unknown as Stub;
}

export const taskOf = (env: Env, id: string): TaskStub => stubOf(env, BINDINGS.task, id);
export const tenantOf = (env: Env): TenantStub => stubOf(env, BINDINGS.tenant, TENANT);
/** The object of the Tenant's class that has this name: the Tenant itself, or a service's. */
export const hostNamed = (env: Env, name: string): TenantStub => stubOf(env, BINDINGS.tenant, name);
export const gateOf = (env: Env, name: string): GateStub => stubOf(env, BINDINGS.gate, name);

export const usersGateOf = (env: Env, user: string): GateStub => gateOf(env, gateForUser(user));

/** Returns a stand-in for a service, whose every method is a call to the object that hosts it. */
export function serviceOf<Kind extends keyof Services>(
  env: Env,
  kind: Kind,
  id?: string,
): Services[Kind] {
  const name = serviceName(kind, id);
  return standIn((method, args) => hostNamed(env, name).serve(name, method, args));
}

const RETRY_DELAYS_MS = [50, 250, 1000];

/**
 * Retries a call to an object, which must be safe to repeat. An error can break a stub for good, so
 * `call` must get a new stub each time.
 */
export async function retrying<T>(call: () => Promise<T>): Promise<T> {
  for (const delayMs of RETRY_DELAYS_MS) {
    try {
      return await call();
    } catch (thrown) {
      const { retryable, overloaded } = thrown as { retryable?: boolean; overloaded?: boolean };
      if (!retryable || overloaded) throw thrown;
      await scheduler.wait(delayMs);
    }
  }
  return call();
}
