// Objects in another jurisdiction have other ids, so a change would hide all that a tenant has stored. Cloudflare shows a live
// Worker's variables, but only the names of its secrets. So beside a secret one, a deploy leaves another whose name has the value.

import { jurisdictionProblem } from "../../src/durable/location.ts";
import { isObject, type Json } from "../../src/util/json.ts";
import { fail } from "../output.ts";
import type { Tenant } from "./tenant.ts";

const NAME = "TROIKA_JURISDICTION";
const MARK = "TROIKA_KEPT_IN_";

/** A variable, a secret or a resource of a live Worker, as Cloudflare lists it. */
export type Binding = { type: string; name: string; text?: string };

/** The jurisdiction that the tenant's files give, if they give one. The empty text means none. */
function jurisdictionOf({ name, secrets, wrangler: { vars } }: Tenant): string | undefined {
  const value: Json | undefined = secrets[NAME] ?? (isObject(vars) ? vars[NAME] : undefined);
  const problem = jurisdictionProblem(value ?? "");
  return problem ? fail(`${name}: ${NAME}: ${problem}`) : value?.toString();
}

export function markOf({ secrets }: Tenant): Record<string, string> {
  const jurisdiction = secrets[NAME];
  return jurisdiction ? { [MARK + jurisdiction.toUpperCase().replace("-", "_")]: "true" } : {};
}

/** `versions` has the bindings of each version of the Worker that is live. */
export function requireSameJurisdiction(tenant: Tenant, versions: Binding[][]): void {
  const wanted = jurisdictionOf(tenant);
  for (const bindings of versions) {
    // Wrangler makes an empty Worker to hold secrets that are put before the first deploy.
    if (!bindings.some(({ type }) => type === "durable_object_namespace")) continue;
    const binding = bindings.find(({ name }) => name === NAME);
    const isSecret = binding?.type === "secret_text";
    // A deploy removes the variables that it does not give, but keeps the secrets.
    if (isSecret && wanted === undefined) continue;
    const live = isSecret ? markedIn(bindings, tenant) : (binding?.text ?? "");
    if (live === (wanted ?? "")) continue;
    fail(`${tenant.name} is live with ${NAME} ${live ? `set to ${live}` : "not set"}, and changing it would hide all that it has stored.
To move it, run troika backup, deploy a tenant under another name, and run troika restore there. Nothing was deployed.`);
  }
}

function markedIn(bindings: Binding[], tenant: Tenant): string {
  const mark =
    bindings.find(({ name }) => name.startsWith(MARK)) ??
    fail(`${tenant.name} is live with ${NAME} as a secret, which cannot be read, and changing it would hide all that it has stored.
Take it out of the tenant's files to keep it as it is, or add a secret that names it, such as ${MARK}EU, with any value. Nothing was deployed.`);
  return mark.name.slice(MARK.length).toLowerCase().replace("_", "-");
}
