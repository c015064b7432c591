// What a customer sees where two features meet.

import { expect } from "vitest";
import { call } from "../../src/testing/index.ts";
import { test } from "../support/hosted.ts";

const HOUR = 3_600_000;
const followUp = { afterSeconds: 3600, input: "Ask whether that solved it." };

/** Ann's refund waits for staff, and she may go on asking meanwhile. */
async function waitForRefund(shop, { agent = {}, ...more }) {
  const refund = shop.world.service({}, { effect: "write" });
  shop.open((_request, n) => (n === 0 ? call("refund", {}) : "Not yet."), {
    tools: { refund },
    agent: { whileWaiting: "answer", ...agent },
    ...more,
  });
  const ann = await shop.tokenFor("ann");
  const { id } = await shop.ok("POST", "/tasks", { agent: "clerk", input: "Refund me." }, ann);
  const say = (input) => shop.ok("POST", `/tasks/${id}/messages?wait=20`, { input }, ann);
  return { id, say };
}

test("under runningTasks, a request that waits ends after the answer beside a waiting call", async ({
  shop,
}) => {
  const { id, say } = await waitForRefund(shop, { runningTasks: 5 });
  const { seq } = await say("Any news?");
  const { events } = await shop.ok("GET", `/tasks/${id}/events`);
  const answer = events.find(({ message }) => message?.content === "Not yet.");
  expect(answer.seq).toBeLessThan(seq);
});

test("a budget that a guard finds spent during a wait does not read as a failed refund", async ({
  shop,
}) => {
  const guard = shop.world.model(() => '{"pass": true, "reason": "Fine."}');
  const { say } = await waitForRefund(shop, {
    agent: { guards: [{ model: "guard", criteria: "Is civil.", reply: "No." }] },
    models: { guard },
    userDaily: { modelCalls: 2 },
  });
  expect(await say("Any news?")).toMatchObject({ status: "waiting", notice: { code: "waiting" } });
});

test("an address that was blocked is mailed no follow-up", async ({ shop }) => {
  shop.open(() => "Hello.", { agent: { followUp } });
  for (const name of ["bob", "eve"])
    await shop.exchange(shop.post.letter(`${name}@customer.example`, "Hi."));
  await shop.ok("POST", "/users/eve@customer.example/block");
  await shop.clock.advance(2 * HOUR);
  const mailsTo = (name) => shop.post.sentTo(`${name}@customer.example`).length;
  expect([mailsTo("bob"), mailsTo("eve")]).toEqual([2, 1]);
});

test("a user who waits for a person gets no follow-up, and their silence begins at the dismissal", async ({
  shop,
}) => {
  const model = shop.open(() => "Hello.", { agent: { followUp, tools: ["hand_off"] } });
  const ann = await shop.tokenFor("ann");
  const { id } = await shop.ok("POST", "/tasks", { agent: "clerk", input: "Hi." }, ann);
  await shop.ok("POST", `/tasks/${id}/escalate`, {}, ann);
  await shop.clock.advance(2 * HOUR);
  await shop.ok("POST", `/tasks/${id}/dismiss`, {});
  expect(model.requests).toHaveLength(1);
  await shop.clock.advance(HOUR);
  expect(model.requests).toHaveLength(2);
});

test("the doctor asks no tool call of a model that only judges", async ({ shop }) => {
  const guard = shop.world.model(() => "OK.");
  shop.open(() => "OK.", {
    agent: { guards: [{ model: "guard", criteria: "Is civil.", reply: "No." }] },
    models: { guard },
  });
  await shop.ok("POST", "/doctor", {});
  expect(guard.requests).toHaveLength(1);
});
