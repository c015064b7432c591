import { Buffer } from "node:buffer";
import { createRemoteJWKSet, customFetch, errors, type JWTVerifyGetKey, jwtVerify } from "jose";
import type { Config } from "../config/schema.ts";
import type { Fetch } from "../harness/run-context.ts";
import { required } from "../util/assert.ts";
import { type JsonObject, messageOf, parseExactly } from "../util/json.ts";
import { reject } from "./errors.ts";

type Auth = NonNullable<Config["auth"]>;

/** An issuer's clock may differ from ours by this much. */
const CLOCK_TOLERANCE_SECONDS = 5;

/**
 * Key sets are cached by URL. Each keeps its keys for ten minutes, and fetches them again when a
 * token names a key that it lacks.
 */
const keySets = new Map<string, JWTVerifyGetKey>();

/** The claims of a token from the tenant's own issuer. Throws as `jwtVerify` does. */
export async function verifyTenantToken(
  token: string,
  { jwksUrl, issuer, audience, authorizedParties }: Auth,
  fetch: Fetch,
): Promise<JsonObject> {
  const keySet =
    keySets.get(jwksUrl) ?? createRemoteJWKSet(new URL(jwksUrl), { [customFetch]: fetch });
  keySets.set(jwksUrl, keySet);
  const keyFor: JWTVerifyGetKey = async (...about) => {
    try {
      return await keySet(...about);
    } catch (thrown) {
      if (thrown instanceof errors.JWKSMultipleMatchingKeys)
        reject("unauthorized", "The token needs a kid, since its issuer has several keys.");
      if (thrown instanceof errors.JWKSNoMatchingKey || thrown instanceof errors.JOSENotSupported)
        throw thrown;
      return reject("unavailable", `The keys at auth.jwksUrl cannot be used: ${messageOf(thrown)}`);
    }
  };
  const { payload } = await jwtVerify(token, keyFor, {
    issuer,
    audience,
    requiredClaims: ["sub", "exp"],
    clockTolerance: CLOCK_TOLERANCE_SECONDS,
  });
  if (authorizedParties && !authorizedParties.some((party) => party === payload.azp)) {
    reject("unauthorized", "The token's azp is not among auth.authorizedParties.");
  }
  // The library's own reading of the claims would round a long numeric id.
  return parseExactly(
    Buffer.from(required(token.split(".")[1], "a verified token's claims"), "base64url").toString(),
  );
}
