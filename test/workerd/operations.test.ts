import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { expect, onTestFinished } from "vitest";
import { test } from "../support/chats.ts";
import { call, clerk, status } from "../support/index.ts";
import { client, startWorker } from "../support/server.ts";

const YAML = { "content-type": "application/yaml" };

test("versions are listed, compared and rolled back, and If-Match guards a change", async ({
  shop: { admin },
}) => {
  const put = (text, headers) => admin.send("PUT", "/v1/config", text, { ...YAML, ...headers });
  const first = await put("# Be kind.\nsystem: First.\n");
  const second = await put("system: Second.\n", { "if-match": first.headers.get("etag") });
  expect((await put("system: Third.\n", { "if-match": first.headers.get("etag") })).status).toBe(
    412,
  );
  expect((await admin.ok("GET", "/v1/config/diff")).diff).toContain(
    "-system: First.\n+system: Second.",
  );

  const staff = await admin.as("sam", { role: "staff" });
  expect((await staff.send("POST", "/v1/config/rollback")).status).toBe(403);
  const { version } = await admin.ok("POST", "/v1/config/rollback");
  expect(await staff.ok("GET", "/v1/config?yaml=true")).toMatchObject({
    version,
    yaml: "# Be kind.\nsystem: First.\n",
  });
  expect((await staff.ok("GET", "/v1/config/versions?limit=2")).versions).toEqual([
    { version, by: "admin", at: expect.any(String), restores: first.body.version },
    { version: second.body.version, by: "admin", at: expect.any(String) },
  ]);
  expect((await admin.send("POST", "/v1/config/rollback", { version: "9999" })).status).toBe(404);
});

test("a config's text is checked without being put", async ({ shop: { admin } }) => {
  const check = async (yaml) => (await admin.ok("POST", "/v1/config/check", { yaml })).issues;
  expect(await check("\nagents:\n  clerk:\n    model: mian\n")).toMatchObject([
    { line: 4, column: 5 },
  ]);
  expect(await check("a: 1\na: 2\n")).toMatchObject([
    { line: 2, message: expect.stringContaining("duplicate") },
  ]);
});

test("statistics are for staff, over a period that makes sense", async ({
  shop: { admin, ann, open },
}) => {
  await open(["Hello."]);
  const { configVersion } = await ann.run("clerk");
  const groups = async () => (await admin.ok("GET", "/v1/stats?by=configVersion")).groups;
  await expect
    .poll(groups)
    .toContainEqual(expect.objectContaining({ name: configVersion, turns: 1 }));
  expect((await ann.send("GET", "/v1/stats")).status).toBe(403);
  for (const query of ["by=user", "from=yesterday", "from=2020-01-01"]) {
    expect((await admin.send("GET", `/v1/stats?${query}`)).status).toBe(400);
  }
});

test("a user's starts and messages are limited, and those of staff are not", async ({
  shop: { admin, open },
}) => {
  await open(["Hello."], { userRate: { perMinute: 2 } });
  const eve = await admin.as("eve");
  const task = await eve.say(await eve.run("clerk"), "Again.");
  const refused = await eve.send("POST", `/v1/tasks/${task.id}/messages`, { input: "More." });
  expect([refused.status, Number(refused.headers.get("retry-after")) > 0]).toEqual([429, true]);
  const chat = { model: "clerk", messages: [{ role: "user", content: "Hi." }] };
  expect((await eve.send("POST", "/v1/chat/completions", chat)).status).toBe(429);
  for (let n = 0; n < 3; n++) await admin.say(task, "From staff.");
});

test("all of a user's tasks are deleted, but for one with a write in doubt", async ({
  shop: { admin, world },
}) => {
  const main = world.model(({ prompt }) => (prompt.includes("Pay.") ? call("pay") : "Hello."));
  await admin.configure(
    clerk(main, { pay: world.service(status(500), { effect: "write", approval: "none" }) }),
  );
  const [leaver, stayer] = await Promise.all([admin.as("a/b c"), admin.as("stayer")]);
  const tasks = [
    await leaver.run("clerk"),
    await leaver.run("clerk", "Pay."),
    await stayer.run("clerk"),
  ];
  const own = async () => (await leaver.ok("GET", "/v1/tasks")).tasks;
  await expect.poll(own).toHaveLength(2);

  const answer = await admin.ok("DELETE", `/v1/users/${encodeURIComponent("a/b c")}/tasks`);
  expect(answer).toEqual({ deleted: 1, unsettled: [tasks[1].id], more: false });
  const found = await Promise.all(tasks.map(({ id }) => admin.send("GET", `/v1/tasks/${id}`)));
  expect(found.map((each) => each.status)).toEqual([404, 200, 200]);
  await expect.poll(own).toHaveLength(1);
});

