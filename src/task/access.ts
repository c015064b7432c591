import type { Issue } from "../expr/checker.ts";
import type { Entrance } from "../loop/config.ts";
import type { Ask } from "../run/events.ts";
import type { JsonObject } from "../util/json.ts";

export type Role = "admin" | "staff" | "user";

export interface Caller {
  id: string;
  role: Role;
  permissions: string[] | "all";
  claims: JsonObject;
  /** The teams of a member of staff. */
  teams?: string[];
  /** When the caller's token expires. It is absent for the admin key, which never does. */
  expiresAt?: number;
  /** Whose token it is, which differs from `id` where staff act for a user, and when it was issued. */
  token?: { subject: string; issuedAt?: number };
  /** The member of staff, or the admin, who makes this request for the user with `Troika-User`. */
  actedBy?: string;
  /** What that person may decide as themselves. */
  actor?: Pick<Caller, "role" | "teams">;
  /** The token's secrets, sealed. */
  secrets?: string;
}

/** The admin key is no token, and so can be neither blocked nor revoked. */
export const isAdminKey = ({ role, token }: Caller): boolean => role === "admin" && !token;

export const isStaff = ({ role }: Pick<Caller, "role">): boolean => role !== "user";

/** The ids under which a caller can be blocked: their own, and that of whoever acts for them. */
export const usersBehind = ({ id, token }: Caller): string[] => [
  ...new Set([id, token?.subject ?? id]),
];

/** The ids of visitors begin with this, and no other id may. */
export const VISITOR = "visitor:";

/** The ids under which schedules start their tasks begin with this, and no other id may. */
export const SCHEDULE = "schedule:";

export function mayStart(
  caller: Pick<Caller, "id" | "role">,
  entry: Entrance | undefined,
  { visitors }: { visitors?: object },
): boolean {
  if (!entry) return false;
  if (isStaff(caller)) return true;
  return caller.id.startsWith(VISITOR) ? entry.visitors && visitors !== undefined : entry.public;
}

export const mayAnswer = (caller: Pick<Caller, "role">, ask: Pick<Ask, "for">): boolean =>
  isStaff(caller) || ask.for === "user";

/** How staff are organised is none of a user's business. */
export const askAsSeenBy = <Shown extends Pick<Ask, "team">>(
  caller: Pick<Caller, "role">,
  ask: Shown,
): Shown => (isStaff(caller) ? ask : { ...ask, team: undefined });

export const holdsAll = (held: Caller["permissions"], needed: Caller["permissions"]): boolean =>
  held === "all" || (needed !== "all" && needed.every((permission) => held.includes(permission)));

export function commonPermissions(
  first: Caller["permissions"],
  second: Caller["permissions"],
): Caller["permissions"] {
  if (first === "all") return second;
  return second === "all" ? first : first.filter((permission) => second.includes(permission));
}

const STATUSES = {
  invalid: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  stale: 412,
  too_large: 413,
  rate_limited: 429,
  internal: 500,
  unavailable: 503,
} as const;

/**
 * Says why a request changed nothing. It is a plain value, so that it can cross between objects.
 */
export interface Refusal {
  status: (typeof STATUSES)[keyof typeof STATUSES];
  error: { code: keyof typeof STATUSES; message: string; issues?: Issue[] };
  retryAfterSeconds?: number;
}

export const refuse = (
  code: keyof typeof STATUSES,
  message: string,
  issues?: Issue[],
): Refusal => ({
  status: STATUSES[code],
  error: { code, message, issues },
});

export const isRefusal = (value: unknown): value is Refusal =>
  typeof value === "object" && value !== null && "error" in value && "status" in value;

export const SIDE_CALL = refuse("conflict", "A side call has no conversation.");

export const NO_TASK = refuse("not_found", "There is no such task.");
