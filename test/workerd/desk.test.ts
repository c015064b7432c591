import { once } from "node:events";
import OpenAI from "openai";
import { expect } from "vitest";
import { call, clerk } from "../../src/testing/index.ts";
import { asHeaderValue } from "../../src/util/header.ts";
import { test } from "../support/chats.ts";

test("on OpenAI's protocol a user who is with staff gets their replies, and none of the agent's", async ({
  shop: { admin, world },
}) => {
  const main = world.model([call("hand_off", { reason: "She asks." }), "I am back."]);
  await admin.configure(clerk(main, {}, { tools: ["hand_off"] }));
  const ann = await admin.as("ann");
  const sam = await admin.as("sam", { role: "staff", claims: { name: "Sam" } });
  const defaultHeaders = { "x-chat-id": "desk" };
  const client = new OpenAI({ baseURL: `${ann.url}/v1`, apiKey: ann.token, defaultHeaders });
  const messages = [];
  async function say(content) {
    messages.push({ role: "user", content });
    const { choices } = await client.chat.completions.create({ model: "clerk", messages });
    messages.push(choices[0].message);
    return choices[0].message.content ?? "";
  }

  await say("A person, please.");
  const inbox = async () =>
    (await sam.ok("GET", "/v1/inbox")).tasks.filter(({ chat }) => chat === "desk");
  await expect.poll(inbox).toMatchObject([{ asks: [{ handOff: true }] }]);
  const path = `/v1/tasks/${(await inbox())[0].id}`;
  for (const route of ["takeover", "replies", "release"]) {
    expect((await ann.send("POST", `${path}/${route}`, { text: "Me." })).status).toBe(403);
  }
  await sam.ok("POST", `${path}/takeover`);
  await sam.ok("POST", `${path}/replies`, { text: "Sam here." });
  await sam.ok("POST", `${path}/replies`, { text: "She is cross.", note: true });
  expect((await say("Hello?")).trim()).toBe("Sam here.");
  expect(await say("Anybody?")).toBe("");
  expect((await ann.ok("GET", path)).takeover).toEqual({ name: "Sam" });
  expect((await sam.ok("POST", `${path}/release?wait=20`)).output).toBe("I am back.");
});

test("a user's id may be in any script, on a socket too", async ({ shop: { admin } }) => {
  await admin.configure({
    graphs: { flow: { public: true, start: "a", nodes: { a: { value: 1 } } } },
  });
  const task = await admin.run("flow", "Go.", { "troika-user": asHeaderValue("李明") });
  expect(task.user).toBe("李明");
  const path = `/v1/tasks/${task.id}/socket-tokens`;
  const { token } = await admin.ok("POST", path, {}, { "troika-user": asHeaderValue("李明") });
  const offered = ["troika", `bearer.${token}`];
  const url = `${admin.url.replace("http", "ws")}/v1/tasks/${task.id}/socket`;
  const socket = new WebSocket(url, offered);
  const [{ data }] = await once(socket, "message");
  socket.close();
  expect(JSON.parse(data).type).toBe("message.added");
});
