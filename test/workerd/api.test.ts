import { createHmac } from "node:crypto";
import { SignJWT } from "jose";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { call, clerk, liveReply } from "../support/index.ts";
import { ADMIN_KEY, client, listen, startWorker } from "../support/server.ts";

let worker, world, admin, ann, bob, sam;

beforeAll(async () => {
  [worker, world] = await Promise.all([startWorker(), listen()]);
  admin = worker.admin;
  ann = await admin.as("ann");
  bob = await admin.as("bob");
  sam = await admin.as("sam", { role: "staff", permissions: ["pay"] });
});
afterAll(async () => {
  await worker.close();
  world.close();
  expect(world.faults).toEqual([]);
});

const greeter = () => admin.configure(clerk(world.model("Hello.")));
const statusOf = async (caller, ...request) => (await caller.send(...request)).status;

test("until the admin key is set, /v1 names it, and /health answers", async () => {
  const bare = await startWorker({ secrets: { TROIKA_ADMIN_KEY: "" } });
  onTestFinished(() => bare.close());
  const { status, body } = await bare.admin.send("GET", "/v1/tasks");
  expect([status, body.error.message]).toEqual([503, expect.stringContaining("TROIKA_ADMIN_KEY")]);
  expect(await statusOf(bare.admin, "GET", "/health")).toBe(200);
});

test("a location that is no hint is a 503 that names the hints", async () => {
  const lost = await startWorker({ secrets: { TROIKA_ADMIN_KEY: "key", TROIKA_LOCATION: "eu" } });
  onTestFinished(() => lost.close());
  const { status, body } = await lost.admin.send("GET", "/health");
  expect([status, body.error.message]).toEqual([
    503,
    expect.stringMatching(/^TROIKA_LOCATION.*weur/),
  ]);
});

test("a missing, wrong or expired credential is 401, with the cause", async () => {
  const key = createHmac("sha256", ADMIN_KEY).update("tokens").digest();
  const expired = await new SignJWT({ role: "user" })
    .setProtectedHeader({ alg: "HS256" })
    .setSubject("ann")
    .setExpirationTime(1)
    .sign(key);
  const causes = { "": "Authorization", [`${ann.token}x`]: "not valid", [expired]: "expired" };
  for (const [token, cause] of Object.entries(causes)) {
    const { status, body } = await client(worker.url, token).send("GET", "/v1/tasks");
    expect([status, body.error.message]).toEqual([401, expect.stringContaining(cause)]);
  }
});

test("each role may do only what is its own", async () => {
  await greeter();
  const { id } = await ann.run("clerk");
  const statuses = (...request) =>
    Promise.all([bob, ann, sam].map((caller) => statusOf(caller, ...request)));

  expect(await statuses("POST", "/v1/tokens", { user: "eve" })).toEqual([403, 403, 403]);
  expect(await statuses("PUT", "/v1/config", {})).toEqual([403, 403, 403]);
  expect(await statuses("GET", "/v1/config")).toEqual([403, 403, 200]);
  expect(await statuses("GET", `/v1/tasks/${id}`)).toEqual([404, 200, 200]);
  expect(await statuses("GET", `/v1/tasks/${id}/events`)).toEqual([404, 200, 200]);
  expect(await statuses("POST", `/v1/tasks/${id}/pause`)).toEqual([403, 403, 200]);
  expect(await statuses("DELETE", `/v1/tasks/${id}`)).toEqual([403, 403, 204]);
  expect(await statusOf(sam, "GET", `/v1/tasks/${id}`)).toBe(404);
  expect(await statusOf(admin, "POST", "/v1/tokens", { user: "admin" })).toBe(400);
});

test("a backend acts for a user with its token's permissions, and the admin key lends none", async () => {
  const main = world.model("Hello.");
  await admin.configure(clerk(main, { pay: world.service({}, { permissions: ["pay"] }) }));
  const forAnn = { "troika-user": "ann" };

  expect(await sam.run("clerk", "Hi.", forAnn)).toMatchObject({ user: "ann" });
  await admin.run("clerk", "Hi.", forAnn);

  expect(main.requests.map(({ offered }) => offered)).toEqual([["pay"], []]);
  expect(await statusOf(bob, "GET", "/v1/tasks", undefined, forAnn)).toBe(403);
});

const nested = (depth) => `{"agent":"clerk","input":${"[".repeat(depth)}${"]".repeat(depth)}}`;

