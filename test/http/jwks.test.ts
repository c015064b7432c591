import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { onTestFinished, vi } from "vitest";
import { verifyTenantToken } from "../../src/http/jwks.ts";
import { expect, test } from "../support/index.ts";

const pairs = { old: await generateKeyPair("ES256"), new: await generateKeyPair("ES256") };
const keys = await Promise.all(
  Object.entries(pairs).map(async ([kid, pair]) => ({ ...(await exportJWK(pair.publicKey)), kid })),
);

async function verify(rig, signer, kid, claims = {}) {
  const jwksUrl = `${rig.mount(() => Response.json({ keys }))}/two-keys`;
  const token = await new SignJWT({
    sub: "kim",
    iss: "acme",
    aud: "troika",
    exp: 2 ** 32,
    ...claims,
  })
    .setProtectedHeader({ alg: "ES256", kid })
    .sign(pairs[signer].privateKey);
  return verifyTenantToken(token, { jwksUrl, issuer: "acme", audience: "troika" }, rig.fetch);
}

test.for(["old", "new"])(
  "of an issuer's keys, the %s one is found by kid",
  async (kid, { rig }) => {
    expect(await verify(rig, kid, kid)).toMatchObject({ sub: "kim" });
  },
);

test.for([
  ["names another of the keys", "old", /signature/],
  ["names an unknown key", "lost", /no applicable key/],
  ["names none of several keys", undefined, /needs a kid/],
])("a token that %s is refused", async ([, kid, cause], { rig }) => {
  await expect(verify(rig, "new", kid)).rejects.toThrow(cause);
});

test.for([
  ["nbf", 3, true],
  ["nbf", 30, false],
  ["exp", -3, true],
  ["exp", -30, false],
])("a token whose %s is %i s from now is accepted: %s", async ([claim, seconds, ok], { rig }) => {
  vi.setSystemTime(rig.clock.time);
  onTestFinished(vi.useRealTimers);
  const verified = verify(rig, "new", "new", { [claim]: rig.clock.time / 1000 + seconds });
  if (ok) await expect(verified).resolves.toMatchObject({ sub: "kim" });
  else await expect(verified).rejects.toThrow(claim);
});

test("auth needs an audience or authorizedParties", ({ rig }) => {
  const auth = { jwksUrl: "https://id.example/keys", issuer: "acme" };
  expect(rig.issuesIn({ auth })).toMatchObject([{ path: "auth.audience" }]);
  expect(rig.issuesIn({ auth: { ...auth, authorizedParties: ["shop"] } })).toEqual([]);
});
