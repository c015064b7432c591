import type { Env } from "../harness/run-context.ts";
import { type Caller, type Refusal, refuse } from "../task/access.ts";
import {
  mayBeRestricted,
  type Restriction,
  type RestrictionFilter,
  UNRESTRICTED,
} from "../tenant/restrictions.ts";
import { retrying, tenantOf } from "./stubs.ts";

const CACHED_USERS = 10_000;

export const restrictionNow = (env: Env, user: string): Promise<Restriction> =>
  retrying(() => tenantOf(env).restrictionOf(user));

/** What an isolate knows of who is blocked or revoked. Most users cost it no call to any object. */
export class RestrictionCache {
  #filter: RestrictionFilter = { version: 0, bits: new Uint8Array() };
  #known = new Map<string, Restriction>();

  get version(): number {
    return this.#filter.version;
  }

  learn(filter: RestrictionFilter | undefined): void {
    if (!filter || filter.version <= this.version) return;
    this.#filter = filter;
    this.#known = new Map();
  }

  async of(env: Env, user: string): Promise<Restriction> {
    if (!mayBeRestricted(user, this.#filter)) return UNRESTRICTED;
    // An answer that arrives after a newer filter goes into the old map, and so is not used again.
    const known = this.#known;
    const restriction = known.get(user) ?? (await restrictionNow(env, user));
    if (known.size >= CACHED_USERS) known.clear();
    known.set(user, restriction);
    return restriction;
  }
}

/** Why a caller may make no request, if they may not. */
export async function refuseCaller(
  { id, token }: Caller,
  restrictionOf: (user: string) => Promise<Restriction>,
): Promise<Refusal | undefined> {
  const own = await restrictionOf(id);
  const bearers = token && token.subject !== id ? await restrictionOf(token.subject) : own;
  if (own.isBlocked || bearers.isBlocked) return refuse("forbidden", "This user is blocked.");
  const isRevoked = token && bearers.revokedAt > 0 && (token.issuedAt ?? 0) <= bearers.revokedAt;
  return isRevoked ? refuse("unauthorized", "The token has been revoked.") : undefined;
}
