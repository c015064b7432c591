// What a sign-in must remember while its browser is at the provider. It is a cookie, so that only that browser can finish it.

import { createHmac } from "node:crypto";
import type { Context } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { EncryptJWT, jwtDecrypt } from "jose";
import type { Env } from "../../harness/run-context.ts";
import { adminKeyOf } from "../../http/auth.ts";
import { digest } from "../../util/text.ts";

export type Pending = { state: string; nonce: string; verifier: string };

const LIFE_SECONDS = 600;

const keyOf = (env: Env): Buffer =>
  createHmac("sha256", adminKeyOf(env)).update("sign-ins").digest();

/** Each sign-in has a cookie of its own, so that two tabs do not spoil each other's. */
const nameOf = (state: string): string => `troika-sign-in-${digest(state).slice(0, 12)}`;

const isSecure = (c: Context): boolean => new URL(c.req.url).protocol === "https:";

/** With the prefix `__Host-`, no other site under the same domain can plant such a cookie. */
const placeOf = (c: Context) => ({
  path: "/",
  ...(isSecure(c) && { prefix: "host" as const, secure: true }),
});

export async function remember(c: Context, pending: Pending): Promise<void> {
  const sealed = await new EncryptJWT(pending)
    .setProtectedHeader({ alg: "dir", enc: "A256GCM" })
    .setExpirationTime(Math.floor(Date.now() / 1000) + LIFE_SECONDS)
    .encrypt(keyOf(c.env));
  setCookie(c, nameOf(pending.state), sealed, {
    ...placeOf(c),
    httpOnly: true,
    sameSite: "Lax",
    maxAge: LIFE_SECONDS,
  });
}

/** Gives the sign-in that this browser began with this `state`, and forgets it. */
export async function takePending(c: Context, state: string): Promise<Pending | undefined> {
  const sealed = getCookie(c, nameOf(state), placeOf(c).prefix);
  if (!sealed) return undefined;
  deleteCookie(c, nameOf(state), placeOf(c));
  const opened = await jwtDecrypt<Pending>(sealed, keyOf(c.env)).catch(() => undefined);
  return opened?.payload;
}
