import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { verifyTenantToken } from "../../src/http/jwks.ts";
import { expect, test } from "../support/index.ts";

const pairs = { old: await generateKeyPair("ES256"), new: await generateKeyPair("ES256") };
const keys = await Promise.all(
  Object.entries(pairs).map(async ([kid, pair]) => ({ ...(await exportJWK(pair.publicKey)), kid })),
);

async function verify(rig, signer, kid) {
  const jwksUrl = `${rig.mount(() => Response.json({ keys }))}/two-keys`;
  const token = await new SignJWT({ sub: "kim", iss: "acme", aud: "troika", exp: 2 ** 32 })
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
