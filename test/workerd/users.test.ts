import { once } from "node:events";
import { request } from "node:http";
import { expect } from "vitest";
import { test } from "../support/chats.ts";
import { troikaFor } from "../support/cli.ts";
import { call, clerk, never, status } from "../support/index.ts";

const CARD = "4242 4242 4242 4242";
const textFile = (text) => ({ name: "note.txt", type: "text/plain", data: btoa(text) });
const statusOf = async (caller, headers) =>
  (await caller.send("GET", "/v1/me", undefined, headers)).status;

async function socketOf({ url, token }, task) {
  const socket = new WebSocket(`${url.replace("http", "ws")}/v1/tasks/${task.id}/socket`, [
    "troika",
    `bearer.${token}`,
  ]);
  await once(socket, "open");
  socket.send("hello");
  return { closed: once(socket, "close").then(([{ code }]) => code) };
}

test("a revoke and a block close sockets and streams, a colleague's too", async ({
  shop: { admin, open },
}) => {
  await open([never]);
  const [kim, sam] = [await admin.as("kim"), await admin.as("sam", { role: "staff" })];
  const task = await kim.start("clerk");
  const [kims, sams] = [await socketOf(kim, task), await socketOf(sam, task)];
  const stream = await kim.open("GET", `/v1/tasks/${task.id}/events`, undefined, {
    accept: "text/event-stream",
  });

  await admin.ok("POST", "/v1/users/sam/revoke");
  expect([
    await sams.closed,
    await statusOf(sam),
    await statusOf(sam, { "troika-user": "kim" }),
  ]).toEqual([4401, 401, 401]);
  expect(await statusOf(await admin.as("sam", { role: "staff" }))).toBe(200);

  await admin.ok("POST", "/v1/users/kim/block");
  expect([
    await kims.closed,
    await statusOf(kim),
    await statusOf(admin, { "troika-user": "kim" }),
  ]).toEqual([4403, 403, 403]);
  expect(await stream.text()).not.toContain("turn.ended");
  expect((await admin.ok("GET", `/v1/tasks/${task.id}`)).status).toBe("running");
  await admin.ok("POST", `/v1/tasks/${task.id}/cancel?wait=5`);
  // Other files share this Worker, and have a user of the same name.
  await admin.ok("POST", "/v1/users/kim/unblock");
});

test("a card is masked in a chat's history, a text file and a comment", async ({
  shop: { admin, ann, world },
}) => {
  const main = world.model(["Hello."]);
  await admin.configure({
    redactInput: ["card"],
    models: { main },
    agents: { clerk: { model: "main", public: true, files: true } },
  });
  const messages = ["user", "assistant", "user"].map((role) => ({ role, content: CARD }));
  const id = (
    await ann.send("POST", "/v1/chat/completions", { model: "clerk", messages })
  ).headers.get("troika-task");
  await ann.say({ id }, "See.", { files: [textFile(`Mine: ${CARD}`)] });
  const said = (await ann.ok("GET", `/v1/tasks/${id}/messages`)).messages;
  await ann.ok("POST", `/v1/tasks/${id}/feedback`, {
    messageId: said.at(-1).id,
    rating: "down",
    comment: CARD,
  });
  const file = await ann.ok("GET", `/v1/tasks/${id}/files/${said.at(-2).files[0].id}`);
  expect(file).toContain("Mine:");
  expect(
    JSON.stringify([
      file,
      main.requests[1].prompt,
      await admin.ok("GET", `/v1/tasks/${id}/events`),
    ]),
  ).not.toContain("4242 4242");
});

test("the command line exports a user, and then erases them, forks and all", async ({
  shop: { admin, world },
}) => {
  const main = world.model([call("remember", { fact: "Likes tea." }), "Noted."]);
  await admin.configure({
    models: { main },
    agents: {
      clerk: { model: "main", public: true, files: true, memory: "user", tools: ["remember"] },
    },
  });
  const troika = troikaFor(admin);
  const lee = await admin.as("lee/1");
  const task = await lee.ok("POST", "/v1/tasks?wait=20", {
    agent: "clerk",
    input: "Hi.",
    files: [textFile("Mine.")],
  });
  await admin.ok("POST", `/v1/tasks/${task.id}/replies`, { text: "A private note.", note: true });
  expect((await troika(["user", "lee/1"])).out).toContain("Today: 2 model calls");
  const records = (await troika(["user", "lee/1", "export"])).out
    .trim()
    .split("\n")
    .map(JSON.parse);
  expect(records.map(({ record }) => record)).toEqual([
    "user",
    "fact",
    "task",
    "message",
    "message",
    "file",
    "end",
  ]);
  expect(atob(records[5].data)).toBe("Mine.");
  expect((await troika(["user", "lee/1", "erase"])).code).toBe(1);

  const fork = await admin.ok("POST", `/v1/tasks/${task.id}/fork`, { seq: task.seq });
  const latest = await lee.start("clerk");
  expect((await admin.ok("DELETE", "/v1/users/lee%2F1")).deleted).toBe(3);
  for (const { id } of [task, fork, latest])
    expect((await admin.send("GET", `/v1/tasks/${id}`)).status).toBe(404);
  expect([await statusOf(lee), await admin.ok("GET", "/v1/users/lee%2F1/memory")]).toEqual([
    401,
    { facts: [] },
  ]);
  expect((await troika(["user", "lee/1", "erase", "--yes"])).out).toBe("Tasks deleted: 0.\n");
  expect((await troika(["doctor"])).out).toMatch(/Before you launch:[\s\S]*userDaily/);
});

