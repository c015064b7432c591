// A browser cannot set a WebSocket's headers, so its credential travels as a subprotocol, and Cloudflare's
// logs keep those. A socket token is made to be of no use to whoever reads it there.

import type { Buffer } from "node:buffer";
import { createHmac } from "node:crypto";
import { EncryptJWT, errors, jwtDecrypt } from "jose";
import { type Caller, type Refusal, refuse } from "../task/access.ts";
import { LIMITS } from "../util/limits.ts";
import { iso } from "../util/time.ts";

const PREFIX = "socket_";

/** No other token is made with this key, so neither kind can pass for the other. */
const keyOf = (adminKey: string): Buffer =>
  createHmac("sha256", adminKey).update("socket tokens").digest();

export const isSocketToken = (credential: string): boolean => credential.startsWith(PREFIX);

/** All that a socket needs to know of its caller: who they are, and what ends their credential. */
export function subscriberOf({ id, role, expiresAt, token, actedBy }: Caller): Caller {
  return { id, role, expiresAt, token, actedBy, permissions: [], claims: {} };
}

/** The token is encrypted, since even a user's id may be an email address. */
export async function mintSocketToken(
  caller: Caller,
  taskId: string,
  adminKey: string,
): Promise<{ token: string; expiresAt: string }> {
  const endsAt = Math.min(Date.now() + LIMITS.socketTokenMs, caller.expiresAt ?? Infinity);
  const expires = Math.floor(endsAt / 1000);
  const sealed = await new EncryptJWT({ caller: subscriberOf(caller) })
    .setProtectedHeader({ alg: "dir", enc: "A256GCM" })
    .setAudience(taskId)
    .setExpirationTime(expires)
    .encrypt(keyOf(adminKey));
  return { token: PREFIX + sealed, expiresAt: iso(expires * 1000) };
}

/** Gives the caller who asked for a token, if it still opens this task's socket. */
export async function verifySocketToken(
  token: string,
  taskId: string,
  adminKey: string,
): Promise<Caller | Refusal> {
  try {
    const { payload } = await jwtDecrypt<{ caller: Caller }>(
      token.slice(PREFIX.length),
      keyOf(adminKey),
      {
        audience: taskId,
        keyManagementAlgorithms: ["dir"],
        contentEncryptionAlgorithms: ["A256GCM"],
      },
    );
    return payload.caller;
  } catch (thrown) {
    const cause =
      thrown instanceof errors.JWTExpired ? "has expired" : "is not valid for this task";
    return refuse("unauthorized", `The socket token ${cause}. Ask for a new one.`);
  }
}