test("the tenant's own tokens are users, with their scope as permissions", async ({
  shop: { admin, world },
}) => {
  const [own, other] = await Promise.all([generateKeyPair("ES256"), generateKeyPair("ES256")]);
  const keys = [await exportJWK(own.publicKey)];
  const auth = {
    jwksUrl: world.mount(() => Response.json({ keys })),
    issuer: "acme",
    audience: "troika",
  };
  const nodes = { me: { value: "${user.id} ${user.permissions} ${user.claims.plan}" } };
  await admin.configure({ auth, graphs: { me: { public: true, start: "me", nodes } } });
  const usual = {
    sub: "kim",
    iss: "acme",
    aud: "troika",
    exp: 2 ** 32,
    scope: "a b",
    plan: "gold",
    role: "staff",
  };
  const holder = async (claims, { privateKey } = own) =>
    client(
      admin.url,
      await new SignJWT({ ...usual, ...claims })
        .setProtectedHeader({ alg: "ES256" })
        .sign(privateKey),
    );

  const kim = await holder();
  expect((await kim.run("me")).output).toBe('kim ["a","b"] gold');
  expect((await kim.send("GET", "/v1/config")).status).toBe(403);
  const wrong = [
    { iss: "evil" },
    { aud: "other" },
    { exp: 1 },
    { exp: undefined },
    { sub: "admin" },
  ];
  for (const stranger of [holder({}, other), ...wrong.map((claims) => holder(claims))]) {
    expect((await (await stranger).send("GET", "/v1/me")).status).toBe(401);
  }
});

test("authorizedParties stands in for an audience, and permissionsClaim for the scope", async ({
  shop: { admin, world },
}) => {
  const { publicKey, privateKey } = await generateKeyPair("ES256");
  const keys = [await exportJWK(publicKey)];
  const auth = {
    jwksUrl: world.mount(() => Response.json({ keys })),
    issuer: "acme",
    authorizedParties: ["https://shop.example"],
    permissionsClaim: "grants",
  };
  const nodes = { me: { value: "${user.permissions}" } };
  await admin.configure({ auth, graphs: { me: { public: true, start: "me", nodes } } });
  const usual = { sub: "kim", iss: "acme", exp: 2 ** 32, scope: "a", grants: ["b", "c"] };
  const holder = async (azp) =>
    client(
      admin.url,
      await new SignJWT({ ...usual, azp }).setProtectedHeader({ alg: "ES256" }).sign(privateKey),
    );

  expect((await (await holder("https://shop.example")).run("me")).output).toEqual(["b", "c"]);
  for (const azp of ["https://other.example", undefined]) {
    expect((await (await holder(azp)).send("GET", "/v1/me")).status).toBe(401);
  }
});

test("a trial runs on its own config, unseen by its user, and a real write needs approval", async ({
  shop: { admin, ann, world },
}) => {
  const before = await admin.ok("GET", "/v1/config");
  const post = world.service({}, { effect: "write", approval: "none" });
  const pay = { ...post.config, stub: { result: "${args.n + 1}" } };
  const main = world.model([call("pay", { n: 1 }), call("post"), "Done."]);
  const body = { user: "ann", agent: "clerk", input: "Go.", config: clerk(main, { pay, post }) };
  const trial = await admin.ok("POST", "/v1/trials?wait=20", body);

  expect(trial.asks).toMatchObject([{ kind: "approval", tool: "post" }]);
  expect([main.requests[1].results[0][0], post.calls]).toEqual(["2", []]);
  expect((await ann.send("GET", `/v1/tasks/${trial.id}`)).status).toBe(404);
  expect(await admin.ok("GET", "/v1/config")).toEqual(before);
});

test("a new admin key ends every token, and no callback that is under way", async ({
  shop: { world },
}) => {
  const worker = await startWorker();
  onTestFinished(() => worker.harness.close());
  const slow = world.service(status(202), { callback: true });
  await worker.admin.configure(clerk(world.model([call("slow"), "Done."]), { slow }));
  const ann = await worker.admin.as("ann");
  const task = await ann.run("clerk");

  const admin = await worker.changeKey("a-new-key");
  expect((await client(admin.url, ann.token).send("GET", "/v1/me")).status).toBe(401);
  expect((await client(admin.url, worker.admin.token).send("GET", "/v1/me")).status).toBe(401);
  await client(admin.url).ok(
    "POST",
    new URL(slow.calls[0].headers.get("troika-callback")).pathname,
    { result: 1 },
  );
  expect((await admin.rest(task)).status).toBe("done");
});
