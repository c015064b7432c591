// A help desk's events are judged by when they happened, and not by when they arrive.

import { expect } from "vitest";
import { call } from "../../src/testing/index.ts";
import { test } from "../support/hosted.ts";
import { counting, refunding, refundTool } from "../support/scripts.ts";

test("a yes that was written before the approval was sent approves nothing", async ({ shop }) => {
  const refund = refundTool(shop);
  shop.open(refunding, { tools: { refund } });
  const chat = shop.desk.begin();
  shop.desk.before = () => 502;
  chat.say("Return A-1");
  await shop.sync();
  await shop.clock.advance(3000);
  chat.say("yes");
  const late = shop.desk.unsent.shift();
  expect(chat.shown).toEqual([]);
  shop.desk.before = () => undefined;
  await shop.clock.advance(6000);
  await shop.webhook(shop.desk.requestFor(late));
  expect(refund.calls).toHaveLength(0);
});

test("a double yes approves one call", async ({ shop }) => {
  const refund = refundTool(shop);
  shop.open([call("refund", { order: "A-1" }), call("refund", { order: "B-2" }), "Done."], {
    tools: { refund },
  });
  const chat = shop.desk.begin();
  chat.say("Return A-1");
  await shop.sync();
  chat.say("yes");
  chat.say("yes");
  await shop.clock.advance(100);
  await shop.sync();
  expect(refund.calls).toHaveLength(1);
});

test("a sign-in during a takeover leaves no task behind", async ({ shop }) => {
  shop.open([call("hand_off", { reason: "Angry." }), "Stale answer."], {
    agent: { tools: ["hand_off"] },
  });
  const chat = shop.desk.begin();
  chat.say("A person, please.");
  await shop.sync();
  Object.assign(chat.contact, { identifier: "ann", isVerified: true });
  chat.say("I have signed in.");
  chat.reply("Dana here. Fixed.");
  chat.set("resolved");
  await shop.sync();
  await shop.clock.advance(86_500_000);
  await shop.sync();
  expect([chat.status, chat.shown.slice(1)]).toEqual(["resolved", []]);
});

test("a person's reply that comes before the customer's first message is a takeover", async ({
  shop,
}) => {
  shop.open(counting);
  const chat = shop.desk.begin();
  chat.reply("Dana here, about your order.");
  chat.say("Hi Dana.");
  await shop.sync();
  expect([chat.status, chat.shown]).toEqual(["open", []]);
});

test("a question after a resolved hand-off is answered", async ({ shop }) => {
  shop.open([call("hand_off", { reason: "Angry." }), "Back."], { agent: { tools: ["hand_off"] } });
  const chat = shop.desk.begin();
  chat.say("A person.");
  await shop.sync();
  chat.reply("Fixed.");
  chat.set("resolved");
  await shop.sync();
  chat.say("New question.");
  shop.desk.unsent.reverse();
  await shop.sync();
  expect(chat.shown.at(-1)).toBe("Back.");
});

test("late resolved does not drop a later message", async ({ shop }) => {
  shop.open([call("hand_off", { reason: "Angry." }), "Back."], { agent: { tools: ["hand_off"] } });
  const chat = shop.desk.begin();
  chat.say("A person.");
  await shop.sync();
  chat.reply("Fixed.");
  await shop.sync();
  chat.set("resolved");
  chat.say("New question.");
  shop.desk.unsent.unshift(shop.desk.unsent.pop());
  await shop.sync();
  await shop.clock.advance(2 * 86_400_000);
  expect([chat.status, chat.shown.at(-1), await shop.inbox()]).toEqual(["pending", "Back.", []]);
});

test("a late staff reply does not swallow a later message", async ({ shop }) => {
  shop.open([call("hand_off", { reason: "Angry." }), "Back."], { agent: { tools: ["hand_off"] } });
  const chat = shop.desk.begin();
  chat.say("A person.");
  await shop.sync();
  chat.reply("Fixed.");
  chat.say("New question.");
  shop.desk.unsent.reverse();
  chat.set("pending");
  await shop.sync();
  expect(chat.shown.at(-1)).toBe("Back.");
});
