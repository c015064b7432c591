// The wrong person signs in, at a provider on loopback that vouches for whatever a test says, and tries to approve a call.

import { once } from "node:events";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { expect, onTestFinished } from "vitest";
import { call } from "../../src/testing/index.ts";
import { test as base } from "../support/chats.ts";
import { client } from "../support/server.ts";

const { publicKey, privateKey } = await generateKeyPair("RS256");

/** Its codes are the claims themselves, as JSON. */
function providerIn(world): string {
  const issuer = world.mount(async (request) => {
    if (request.url.endsWith("/keys")) return Response.json({ keys: [await exportJWK(publicKey)] });
    if (!request.url.endsWith("/token"))
      return Response.json({
        issuer,
        authorization_endpoint: `${issuer}/authorize`,
        token_endpoint: `${issuer}/token`,
        jwks_uri: `${issuer}/keys`,
      });
    const claims = JSON.parse(new URLSearchParams(await request.text()).get("code"));
    const id_token = await new SignJWT({ iss: issuer, aud: "troika", ...claims })
      .setProtectedHeader({ alg: "RS256" })
      .setIssuedAt()
      .setExpirationTime("5m")
      .sign(privateKey);
    return Response.json({ access_token: "unused", token_type: "Bearer", id_token });
  });
  return issuer;
}

const test = base.extend({
  /** A refund waits for leads, in a task of Ann's. */
  async desk({ shop: { admin, ann, world, open } }, use) {
    const refund = world.service({}, { effect: "write", team: "leads" });
    await open([call("refund", { amount: 500 }), "Done."], {
      tools: { refund },
      agents: { clerk: { model: "main", public: true, tools: ["refund"] } },
      desk: { teams: { billing: "Invoices.", leads: "Large refunds." } },
      staffSignIn: {
        issuer: providerIn(world),
        clientId: "troika",
        clientSecret: "a secret",
        when: "'support' in claims.groups || claims.desk == true",
        admin: "'it' in claims.groups",
        teams: "${claims.groups}",
      },
    });
    const task = await admin.rest(await ann.run("clerk"));

    /** Gives a client with the person's token, or the status with which they were refused. */
    async function signIn(claims) {
      const begun = await fetch(`${admin.url}/v1/sign-in`, { redirect: "manual" });
      const { state, nonce } = Object.fromEntries(
        new URL(begun.headers.get("location")).searchParams,
      );
      const query = new URLSearchParams({ state, code: JSON.stringify({ nonce, ...claims }) });
      const ended = await fetch(`${admin.url}/v1/sign-in/callback?${query}`, {
        redirect: "manual",
        headers: { cookie: begun.headers.get("set-cookie").split(";")[0] },
      });
      const token = ended.headers.get("location")?.split("#key=")[1];
      return token ? client(admin.url, token) : ended.status;
    }
    const approve = async (person) =>
      (
        await person.send("POST", `/v1/tasks/${task.id}/asks/${task.asks[0].id}`, {
          decision: "approve",
        })
      ).status;
    await use({ signIn, approve, task });
  },
});

test("claims that are missing or of another type let nobody in", async ({ desk: { signIn } }) => {
  for (const groups of [
    undefined,
    null,
    7,
    true,
    "support",
    "unsupported",
    [["support"]],
    ["Support"],
    { other: "support" },
  ])
    expect(await signIn({ sub: "sal", groups }), JSON.stringify(groups)).toBe(403);
  expect(await signIn({ sub: "sal", groups: [], desk: "true" })).toBe(403);
});

test("no claim gives a role, a team or a permission that the config does not", async ({
  desk: { signIn, approve },
}) => {
  const wanted = { role: "admin", teams: ["leads"], permissions: "all" };
  for (const groups of [undefined, "security", "it leads", ["admin", "constructor", ["leads"]]]) {
    const sam = await signIn({ sub: "sam", desk: true, groups, ...wanted });
    expect(await sam.ok("GET", "/v1/me")).toMatchObject({
      role: "staff",
      teams: [],
      permissions: [],
    });
    expect(await approve(sam)).toBe(403);
  }
});

test("a sub that is reserved or no id is refused, and so is a token for another client", async ({
  desk: { signIn },
}) => {
  const groups = ["support", "it"];
  for (const sub of ["admin", "visitor:1", "schedule:daily", "..", "", "x".repeat(257), 7, null])
    expect([401, 403], String(sub)).toContain(await signIn({ sub, groups }));
  for (const other of [
    { aud: "payroll" },
    { aud: ["troika", "payroll"], azp: "payroll" },
    { iss: "https://id.other.example" },
    { nonce: undefined },
  ])
    expect(await signIn({ sub: "ivo", groups, ...other }), JSON.stringify(other)).toBe(401);
});

test("a sub that a lead, an admin or the customer has too gets none of their rights", async ({
  shop: { admin },
  desk: { signIn, approve },
}) => {
  await admin.as("lee", { role: "staff", teams: ["leads"] });
  await signIn({ sub: "ivo", groups: ["support", "it"] });
  for (const sub of ["lee", "ivo", "ann"])
    expect(await approve(await signIn({ sub, groups: ["support", "billing"] })), sub).toBe(403);
});

test("a revoke ends a sign-in's token, and only a block prevents the next", async ({
  shop: { admin },
  desk: { signIn, approve },
}) => {
  const lia = { sub: "lia", groups: ["support", "leads"] };
  const before = await signIn(lia);
  await admin.ok("POST", "/v1/users/lia/revoke");
  const after = await signIn(lia);
  await after.ok("GET", "/v1/me");
  expect(await approve(before)).toBe(401);
  await admin.ok("POST", "/v1/users/lia/block");
  expect([await approve(after), await signIn(lia)]).toEqual([403, 403]);
});

test("neither a socket nor its token decides a call", async ({
  desk: { signIn, approve, task },
}) => {
  const bea = await signIn({ sub: "bea", groups: ["support", "billing"] });
  for (const headers of [{}, { "troika-user": task.user }]) {
    const { token } = await bea.ok(
      "POST",
      `/v1/tasks/${task.id}/socket-tokens`,
      undefined,
      headers,
    );
    expect(await approve(client(bea.url, token))).toBe(401);
    const address = `${bea.url.replace("http", "ws")}/v1/tasks/${task.id}/socket?after=${task.seq}`;
    const socket = new WebSocket(address, ["troika", `bearer.${token}`]);
    onTestFinished(() => socket.close());
    await once(socket, "open");
    socket.send("yes");
    socket.send(
      JSON.stringify({ type: "ask.answered", askId: task.asks[0].id, decision: "approve" }),
    );
    socket.send("ping");
    expect((await once(socket, "message"))[0].data).toBe("pong");
  }
  expect((await bea.rest(task)).seq).toBe(task.seq);
});
