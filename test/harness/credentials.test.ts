import { loadOauth } from "../../src/features/credentials/grant.ts";
import { call, clerk, expect, Rig, status, test } from "../support/index.ts";

await loadOauth();
const headers = { authorization: "Bearer ${credentials.crm}" };

function crm({ takes = "form", effect = "write" } = {}) {
  const rig = new Rig({ env: { CRM_SECRET: "s3cret+key", TROIKA_ADMIN_KEY: "admin" } });
  const server = { valid: new Set(), issued: 0, failure: undefined };
  const login = rig.service(({ body, headers }) => {
    const basic = decodeURIComponent(atob(headers.get("authorization")?.slice(6) ?? ""));
    const isKnown =
      takes === "form"
        ? new URLSearchParams(body).get("client_secret") === "s3cret+key"
        : basic === "troika:s3cret+key";
    if (server.failure || !isKnown)
      return server.failure ?? status(401, { error: "invalid_client" });
    const token = `token-number-${++server.issued}`;
    server.valid.add(`Bearer ${token}`);
    return { access_token: token, token_type: "Bearer", expires_in: 600 };
  });
  const answer = ({ headers }) =>
    server.valid.has(headers.get("authorization"))
      ? { echo: headers.get("authorization") }
      : status(401);
  const orders = rig.service(answer, { effect, approval: "none" });
  Object.assign(orders.config.http, { headers });
  const main = rig.model(({ results }) => results.at(-1) ?? call("orders"));
  const credentials = {
    crm: {
      tokenUrl: login.url,
      clientId: "troika",
      clientSecret: "${env.CRM_SECRET}",
      scope: "orders",
    },
  };
  const config = { ...clerk(main, { orders }), credentials };
  return { rig: rig.configure(config), config, server, orders, answer };
}

test.for(["form", "header"])(
  "tasks share a token until it nearly ends, from a server that wants the %s",
  async (takes) => {
    const { rig, server } = crm({ takes });
    const tasks = await Promise.all([rig.start("clerk"), rig.start("clerk")]);
    for (const task of tasks) await task.rest();
    for (const object of rig.services.values()) object.crash();
    await rig.clock.advance(500_000);
    await rig.run("clerk");
    expect(server.issued).toBe(1);
    await rig.clock.advance(50_000);
    expect([(await rig.run("clerk")).output, server.issued]).toEqual([
      expect.stringContaining("echo"),
      2,
    ]);

    const stored = [...rig.services.values(), ...rig.tasks.map(({ object }) => object)].flatMap(
      ({ db }) =>
        db
          .prepare("SELECT name FROM sqlite_master WHERE type = 'table'")
          .all()
          .map(({ name }) => db.prepare(`SELECT * FROM "${name}"`).all()),
    );
    expect(JSON.stringify(stored)).not.toMatch(/token-number|s3cret/);
    await rig.audit();
  },
);

test("after a 401 a write is sent once more, under the same key, and the new token is masked too", async () => {
  const { rig, server, orders } = crm();
  await rig.run("clerk");
  server.valid.clear();
  expect((await rig.run("clerk")).output).toMatch(/^(?!.*token-number).*echo/);
  expect(orders.calls[2].key).toBe(orders.calls[1].key);
  server.valid.has = () => false;
  expect([(await rig.run("clerk")).output, orders.calls.length]).toEqual([
    expect.stringContaining("401"),
    5,
  ]);
});

test.for([
  [() => status(503), /answered 503/],
  [
    () => status(400, { error: "invalid_scope", error_description: "s3cret+key" }),
    /credentials.crm: .* 400 \(invalid_scope\), and gave no token.$/,
  ],
])("a write that gets no token is not sent, and is not in doubt", async ([failure, message]) => {
  const { rig, server, orders } = crm();
  Object.defineProperty(server, "failure", { get: failure });
  const task = await rig.run("clerk");
  expect([task.status, orders.calls]).toEqual(["done", []]);
  expect((await task.events("tool.finished"))[0].reason.message).toMatch(message);
});

test("a webhook signs in too", async () => {
  const { rig, config, answer } = crm();
  const receiver = rig.service(answer);
  await rig
    .configure({ ...config, webhooks: [{ url: receiver.url, body: {}, headers }] })
    .run("clerk");
  await rig.clock.advance(1000);
  expect(receiver.calls.map((sent) => sent.headers.get("authorization"))).toEqual([
    "Bearer token-number-1",
  ]);
});

test("a token may go only into headers, and only from an allowed host", () => {
  const { rig, config } = crm();
  const http = {
    url: "https://a.example/${credentials.crm}",
    headers: { key: "${credentials.cmr}" },
  };
  const issues = rig.issuesIn({
    credentials: config.credentials,
    hosts: ["a.example"],
    tools: { leak: { http } },
  });
  expect(issues.map(({ path }) => path)).toEqual([
    "tools.leak.http.url",
    "tools.leak.http.headers.key",
    "credentials.crm.tokenUrl",
  ]);
});
