import { once } from "node:events";
import { get } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { call } from "../../src/testing/index.ts";
import { test } from "../support/chats.ts";
import { client } from "../support/server.ts";

const socketTokenOf = async (caller, task) =>
  (await caller.ok("POST", `/v1/tasks/${task.id}/socket-tokens`)).token;

/** Opens a task's socket as a browser does, and keeps the text of each frame. */
async function connect(caller, task, after = 0) {
  const token = await socketTokenOf(caller, task);
  const address = `${caller.url.replace("http", "ws")}/v1/tasks/${task.id}/socket?after=${after}`;
  const socket = new WebSocket(address, ["troika", `bearer.${token}`]);
  onTestFinished(() => socket.close());
  const frames = [];
  socket.addEventListener("message", ({ data }) => frames.push(data));
  await once(socket, "open");
  socket.send("hello");
  const parsed = () => frames.map((text) => JSON.parse(text));
  return { socket, frames, parsed, events: () => parsed().filter(({ seq }) => seq) };
}

/** A WebSocket does not tell why it was refused, so this makes the handshake itself. */
async function refusalOf({ url }, task, subprotocols) {
  const headers = {
    connection: "Upgrade",
    upgrade: "websocket",
    "sec-websocket-version": "13",
    "sec-websocket-key": btoa("sixteen bytes ok"),
    "sec-websocket-protocol": subprotocols.join(", "),
  };
  const [response] = await once(get(`${url}/v1/tasks/${task.id}/socket`, { headers }), "response");
  return [response.statusCode, (await json(response)).error.code];
}

const eventsOf = async (caller, task, after = 0) =>
  (await caller.ok("GET", `/v1/tasks/${task.id}/events?after=${after}`)).events;

test("a socket stays open between turns, and has the events that its caller may see", async ({
  shop,
}) => {
  const { ann, admin } = shop;
  await shop.open([call("find"), "One.", call("find"), "Two."]);
  const task = await ann.run("clerk", "First.");
  const [hers, staffs] = [await connect(ann, task), await connect(admin, task)];
  await ann.say(task, "Second.");

  await expect.poll(hers.events).toEqual(await eventsOf(ann, task));
  await expect.poll(staffs.events).toEqual(await eventsOf(admin, task));
  const said = hers.events().flatMap(({ message }) => message?.content ?? []);
  expect(said).toEqual(["First.", "One.", "Second.", "Two."]);
  const deltas = hers.parsed().filter(({ type }) => type === "text.delta");
  expect(deltas.map(({ text }) => text).join("")).toBe("Two.");
  expect(hers.frames.join()).not.toContain("SECRET");
  expect(staffs.frames.join()).toContain("SECRET");
});

test("a socket begins after the event that its client names", async ({ shop }) => {
  const { ann } = shop;
  await shop.open(["One.", "Two."]);
  const task = await ann.run("clerk", "First.");
  await ann.say(task, "Second.");
  const { events } = await connect(ann, task, task.seq);
  await expect.poll(events).toEqual(await eventsOf(ann, task, task.seq));
});

test("the server selects the subprotocol troika, and answers ping with pong", async ({ shop }) => {
  await shop.open(["One."]);
  const task = await shop.ann.run("clerk");
  const { socket, frames } = await connect(shop.ann, task, task.seq);
  socket.send("Anything else is ignored.");
  socket.send("ping");
  await expect.poll(() => frames).toEqual(["pong"]);
  expect(socket.protocol).toBe("troika");
});

test("a socket is refused for somebody else's task, with no token, or without its subprotocol", async ({
  shop,
}) => {
  const { ann, bob } = shop;
  await shop.open(["One."]);
  const task = await ann.run("clerk");
  expect(await refusalOf(bob, task, ["troika", `bearer.${bob.token}`])).toEqual([404, "not_found"]);
  expect(await refusalOf(ann, task, ["troika"])).toEqual([401, "unauthorized"]);
  expect(await refusalOf(ann, task, [`bearer.${ann.token}`])).toEqual([400, "invalid"]);
});

test("a socket closes with 4404 when its task is deleted", async ({ shop }) => {
  await shop.open(["One."]);
  const task = await shop.ann.run("clerk");
  const { socket } = await connect(shop.ann, task);
  const closed = once(socket, "close");
  await shop.admin.ok("DELETE", `/v1/tasks/${task.id}`);
  expect((await closed)[0].code).toBe(4404);
});

test("a socket token opens only its own task's socket", async ({ shop }) => {
  const { ann, bob, admin } = shop;
  await shop.open(["One."]);
  const [task, other] = [await ann.run("clerk"), await ann.run("clerk")];
  const path = `/v1/tasks/${task.id}`;
  expect((await bob.send("POST", `${path}/socket-tokens`)).status).toBe(404);

  for (const caller of [ann, admin]) {
    const token = await socketTokenOf(caller, task);
    expect(await refusalOf(ann, other, ["troika", `bearer.${token}`])).toEqual([
      401,
      "unauthorized",
    ]);
    const holder = client(ann.url, token);
    expect((await holder.send("GET", path)).status).toBe(401);
    expect((await holder.send("POST", `${path}/socket-tokens`)).status).toBe(401);
  }
});

test("the admin key is no subprotocol, and a subprotocol is no credential on other routes", async ({
  shop,
}) => {
  const { ann, admin } = shop;
  await shop.open(["One."]);
  const task = await ann.run("clerk");
  for (const offered of [
    `bearer.${admin.token}`,
    `bearer64.${btoa(admin.token).replaceAll("=", "")}`,
  ]) {
    expect(await refusalOf(admin, task, ["troika", offered])).toEqual([401, "unauthorized"]);
  }
  const headers = { "sec-websocket-protocol": `bearer.${ann.token}` };
  expect((await client(ann.url).send("GET", "/v1/me", undefined, headers)).status).toBe(401);
});

test.for([
  ["revoke", 401],
  ["block", 403],
])("a %s voids a socket token, and closes its socket", async ([verb, status], { shop }) => {
  await shop.open(["One."]);
  const user = await shop.admin.as(verb);
  const task = await user.run("clerk");
  const closed = once((await connect(user, task)).socket, "close");
  const token = await socketTokenOf(user, task);
  await shop.admin.ok("POST", `/v1/users/${verb}/${verb}`);
  expect((await closed)[0].code).toBe(4000 + status);
  expect((await refusalOf(user, task, ["troika", `bearer.${token}`]))[0]).toBe(status);
});
