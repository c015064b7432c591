import { expect } from "vitest";
import { call, never, status } from "../../src/testing/index.ts";
import { test } from "../support/chats.ts";
import { troikaFor } from "../support/cli.ts";

const healthy = ({ offered, results }) =>
  offered.length > results.length ? call(offered[0], { order: "A-1001" }) : "OK";
const refusing = (code, message, more = {}) => [status(code, { error: { message, ...more } })];

test("a healthy deployment passes, and no tool is called", async ({ shop: { admin, world } }) => {
  const find = world.service({});
  const near = {
    baseUrl: world.mount(() => Response.json({ data: [{ embedding: [1, 0] }] })),
    model: "e",
  };
  const agents = {
    clerk: { model: "main", tools: ["find"], context: { strategy: "recall", embedding: "near" } },
  };
  await admin.configure({ models: { main: world.model(healthy), near }, tools: { find }, agents });
  const { code, out } = await troikaFor(admin)(["doctor"]);
  expect(out).toMatch(
    /^ok +models.main +streamed answer +\d+ ms +scripted, with api: chat\nok +models.main +tool call.*\nok +models.main +tools of clerk.*find.*\nok +models.near +embedding.*2 dimensions\n\nBefore you launch:\n/,
  );
  expect([code, find.calls]).toEqual([0, []]);
});

test("each failure has the provider's words and the setting to change", async ({
  shop: { admin, world },
}) => {
  const models = {
    apiKey: world.model(refusing(401, "Incorrect API key provided.")),
    model: world.model(refusing(404, "The model `old` does not exist.")),
    baseUrl: world.model([() => new Response("Not Found", { status: 404 })]),
    api: world.model((request) =>
      request.offered.length ? refusing(400, "Use /v1/responses for tools.")[0] : "OK",
    ),
    params: world.model(refusing(400, "temperature may only be 1."), {
      params: { temperature: 0 },
    }),
    dialect: world.model(refusing(400, "Use max_completion_tokens instead.")),
    rate: world.model(refusing(429, "Slow down.")),
    maxOutputTokens: world.model([{ finish: "length" }]),
  };
  const others = {
    unset: world.model(healthy, { apiKey: "${env.NOT_SET}" }),
    silent: world.model([never]),
    talker: world.model(["I have no tools."]),
  };
  const mcp = { desk: { url: world.mount(status(401)), tools: {} } };
  await admin.configure({ models: { ...models, ...others }, mcp });
  const { code, out } = await troikaFor(admin)(["doctor", "--timeout", "2"]);

  expect(code).toBe(1);
  for (const setting of Object.keys(models))
    expect(out).toContain(`Change models.${setting}.${setting}`);
  expect(out).toContain("401 Incorrect API key provided.");
  expect(out).toMatch(/Change models.unset.apiKey: .* NOT_SET/);
  expect(out).toMatch(/Change models.silent.baseUrl: .*--timeout/);
  expect(out).toMatch(/said: I have no tools.\n.*Change models.talker.model/);
  expect(out).toContain("Change mcp.desk.headers");
});

test("it is for the admin alone, and shows no key", async ({ shop: { admin, world } }) => {
  const echo = ({ headers }) => refusing(401, `Bad ${headers.get("authorization")}`)[0];
  await admin.configure({ models: { main: world.model(echo, { apiKey: "${env.MODEL_NAME}" }) } });
  const sam = await admin.as("sam", { role: "staff" });
  expect((await sam.send("POST", "/v1/doctor")).status).toBe(403);
  expect((await admin.ok("POST", "/v1/doctor")).findings[0].detail).toBe("401 Bad Bearer [secret]");
});

test("a model is offered its agents' own tools, and a refusal names the agent", async ({
  shop: { admin, world },
}) => {
  const main = world.model((request) =>
    request.offered.includes("odd")
      ? refusing(400, "Invalid schema for odd.")[0]
      : healthy(request),
  );
  const tools = { find: world.service({}), odd: world.service({}) };
  const groups = { more: { description: "More.", tools: ["odd"] } };
  const agents = {
    clerk: { model: "main", tools: ["find"] },
    expert: { model: "main", tools: ["more"] },
  };
  await admin.configure({ models: { main }, tools, groups, agents });
  const { findings } = await admin.ok("POST", "/v1/doctor");
  expect(findings.slice(2)).toMatchObject([
    { check: "tools of clerk", ok: true },
    { check: "tools of expert", advice: expect.stringMatching(/^agents.expert.tools: /) },
  ]);
  expect(tools.find.calls).toEqual([]);
});

test("a channel that fails says why", async ({ shop: { admin, world } }) => {
  const url = world.mount(status(401));
  await admin.configure({
    models: { main: world.model(healthy) },
    visitors: { daily: { modelCalls: 9 } },
    agents: { clerk: { model: "main", public: true, visitors: true } },
    channels: { desk: { type: "chatwoot", agent: "clerk", url, token: "t", secret: "s" } },
  });
  const { code, out } = await troikaFor(admin)(["doctor"]);
  expect(code).toBe(1);
  expect(out).toContain("channels.desk, its settings: Chatwoot does not know the token.");
});
