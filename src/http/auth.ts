import type { Buffer } from "node:buffer";
import { createHmac, timingSafeEqual } from "node:crypto";
import type { Context } from "hono";
import { decodeProtectedHeader, errors, jwtVerify, SignJWT } from "jose";
import { z } from "zod";
import type { Deployment } from "../durable/deployment.ts";
import { jsonObject } from "../expr/schema.ts";
import type { Env } from "../harness/run-context.ts";
import { OWN_TOKEN, passesOnUsersToken, seal } from "../harness/user-secrets.ts";
import { type Caller, SCHEDULE, VISITOR } from "../task/access.ts";
import { catching, type JsonObject } from "../util/json.ts";
import type { Hosted } from "./api.ts";
import { Refused, reject, unlessRefused } from "./errors.ts";
import { verifyTenantToken } from "./jwks.ts";
import { localCallerOf } from "./local-request.ts";
import { prefixOf } from "./mount.ts";
import { isSocketToken, verifySocketToken } from "./socket-token.ts";

export const ADMIN: Caller = { id: "admin", role: "admin", permissions: "all", claims: {} };

export const userIdSchema = z
  .string()
  .min(1)
  .max(256)
  .refine((id) => id !== ADMIN.id, 'the name "admin" is reserved')
  .refine((id) => !/^\.\.?$/.test(id), "cannot be . or .., which no URL's path can hold")
  .refine((id) => !id.startsWith(VISITOR), `ids that begin with "${VISITOR}" are reserved`)
  .refine((id) => !id.startsWith(SCHEDULE), `ids that begin with "${SCHEDULE}" are reserved`);

export const grantSchema = z.strictObject({
  user: userIdSchema,
  role: z.enum(["user", "staff"]).default("user"),
  permissions: z.array(z.string()).default([]),
  claims: jsonObject.default({}),
  teams: z
    .array(z.string())
    .optional()
    .describe("For staff, the names from desk.teams whose calls they may approve."),
  secrets: z
    .record(
      z.string().regex(/^[A-Za-z_]\w{0,63}$/, "a name such as SHOP_KEY"),
      z
        .string()
        .trim()
        .regex(/^[ -~]+$/, "must be printable ASCII, as a header's value is"),
    )
    .optional()
    .describe("They are user.secrets in the headers of tools, and nobody can read them."),
  ttlSeconds: z
    .int()
    .positive()
    .max(10 * 365 * 86_400)
    .default(3600),
});
/** Only a sign-in gives an admin's token. */
type Grant = Omit<z.infer<typeof grantSchema>, "role" | "permissions"> &
  Pick<Caller, "role" | "permissions">;

/** A token travels in a header, and proxies refuse long ones. */
const LONGEST_TOKEN = 8192;

export function adminKeyOf(env: Env): string {
  const key = env.TROIKA_ADMIN_KEY;
  if (typeof key === "string" && key.trim()) return key.trim();
  return reject("unavailable", "Set the secret TROIKA_ADMIN_KEY, as with wrangler secret put.");
}

/** Tokens are signed with a key derived from the admin key, so changing that revokes them all. */
const signingKey = (adminKey: string): Buffer =>
  createHmac("sha256", adminKey).update("tokens").digest();

export async function mintToken(
  env: Env,
  grant: Grant,
  issuedAt = Date.now(),
): Promise<{ token: string; expiresAt: string }> {
  const { user, ttlSeconds, secrets, ...rights } = grant;
  const expires = Math.ceil(Date.now() / 1000) + ttlSeconds;
  const token = await new SignJWT({ ...rights, sealed: secrets && seal(secrets, env) })
    .setProtectedHeader({ alg: "HS256" })
    .setSubject(user)
    .setIssuedAt(issuedAt / 1000)
    .setExpirationTime(expires)
    .sign(signingKey(adminKeyOf(env)));
  if (token.length > LONGEST_TOKEN)
    reject("invalid", "The claims, permissions and secrets are too large.");
  return { token, expiresAt: new Date(expires * 1000).toISOString() };
}

export const subprotocolsIn = (headers: Headers): string[] =>
  (headers.get("sec-websocket-protocol") ?? "").split(",").map((each) => each.trim());

/** Says who makes a request, or refuses it. */
export async function callerOf(c: Context<Hosted>): Promise<Caller> {
  const caller = localCallerOf(c.req.raw) ?? actingAs(await authenticate(c), c.req.raw.headers);
  unlessRefused(await c.var.deployment.refuse(caller, c.env));
  return caller;
}