test("a secret is sealed in its token, and opened for a tool's header", async ({
  shop: { admin, world },
}) => {
  const find = world.service({});
  find.config.http.headers = { "x-key": "${user.secrets.SHOP}" };
  await admin.configure(clerk(world.model([call("find"), "Done."]), { find }));
  const kit = await admin.as("kit", { secrets: { SHOP: "hush-hush" } });
  await kit.run("clerk");
  expect(find.calls[0].headers.get("x-key")).toBe("hush-hush");
  expect(Buffer.from(kit.token.split(".")[1], "base64url").toString()).not.toContain("hush");
});

test("a block drops queued messages, and refuses a request that was already waiting or uploading", async ({
  shop: { admin, open },
}) => {
  const reply = Promise.withResolvers();
  await open([() => reply.promise]);
  const max = await admin.as("max");
  const task = await max.start("clerk");
  await max.ok("POST", `/v1/tasks/${task.id}/messages`, { input: "Queued." });
  const waiting = max.send("GET", `/v1/tasks/${task.id}?wait=20`);
  const upload = request(`${max.url}/v1/tasks`, {
    method: "POST",
    headers: { authorization: `Bearer ${max.token}` },
  });
  upload.write('{"agent": "clerk",');
  await max.ok("GET", "/v1/me");

  await admin.ok("POST", "/v1/users/max/block");
  reply.resolve("Hello.");
  const [uploaded] = await once(upload.end('"input": "Hi."}'), "response");
  expect([(await waiting).status, uploaded.resume().statusCode]).toEqual([403, 403]);
  expect(await admin.rest(task)).toMatchObject({ status: "done", turn: 1 });
  for (const grant of [{ user: ".." }, { user: "a", secrets: { A: "pässword" } }]) {
    expect((await admin.send("POST", "/v1/tokens", grant)).status).toBe(400);
  }
});

test("the command line erases a user with an unsettled write, whose task then remembers nothing", async ({
  shop: { admin, world },
}) => {
  const main = world.model([call("pay"), call("remember", { fact: "Paid." }), "Done."]);
  const pay = world.service(status(500), { effect: "write", approval: "none" });
  await admin.configure(clerk(main, { pay }, { memory: "user", tools: ["pay", "remember"] }));
  const task = await (await admin.as("una")).run("clerk");
  const erase = () => troikaFor(admin)(["user", "una", "erase", "--yes"]);

  expect(await erase()).toMatchObject({ code: 1, err: expect.stringContaining(task.id) });
  expect((await admin.answer(task, "happened")).status).toBe("cancelled");
  expect(await admin.ok("GET", "/v1/users/una/memory")).toEqual({ facts: [] });
  expect(await erase()).toMatchObject({ code: 0, out: "Tasks deleted: 1.\n" });
});

test("the audit log has exports, forgotten facts and changed articles, and who acted for a user", async ({
  shop: { admin, world },
}) => {
  const main = world.model([call("remember", { fact: "Likes tea." }), "Noted."]);
  const knowledge = { notes: { description: "Notes." } };
  await admin.configure({ ...clerk(main, {}, { memory: "user", tools: ["remember"] }), knowledge });
  await (await admin.as("ida")).run("clerk");
  const pat = await admin.as("pat", { role: "staff" });
  const [fact] = (await pat.ok("GET", "/v1/users/ida/memory")).facts;

  await pat.ok("DELETE", `/v1/users/ida/memory/${fact.id}`, undefined, { "troika-user": "ida" });
  await (await admin.open("GET", "/v1/users/ida/export")).text();
  const path = "/v1/knowledge/notes/documents";
  await admin.ok("POST", path, { documents: [{ id: "a", title: "A", text: "Words." }] });
  await admin.ok("DELETE", `${path}/a`);
  expect((await admin.send("DELETE", `${path}/a`)).status).toBe(404);

  const { entries } = await admin.ok("GET", "/v1/audit?limit=4");
  const changed = { action: "knowledge.changed", by: "admin", base: "notes", document: "a" };
  expect(entries.map(({ at, ...entry }) => entry)).toEqual([
    { ...changed, change: "removed" },
    { ...changed, change: "saved" },
    { action: "user.exported", by: "admin", user: "ida" },
    { action: "memory.forgotten", by: "ida", actedBy: "pat", user: "ida" },
  ]);
});
