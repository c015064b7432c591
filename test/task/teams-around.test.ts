// No other route or feature gets a member of staff round a call's team.

import { expect } from "vitest";
import { mintToken } from "../../src/http/auth.ts";
import { call } from "../../src/testing/index.ts";
import { ADMIN_KEY } from "../customers/platform/platform.ts";
import { test } from "../support/hosted.ts";

const desk = { teams: { billing: "Invoices.", leads: "Large refunds." } };
const BY_AMOUNT = "${args.amount > 200 ? 'leads' : 'billing'}";
const refunding =
  (amount) =>
  ({ messages }) =>
    messages.at(-1).role === "user" ? call("refund", { amount }) : "Done.";
const view = (shop, { id }) => shop.ok("GET", `/tasks/${id}`);
const decide = async (shop, task, token, decision, value?) =>
  (
    await shop.send(
      "POST",
      `/tasks/${task.id}/asks/${(await view(shop, task)).asks[0].id}`,
      { decision, value },
      token,
    )
  ).status;
const begin = async (shop, agent = "clerk") =>
  shop.ok("POST", "/tasks", { agent, input: "Refund me." }, await shop.tokenFor("ann"));
const junior = (shop) => shop.tokenFor("bea", { role: "staff", teams: ["billing"] });
async function as(shop, token, user, path, body) {
  const response = await shop.settle(
    shop.platform.fetch(
      new Request(`https://shop.test/v1${path}`, {
        method: "POST",
        body: JSON.stringify(body),
        headers: {
          authorization: `Bearer ${token}`,
          "content-type": "application/json",
          ...(user && { "troika-user": user }),
        },
      }),
    ),
  );
  await shop.settle(response.text());
  return response.status;
}

for (const way of ["ask", "message"])
  test(`Troika-User does not let another team confirm a team's call, by ${way}`, async ({
    shop,
  }) => {
    const refund = shop.world.service({}, { effect: "write", approval: "user", team: BY_AMOUNT });
    shop.open(refunding(5000), { tools: { refund }, desk });
    const [task, bea] = [await begin(shop), await junior(shop)];
    expect(await decide(shop, task, bea, "approve")).toBe(403);
    const status =
      way === "ask"
        ? await as(
            shop,
            bea,
            "ann",
            `/tasks/${task.id}/asks/${(await view(shop, task)).asks[0].id}`,
            { decision: "approve" },
          )
        : await as(shop, bea, "ann", `/tasks/${task.id}/messages`, { input: "yes" });
    expect([status, refund.calls.length]).toEqual([403, 0]);
  });

test("a fork of a task from before the team was set cannot be approved, or edited upwards, by another team", async ({
  shop,
}) => {
  const refund = shop.world.service({}, { effect: "write" });
  shop.open(refunding(20), { tools: { refund }, desk });
  const [task, bea] = [await begin(shop), await junior(shop)];
  await decide(shop, task, bea, "approve");
  await shop.ok("PUT", "/config", {
    ...shop.config,
    tools: { refund: { ...refund.config, team: BY_AMOUNT } },
  });
  await shop.clock.advance(30 * 86_400_000);
  const fork = await shop.ok("POST", `/tasks/${task.id}/fork`, { seq: 1 }, bea);
  const status = await decide(shop, fork, bea, "approve", { amount: 5000 });
  expect([status, refund.calls.map(({ body }) => body.amount)]).toEqual([403, [20]]);
});

test("an approval that was open when the team was set is the team's", async ({ shop }) => {
  const refund = shop.world.service({}, { effect: "write" });
  shop.open(refunding(500), { tools: { refund }, desk });
  const [task, bea] = [await begin(shop), await junior(shop)];
  await shop.ok("PUT", "/config", {
    ...shop.config,
    tools: { refund: { ...refund.config, team: BY_AMOUNT } },
  });
  expect(await decide(shop, task, bea, "approve", { amount: 5000 })).toBe(403);
});

test("another team cannot make a team's unknown outcome vanish by deleting the task", async ({
  shop,
}) => {
  const refund = shop.world.service(() => new Response("", { status: 500 }), {
    effect: "write",
    approval: "none",
    team: "leads",
  });
  shop.open(refunding(5000), { tools: { refund }, desk });
  const [task, bea] = [await begin(shop), await junior(shop)];
  expect((await view(shop, task)).asks).toMatchObject([{ kind: "outcome", team: "leads" }]);
  const { status } = await shop.send("DELETE", `/tasks/${task.id}`, undefined, bea);
  expect([status >= 400, await shop.inbox()]).toEqual([true, [task.id]]);
});