async function authenticate(c: Context<Hosted>): Promise<Caller> {
  const { headers } = c.req.raw;
  const adminKey = adminKeyOf(c.env);
  const socketTaskId = socketTaskIdOf(c);
  const inHeader = /^Bearer +(\S.*)$/i.exec(headers.get("authorization") ?? "")?.[1];
  const credential = inHeader ?? (socketTaskId && offeredIn(headers));
  if (!credential) reject("unauthorized", "Send the header Authorization: Bearer <token>.");

  if (timingSafeEqual(signingKey(credential), signingKey(adminKey))) {
    return inHeader ? ADMIN : reject("unauthorized", ADMIN_KEY_OFFERED);
  }
  if (!isSocketToken(credential)) return verifyToken(credential, c.env, c.var.deployment);
  if (!socketTaskId) reject("unauthorized", "A socket token only opens its task's socket.");
  return unlessRefused(await verifySocketToken(credential, socketTaskId, adminKey));
}

const ADMIN_KEY_OFFERED =
  "The admin key cannot be a subprotocol, since logs keep those. Offer a token from POST /v1/tasks/{id}/socket-tokens.";

/** The id of the task whose socket a request asks for, if it asks for one. */
function socketTaskIdOf(c: Context): string | undefined {
  const path = c.req.path.slice(prefixOf(c).length);
  return /^\/v1\/tasks\/([^/]+)\/socket$/.exec(path)?.[1];
}

/** A browser cannot set a WebSocket's headers, so there the credential is offered as a subprotocol. */
const offeredIn = (headers: Headers): string | undefined =>
  subprotocolsIn(headers)
    .find((each) => each.startsWith("bearer."))
    ?.slice("bearer.".length);

function actingAs(caller: Caller, headers: Headers): Caller {
  const actingFor = headers.get("troika-user");
  if (actingFor === null) return caller;
  if (caller.role === "user") reject("forbidden", "Only staff may send Troika-User.");
  const id = userIdSchema.safeParse(actingFor);
  if (!id.success) reject("invalid", `Troika-User: ${id.error.issues[0]?.message}.`);
  const { role, permissions, expiresAt, token } = caller;
  return {
    id: id.data,
    role: "user",
    permissions: role === "admin" ? [] : permissions,
    claims: {},
    actedBy: caller.id,
    actor: { role, teams: caller.teams },
    expiresAt,
    token,
  };
}

/**
 * Verifies a token. Troika signs with a secret and a tenant's issuer with a key pair, so the
 * algorithm tells which of them made it.
 */
export async function verifyToken(
  token: string,
  env: Env,
  deployment: Deployment,
): Promise<Caller> {
  const header = catching(() => decodeProtectedHeader(token));
  const usesTenantKeys = header.ok && header.value.alg !== "HS256";
  const config = usesTenantKeys ? (await deployment.current(env)).config : undefined;
  try {
    if (config?.auth) {
      const claims = await verifyTenantToken(token, config.auth, deployment.fetchWith(env));
      const secrets = passesOnUsersToken(config) ? seal({ [OWN_TOKEN]: token }, env) : undefined;
      return { ...userFrom(claims, config.auth.permissionsClaim), secrets };
    }
    const { payload } = await jwtVerify<Grant & { sealed?: string }>(
      token,
      signingKey(adminKeyOf(env)),
      {
        algorithms: ["HS256"],
      },
    );
    const { sub = "", role, permissions, teams, claims, sealed: secrets } = payload;
    return { id: sub, role, permissions, teams, claims, secrets, ...timesOf(payload) };
  } catch (thrown) {
    if (thrown instanceof Refused) throw thrown;
    if (thrown instanceof errors.JWTExpired) reject("unauthorized", "The token has expired.");
    const cause = thrown instanceof errors.JWTClaimValidationFailed ? `: ${thrown.message}` : "";
    return reject("unauthorized", `The token is not valid${cause}.`);
  }
}

function userFrom(claims: JsonObject, permissionsClaim: string): Caller {
  const scopes = [claims[permissionsClaim] ?? []]
    .flat()
    .flatMap((scope) => String(scope).split(" "));
  return {
    id: userIdSchema.parse(claims.sub),
    role: "user",
    permissions: scopes.filter(Boolean),
    claims,
    ...timesOf(claims),
  };
}

function timesOf({ sub, iat, exp }: Record<string, unknown>): Pick<Caller, "token" | "expiresAt"> {
  const timeOf = (seconds: unknown): number | undefined =>
    typeof seconds === "number" ? Math.round(seconds * 1000) : undefined;
  return { token: { subject: String(sub), issuedAt: timeOf(iat) }, expiresAt: timeOf(exp) };
}
