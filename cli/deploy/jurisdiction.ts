// Objects in another jurisdiction have other ids, so a change would hide all that a tenant has stored. Cloudflare lists the names
// of a Worker's secrets, so a deploy leaves one whose name says where the tenant's objects are.

import { jurisdictionProblem } from "../../src/durable/location.ts";
import { isObject } from "../../src/util/json.ts";
import { fail } from "../output.ts";
import type { Tenant } from "./tenant.ts";

const NAME = "TROIKA_JURISDICTION";
const MARK = "TROIKA_KEPT_IN_";

/** The tenant's jurisdiction, or the empty text for none. */
export function jurisdictionOf({ name, secrets, wrangler: { vars } }: Tenant): string {
  const value = secrets[NAME] ?? (isObject(vars) ? vars[NAME] : undefined) ?? "";
  const problem = jurisdictionProblem(value);
  return problem ? fail(`${name}: ${NAME}: ${problem}`) : String(value);
}

export function markOf(tenant: Tenant): Record<string, string> {
  const jurisdiction = jurisdictionOf(tenant);
  return jurisdiction ? { [MARK + jurisdiction.toUpperCase().replace("-", "_")]: "true" } : {};
}

/** `held` are the names of the Worker's secrets. A live tenant has at least its admin key. */
export function requireSameJurisdiction(tenant: Tenant, held: string[]): void {
  const live =
    held
      .find((name) => name.startsWith(MARK))
      ?.slice(MARK.length)
      .toLowerCase()
      .replace("_", "-") ?? "";
  const wanted = jurisdictionOf(tenant);
  if (held.length === 0 || live === wanted) return;
  fail(`${tenant.name} is live with ${NAME} ${live ? `set to ${live}` : "not set"}, and changing it would hide all that it has stored.
To move it, run troika backup, deploy a tenant under another name, and run troika restore there.
The secret that begins with ${MARK}, such as ${MARK}EU, says where it is. Correct that if it is wrong, as after a deploy with wrangler alone. Nothing was deployed.`);
}
