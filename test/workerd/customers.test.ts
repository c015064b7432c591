import { gzipSync } from "node:zlib";
import { expect } from "vitest";
import { clerk } from "../../src/testing/index.ts";
import { test } from "../support/chats.ts";
import { dataUrl, given } from "../support/files.ts";
import { client } from "../support/server.ts";

const MIB = 2 ** 20;
const visitors = { daily: { tokens: 1e6 }, perHour: 2 };

async function seeing({ admin, world }) {
  const main = world.model(["Seen."], { accepts: ["image"] });
  await admin.configure(clerk(main, {}, { files: true }));
  return main;
}

test("a visitor needs no credential, is counted by network, and sees only agents for visitors", async ({
  shop,
}) => {
  const { admin, world } = shop;
  const config = clerk(world.model(["Hello."]), {}, { visitors: true });
  config.agents.members = { model: "main", public: true };
  const knock = (address, more) =>
    client(admin.url).send("POST", "/v1/visitors", undefined, {
      "cf-connecting-ip": address,
      ...more,
    });
  await admin.configure(config);
  expect((await knock("2001:db8::1")).status).toBe(404);
  await admin.configure({ ...config, visitors });
  expect((await knock("2001:db8::1", { origin: "https://other.example" })).status).toBe(403);

  const answers = [];
  for (const address of ["2001:db8::1", "2001:DB8:0:0:1::2", "2001:db8::3", "2001:db8:0:1::1"]) {
    answers.push(await knock(address));
  }
  expect(answers.map(({ status }) => status)).toEqual([201, 201, 429, 201]);
  expect(Number(answers[2].headers.get("retry-after"))).toBeGreaterThan(1000);
  const { token, user } = answers[0].body;
  const { agents } = await client(admin.url, token).ok("GET", "/v1/agents");
  expect(agents.map(({ name }) => name)).toEqual(["clerk"]);
  expect((await admin.send("GET", "/v1/me", undefined, { "troika-user": user })).status).toBe(400);

  await admin.configure({
    ...config,
    visitors: { ...visitors, turnstileSecret: "${env.MODEL_NAME}" },
  });
  expect((await knock("203.0.113.9")).body.error.message).toContain("Turnstile");
});

test("a file comes back as it was sent, as an attachment that no browser runs", async ({
  shop,
}) => {
  const main = await seeing(shop);
  const text = Buffer.from("\uFEFF<script>\r\n水壶");
  const log = {
    name: 'a"b\n(1).txt',
    type: "Text/Plain; charset=utf-8",
    data: text.toString("base64"),
  };
  const photo = given("kettle.png", "image/png", 200_000);
  const wrapped = { ...photo, data: photo.data.replace(/=+$/, "").replace(/.{76}/g, "$&\r\n") };
  const task = await shop.ann.ok("POST", "/v1/tasks?wait=20", {
    agent: "clerk",
    input: "",
    files: [log, wrapped],
  });
  const [{ image_url }, { text: prompt }] = main.requests[0].body.messages.at(-1).content;
  expect([image_url.url === dataUrl(photo), prompt.includes("\n<script>\n水壶")]).toEqual([
    true,
    true,
  ]);
  expect(main.requests[0].headers.get("content-length")).toMatch(/^\d+$/);

  const [{ files }] = (await shop.ann.ok("GET", `/v1/tasks/${task.id}/messages`)).messages;
  const path = `/v1/tasks/${task.id}/files/${files[0].id}`;
  const response = await shop.ann.open("GET", path);
  expect(Buffer.from(await response.arrayBuffer())).toEqual(text);
  expect(Object.fromEntries(response.headers)).toMatchObject({
    "content-disposition": "attachment; filename*=UTF-8''a%22b%0A%281%29.txt",
    "x-content-type-options": "nosniff",
  });
  expect((await shop.bob.send("GET", path)).status).toBe(404);
});

test.for([
  ["an SVG", 400, /image\/svg/, () => [given("a.svg", "image/svg+xml")]],
  ["no base64", 400, /not in base64/, () => [{ ...given("a.png"), data: "ab=c" }]],
  ["an empty file", 400, /is empty/, () => [{ ...given("a.png"), data: "" }]],
  [
    "an address",
    400,
    /never fetched/,
    () => [{ ...given("a.png"), data: "http://127.0.0.1/a.png" }],
  ],
  ["UTF-16", 400, /UTF-16/, () => [{ name: "a.txt", type: "text/plain", data: "//5hAA==" }]],
  ["six files", 400, /5 files/, () => Array(6).fill(given("a.png"))],
  ["a file over 8 MiB", 413, /8 MiB/, () => [given("a.png", "image/png", 8 * MIB + 1)]],
  [
    "a request over 12 MiB",
    413,
    /12 MiB/,
    () => Array(2).fill(given("a.png", "image/png", 5 * MIB)),
  ],
])("%s is refused, by its cause", async ([, status, message, files], { shop }) => {
  await seeing(shop);
  const refused = await shop.ann.send("POST", "/v1/tasks", {
    agent: "clerk",
    input: "See.",
    files: files(),
  });
  expect([refused.status, refused.body.error.message]).toEqual([
    status,
    expect.stringMatching(message),
  ]);
});

test("a key that is used again with another file is a conflict", async ({ shop }) => {
  await seeing(shop);
  const start = async (size) => {
    const body = { agent: "clerk", input: "See.", files: [given("a.png", "image/png", size)] };
    return (await shop.ann.send("POST", "/v1/tasks?wait=20", body, { "idempotency-key": "photo" }))
      .status;
  };
  expect([await start(1), await start(1), await start(2)]).toEqual([201, 201, 409]);
});

test("on OpenAI's protocol a history's files are ignored, and another photo is another message", async ({
  shop,
}) => {
  const main = await seeing(shop);
  const saying = (name) => ({
    role: "user",
    content: [{ type: "image_url", image_url: { url: dataUrl(given(name)) } }],
  });
  const send = (...messages) =>
    shop.ann.ok(
      "POST",
      "/v1/chat/completions",
      { model: "clerk", messages },
      { "x-chat-id": "photos" },
    );
  await send(saying("one"));
  await send(saying("one"));
  await send(saying("one"), { role: "assistant", content: "Seen." }, saying("two"));
  const images = ({ body }) => JSON.stringify(body).match(/data:image/g).length;
  expect(main.requests.map(images)).toEqual([1, 2]);
});

test("the widget is at most 40 KiB gzipped", async ({ shop }) => {
  const { body } = await client(shop.admin.url).send("GET", "/widget.js");
  expect(gzipSync(body).length).toBeLessThanOrEqual(40 * 1024);
});
