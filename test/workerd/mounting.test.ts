import { createRequire } from "node:module";
import { expect, onTestFinished, test } from "vitest";
import { troika } from "../../src/index.ts";
import { call, clerk, status } from "../support/index.ts";
import { listen, startHost } from "../support/server.ts";

async function shipping() {
  const world = await listen();
  onTestFinished(world.close);
  const ship = world.service(status(202), { callback: true });
  const main = world.model(({ results }) => (results[0] ? "Shipped." : call("ship")));
  const callbackOf = (index) => ship.calls[index].headers.get("troika-callback");
  return { config: { ...clerk(main, { ship }), cors: ["https://shop.test"] }, callbackOf };
}

test.for(["/agents/v2", "/"])(
  "mounted at %s, it works and leaves its host alone",
  async (prefix) => {
    const { admin, host, harness } = await startHost(prefix);
    onTestFinished(() => harness.close());
    const { config, callbackOf } = await shipping();
    await admin.configure(config);

    const task = await admin.run("clerk");
    expect(callbackOf(0)).toContain(`${admin.url}/callbacks/`);
    await fetch(callbackOf(0), { method: "POST", body: '{"result": 1}' });
    expect((await admin.rest(task)).output).toBe("Shipped.");

    const page = await admin.send("GET", "/console/");
    const script = new URL(/src="(.*?)"/.exec(page.body)[1], `${admin.url}/console`);
    expect((await fetch(script)).headers.get("content-type")).toContain("javascript");
    const asking = { origin: "https://shop.test", "access-control-request-method": "POST" };
    const allowed = async (client, path) =>
      (await client.send("OPTIONS", path, undefined, asking)).headers.has(
        "access-control-allow-origin",
      );
    expect([await allowed(admin, "/v1/tasks"), await allowed(host, "/v1/own")]).toEqual([
      true,
      false,
    ]);

    const answers = ["/", "/v1/own", "/v1/nothing", "/broken"].map((path) =>
      host.send("GET", path),
    );
    expect((await Promise.all(answers)).map(({ body }) => body)).toEqual([
      "home",
      "own",
      "the host's 404",
      "the host's 500",
    ]);
    expect((await host.send("GET", `${new URL(`${admin.url}/v1/tasks`).pathname}`)).status).toBe(
      401,
    );
  },
);

test.for(["/", "/api/v1/agents", "/:tenant"])(
  "a host with its own copy of Hono mounts it at %s",
  async (prefix) => {
    // Hono's CommonJS build is a second copy, with symbols of its own.
    const host = new (createRequire(import.meta.url)("hono").Hono)();
    const { app } = troika();
    app.get("/v1/added", (c) => c.text("added"));
    host.route(prefix, app).all("*", (c) => c.text("own"));
    const env = { TROIKA_TASK: {}, TROIKA_TENANT: {}, TROIKA_GATE: {}, TROIKA_ADMIN_KEY: "key" };
    const base = prefix.replace(":tenant", "acme").replace(/\/$/, "");
    const request = (path, method) => host.request(base + path, { method }, env);

    const { servers = [{ url: "" }] } = await (await request("/openapi.json")).json();
    expect(servers).toEqual([{ url: base }]);
    for (const path of ["/v1/me", "/v1/added"]) expect((await request(path)).status).toBe(401);
    for (const [path, method] of [["/shop/health"], ["/console/own"], ["/v1/models", "POST"]])
      expect(await (await request(path, method)).text()).toBe("own");
  },
);

test("code in the Worker starts, reads and continues tasks with no key", async () => {
  const { admin, host, harness } = await startHost("/agents");
  onTestFinished(() => harness.close());
  const { config, callbackOf } = await shipping();
  await admin.configure(config);
  const local = (identity, method, ...args) =>
    host.ok("POST", "/local", { identity, method, args });
  const wait = { waitSeconds: 20 };

  // Cloudflare may deliver one cron tick twice.
  const tick = { cron: "0 * * * *", scheduledTime: new Date("2027-01-01") };
  for (const _ of [1, 2]) await harness.getWorker().scheduled(tick);
  expect(callbackOf(0)).toContain(`${admin.url}/callbacks/`);
  await expect.poll(async () => (await admin.ok("GET", "/v1/tasks")).tasks.length).toBe(1);

  const ann = { user: "ann" };
  const { id, user } = await local(ann, "start", { agent: "clerk", input: "Ship." }, wait);
  expect([user, (await local(ann, "cancel", id, wait)).status]).toEqual(["ann", "cancelled"]);
  await local(ann, "send", id, { input: "Again." }, wait);
  expect(await local(undefined, "messages", id)).toContainEqual(
    expect.objectContaining({ content: "Again.", author: "user" }),
  );

  expect(await local({ user: "bob" }, "get", id)).toEqual({ thrown: [404, "not_found"] });
  expect(await local(undefined, "get", "..")).toEqual({ thrown: [404, "not_found"] });
  expect(await local({ user: "" }, "get", id)).toEqual({ thrown: [400, "invalid"] });
  await admin.ok("POST", "/v1/users/ann/block");
  expect(await local(ann, "get", id)).toEqual({ thrown: [403, "forbidden"] });
});