test("cancel, takeover, release, dismiss, stop, fork and chat leave a team's outcome and approval to it", async ({
  shop,
}) => {
  const refund = shop.world.service(() => new Response("", { status: 500 }), {
    effect: "write",
    team: BY_AMOUNT,
  });
  shop.open(refunding(5000), { tools: { refund }, desk });
  const [task, bea] = [await begin(shop), await junior(shop)];
  const ask = (await view(shop, task)).asks[0];
  expect(
    await as(shop, bea, "ann", `/tasks/${task.id}/asks/${ask.id}`, { decision: "approve" }),
  ).toBe(403);
  await as(shop, bea, "ann", `/tasks/${task.id}/messages`, { input: "yes" });
  const fork = await shop.ok("POST", `/tasks/${task.id}/fork`, { seq: 1 }, bea);
  expect(await decide(shop, fork, bea, "approve")).toBe(403);
  await decide(shop, task, undefined, "approve");
  for (const verb of ["takeover", "release", "dismiss", "pause", "resume", "stop", "cancel"]) {
    await shop.send("POST", `/tasks/${task.id}/${verb}`, {}, bea);
    expect((await view(shop, task)).asks, verb).toMatchObject([{ kind: "outcome", team: "leads" }]);
    for (const decision of ["happened", "failed"])
      expect(await decide(shop, task, bea, decision), verb).toBe(403);
  }
  expect(refund.calls.length).toBe(1);
});

test("a sub-agent's call and a cap's ask have the team", async ({ shop }) => {
  const refund = shop.world.service(
    {},
    {
      effect: "write",
      approval: "none",
      team: BY_AMOUNT,
      caps: { all: { amount: "${args.amount}", max: 1000, over: "ask" } },
    },
  );
  const main = shop.world.model(({ messages }) => {
    if (messages.at(-1).role !== "user") return "Done.";
    return JSON.stringify(messages.at(-1)).includes("Go.")
      ? call("refund", { amount: 5000 })
      : call("helper", { input: "Go." });
  });
  shop.open([], {
    tools: { refund },
    desk,
    models: { main },
    agents: {
      clerk: { model: "main", public: true, visitors: true, tools: ["helper"] },
      helper: { model: "main", description: "Helps.", tools: ["refund"] },
    },
  });
  const [task, bea] = [await begin(shop), await junior(shop)];
  expect((await view(shop, task)).asks).toMatchObject([{ team: "leads" }]);
  expect(await decide(shop, task, bea, "approve")).toBe(403);
});

test("another team's cancel does not send a team's undo unasked", async ({ shop }) => {
  const write = { effect: "write" };
  const tools = {
    pay: shop.world.service({}, { ...write, team: BY_AMOUNT }),
    unpay: shop.world.service({}, { ...write, team: BY_AMOUNT }),
  };
  const nodes = {
    pay: {
      tool: "pay",
      input: { amount: 500 },
      undo: { tool: "unpay", input: { amount: 5 } },
      next: "ask",
    },
    ask: { human: "Well?" },
  };
  shop.open([], { tools, desk, graphs: { order: { public: true, start: "pay", nodes } } });
  const [task, bea] = [await begin(shop, "order"), await junior(shop)];
  await decide(shop, task, undefined, "approve");
  await shop.ok("POST", `/tasks/${task.id}/cancel`, {}, bea);
  expect(tools.unpay.calls.length).toBe(0);
});

const ssoAdmin = async () =>
  (
    await mintToken(
      { TROIKA_ADMIN_KEY: ADMIN_KEY },
      { user: "ivo", role: "admin", permissions: "all", claims: {}, ttlSeconds: 43_200 },
    )
  ).token;

for (const verb of ["revoke", "block"]) {
  test(`after a ${verb}, an admin's token is refused on every route`, async ({ shop }) => {
    shop.open(["Hi."]);
    const [task, ivo] = [await begin(shop), await ssoAdmin()];
    await shop.ok("POST", `/users/ivo/${verb}`);
    const spec = await (
      await shop.settle(shop.platform.fetch(new Request("https://shop.test/openapi.json")))
    ).json();
    const served = [];
    for (const [path, methods] of Object.entries(spec.paths))
      for (const method of Object.keys(methods)) {
        if (!path.startsWith("/v1/") || /visitors$|sign-in|\/notify\/|channels/.test(path))
          continue;
        const { status } = await shop.send(
          method.toUpperCase(),
          path.slice(3).replace(/\{\w+\}/g, task.id),
          method === "get" ? undefined : {},
          ivo,
        );
        if (status !== 401 && status !== 403) served.push(`${method} ${path} ${status}`);
      }
    expect(served).toEqual([]);
    expect([401, 403]).toContain(
      await as(shop, ivo, "ann", `/tasks/${task.id}/messages`, { input: "Hi." }),
    );
  });
}

test("a token that a signed-in admin made ends with their own", async ({ shop }) => {
  const refund = shop.world.service({}, { effect: "write", team: "leads" });
  shop.open(refunding(5000), { tools: { refund }, desk });
  const ivo = await ssoAdmin();
  const { token } = await shop.ok(
    "POST",
    "/tokens",
    { user: "lee", role: "staff", teams: ["leads"], ttlSeconds: 315_000_000 },
    ivo,
  );
  await shop.ok("POST", "/users/ivo/revoke");
  await shop.ok("POST", "/users/ivo/block");
  await shop.clock.advance(30 * 86_400_000);
  expect(await decide(shop, await begin(shop), token, "approve")).toBe(401);
});