test.for([
  ["malformed JSON", '{"agent":', 400, "not valid JSON"],
  ["no body", undefined, 400, "needs a body"],
  ["an unknown key", { agent: "clerk", input: "", metdata: {} }, 400, 'Did you mean "metadata"'],
  ["an unknown agent", { agent: "clerc", input: "" }, 404, 'Did you mean "clerk"'],
  ["nesting past 64", nested(64), 400, "deeper than 64"],
  ["nesting far past 64", nested(200_000), 400, "JSON"],
  ["a body over 1 MiB", { agent: "clerk", input: "x".repeat(2 ** 20) }, 413, "1 MiB"],
  ["UTF-16", Buffer.from('\ufeff{"agent":"clerk"}', "utf16le"), 400, "UTF-16"],
])("a start with %s is refused by name", async ([, sent, status, cause]) => {
  await greeter();
  expect(await ann.send("POST", "/v1/tasks", sent)).toMatchObject({
    status,
    body: { error: { message: expect.stringContaining(cause) } },
  });
});

test("a bad config is 400 with every issue, and changes nothing", async () => {
  const { version } = await greeter();
  const yaml = { "content-type": "application/yaml" };
  const bad = "agents:\r\n  clerk: { model: mian, tols: [] }\r\n";

  const { status, body } = await admin.send("PUT", "/v1/config", bad, yaml);

  expect(status).toBe(400);
  expect(body.error.issues.map(({ path }) => path).sort()).toEqual([
    "agents.clerk.model",
    "agents.clerk.tols",
  ]);
  expect(await admin.ok("GET", "/v1/config")).toMatchObject({ version });
});

test("starts that share a key are one task, for that caller and body only", async () => {
  const main = world.model("Hello.");
  await admin.configure(clerk(main));
  const key = { "idempotency-key": "k-1" };

  const tasks = await Promise.all([1, 2, 3].map(() => ann.run("clerk", "Hi.", key)));

  expect(new Set(tasks.map(({ id }) => id)).size).toBe(1);
  expect(main.requests).toHaveLength(1);
  expect((await bob.run("clerk", "Hi.", key)).id).not.toBe(tasks[0].id);
  expect(await statusOf(ann, "POST", "/v1/tasks", { agent: "clerk", input: "Ho." }, key)).toBe(409);
});

test("a caller's trace id reaches models and tools, and finds the task", async () => {
  const main = world.model([call("find"), "Found."]);
  const find = world.service({});
  await admin.configure(clerk(main, { find }));
  const traceId = "ab".repeat(16);

  const { id } = await ann.run("clerk", "Hi.", {
    traceparent: `00-${traceId}-${"1".repeat(16)}-01`,
  });

  for (const { headers } of [...main.requests, ...find.calls]) {
    expect(headers.get("traceparent")).toContain(traceId);
  }
  const listed = (caller) => caller.ok("GET", `/v1/tasks?traceId=${traceId}`);
  await expect.poll(() => listed(ann)).toMatchObject({ tasks: [{ id, status: "done" }] });
  expect((await listed(bob)).tasks).toEqual([]);
});

test("answers that race leave one winner, and the write runs at most once", async () => {
  const pay = world.service({}, { effect: "write" });
  await admin.configure(clerk(world.model([call("pay"), "Over."]), { pay }));
  const task = await sam.run("clerk");
  const path = `/v1/tasks/${task.id}/asks/${task.asks[0].id}`;

  const statuses = await Promise.all(
    ["approve", "reject", "approve"].map((decision) => statusOf(sam, "POST", path, { decision })),
  );

  expect(statuses.toSorted()).toEqual([200, 409, 409]);
  expect((await sam.rest(task)).status).toBe("done");
  expect(pay.calls).toHaveLength(statuses[1] === 200 ? 0 : 1);
});

test("text streams as it is written, a disconnect cancels nothing, and a stream resumes", async () => {
  const reply = liveReply();
  await admin.configure(clerk(world.model(() => reply.response)));
  const task = await ann.start("clerk");
  const stream = (headers = {}) =>
    ann.open("GET", `/v1/tasks/${task.id}/events`, undefined, {
      accept: "text/event-stream",
      ...headers,
    });

  reply.say("Half");
  let seen = "";
  for await (const text of (await stream()).body.pipeThrough(new TextDecoderStream())) {
    seen += text;
    if (seen.includes('"text":"Half"')) break;
  }
  reply.say(" and half.");
  reply.end();

  expect(await ann.rest(task)).toMatchObject({ status: "done", output: "Half and half." });
  const last = [...seen.matchAll(/^id: (\d+)/gm)].at(-1)[1];
  const rest = await (await stream({ "last-event-id": last })).text();
  expect([...rest.matchAll(/"type":"([\w.]+)"/g)].map(([, type]) => type)).toEqual([
    "model.finished",
    "message.added",
    "turn.ended",
  ]);
});

test("the OpenAPI document needs no credential, and has the schemas that validate", async () => {
  const { paths } = await client(worker.url).ok("GET", "/openapi.json");
  const { schema } = paths["/v1/tasks"].post.requestBody.content["application/json"];
  expect(schema).toMatchObject({
    required: expect.arrayContaining(["agent", "input"]),
    additionalProperties: false,
  });
});
