// A user's own credentials travel in their token and rest in the journal, both times sealed. They are opened only
// to fill in a request's headers, and to mask its answer.

import { Buffer } from "node:buffer";
import { createCipheriv, createDecipheriv, createHmac, randomBytes } from "node:crypto";
import { referencesOf } from "../expr/references.ts";
import { expressionsIn } from "../expr/template.ts";
import { catching, error, ok, type Result } from "../util/json.ts";
import { memoByObject } from "../util/memo.ts";
import type { HarnessSettings } from "./config.ts";
import type { Env } from "./run-context.ts";

export type Secrets = Record<string, string>;

/** For a token of the tenant's own issuer, the secret of this name is that token. */
export const OWN_TOKEN = "token";

const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

const keyOf = (env: Env): Buffer =>
  createHmac("sha256", String(env.TROIKA_ADMIN_KEY).trim()).update("secrets").digest();

export function seal(secrets: Secrets, env: Env): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, keyOf(env), nonce);
  const text = [cipher.update(Buffer.from(JSON.stringify(secrets))), cipher.final()];
  return Buffer.concat([nonce, cipher.getAuthTag(), ...text]).toString("base64url");
}

export function unseal(sealed: string | undefined, env: Env): Result<Secrets> {
  if (!sealed) return ok({});
  const bytes = Buffer.from(sealed, "base64url");
  const opened = catching((): Secrets => {
    const decipher = createDecipheriv(CIPHER, keyOf(env), bytes.subarray(0, NONCE_BYTES));
    decipher.setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
    const text = [decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()];
    return JSON.parse(Buffer.concat(text).toString());
  });
  return opened.ok
    ? opened
    : error("the user's secrets are void, because the admin key has changed");
}

/** The names of the user's secrets that some headers use. */
export const secretNamesIn = memoByObject((headers: Record<string, string>): string[] =>
  expressionsIn(headers)
    .flatMap((expression) => referencesOf(expression).paths)
    .flatMap(([root, field, name]) => (root === "user" && field === "secrets" && name) || []),
);

export const passesOnUsersToken = memoByObject(({ tools, mcp }: HarnessSettings): boolean =>
  [...Object.values(tools).flatMap(({ http }) => http ?? []), ...Object.values(mcp)].some(
    ({ headers }) => secretNamesIn(headers).includes(OWN_TOKEN),
  ),
);
