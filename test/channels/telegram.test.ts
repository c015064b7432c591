import { registerHooks } from "node:module";
import { expect } from "vitest";
import { test } from "../support/hosted.ts";

// The example imports the package by its name, as a user's code would.
const source = new URL("../../src/index.ts", import.meta.url).href;
const hooks = registerHooks({
  resolve: (name, context, next) => next(name === "troika-agents" ? source : name, context),
});
const { telegramPlugin } = await import("../../examples/telegram/channel.ts");
hooks.deregister();

test("a plugin's channel takes a message once, cuts a long answer, and keeps its token out of sight", async ({
  shop,
}) => {
  const sent = [];
  const url = shop.world.mount(async (request) => {
    const form = await request.formData();
    if (form.get("text") === "Bye.") return new Response("Blocked.", { status: 403 });
    sent.push([
      request.url.split("/").slice(-2).join("/"),
      form.get("chat_id"),
      form.get("text").length,
    ]);
    return Response.json({ ok: true });
  });
  shop.env = { TOKEN: "12:bot-secret" };
  const bot = { type: "telegram", agent: "clerk", url, token: "${env.TOKEN}", secret: "word" };
  shop.open(["x".repeat(5000), "Bye."], { plugins: [telegramPlugin], channels: { bot } });
  // Web Crypto works on another thread, which the fake clock would not wait for.
  async function update(id, secret = "word", type = "private") {
    const body = JSON.stringify({
      update_id: id,
      message: { date: 1, chat: { id: 9, type }, text: "Hi." },
    });
    const headers = { "x-telegram-bot-api-secret-token": secret };
    const { status } = await shop.platform.fetch(
      new Request("https://shop.test/v1/channels/bot", { method: "POST", headers, body }),
    );
    await shop.clock.advance(1000);
    return status;
  }

  expect([
    await update(1, "guess"),
    await update(2, "word", "group"),
    await update(3),
    await update(3),
    await update(4),
  ]).toEqual([401, 204, 204, 204, 204]);
  expect(sent).toEqual([
    ["bot12:bot-secret/sendMessage", "9", 4096],
    ["bot12:bot-secret/sendMessage", "9", 904],
  ]);
  expect(await shop.tasks("channel=bot")).toMatchObject([
    { undelivered: "world.test answered 403." },
  ]);
  expect(shop.platform.allObjects.map((object) => object.contents()).join()).not.toContain(
    "bot-secret",
  );
});
