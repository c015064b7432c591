// What a customer sees where two features meet.

import { expect } from "vitest";
import { call, status } from "../../src/testing/index.ts";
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

test("blocking an address drops the mail that a takeover holds for the agent", async ({ shop }) => {
  shop.open(() => "Hello.");
  const mail = await shop.exchange(shop.post.letter("eve@customer.example", "Hi."));
  const [{ id }] = await shop.tasks();
  await shop.ok("POST", `/tasks/${id}/takeover`, {});
  await shop.exchange(shop.post.replyTo(mail, "Answer me."));
  await shop.ok("POST", "/users/eve@customer.example/block");
  await shop.ok("POST", `/tasks/${id}/release`, {});
  expect(shop.post.sent).toHaveLength(1);
});

test("a follow-up that fails after its user has answered it sends a notice, and joins the Inbox", async ({
  shop,
}) => {
  shop.open(["Hello.", call("ask_user", { question: "Is it solved?" }), status(400)], {
    agent: { followUp, tools: ["ask_user", "hand_off"] },
  });
  await shop.exchange(shop.post.letter("bob@customer.example", "Hi."));
  await shop.clock.advance(2 * HOUR);
  const notice = await shop.exchange(shop.post.replyTo(shop.post.sent.at(-1), "No."));
  expect(notice?.text).toContain("A person will reply");
  expect((await shop.view((await shop.tasks())[0])).notice).toBe(notice.text);
  expect(await shop.inbox()).toHaveLength(1);
});

/** Sends Ann's message by the AI SDK's protocol, and gives the stream. */
async function chat(shop, text: string): Promise<string> {
  const messages = [{ id: text, role: "user", parts: [{ type: "text", text }] }];
  return shop.ok("POST", "/ai-sdk/clerk", { id: "chat", messages }, await shop.tokenFor("ann"));
}

test("a chat's history has no notice of a follow-up that failed", async ({ shop }) => {
  const model = shop.open(["Hello.", status(400)], { agent: { followUp } });
  await chat(shop, "Hi.");
  await shop.clock.advance(2 * HOUR);
  const ann = await shop.tokenFor("ann");
  const { messages } = await shop.ok("GET", "/ai-sdk/clerk/chat/messages", undefined, ann);
  expect(model.requests).toHaveLength(2);
  expect(messages.at(-1).parts).toEqual([{ type: "text", text: "Hello." }]);
});

test("a message that is queued behind a call in the browser gets a notice", async ({ shop }) => {
  shop.open([call("cart"), "Hello."], {
    tools: { cart: { description: "Reads the cart.", client: true } },
  });
  expect(await chat(shop, "Hi.")).not.toContain("notice-");
  expect(await chat(shop, "Anybody there?")).toContain("The reply will appear here.");
});

test("on OpenAI's protocol, the answer to a message that was sent during a pause comes late", async ({
  shop,
}) => {
  const refund = shop.world.service({}, { effect: "write" });
  shop.open([call("refund"), "Refunded.", "It is done.", "Bye."], { tools: { refund } });
  const headers = {
    authorization: `Bearer ${await shop.tokenFor("ann")}`,
    "content-type": "application/json",
    "x-chat-id": "chat",
  };
  const say = async (content: string) => {
    const body = JSON.stringify({ model: "clerk", messages: [{ role: "user", content }] });
    const request = new Request("https://shop.test/v1/chat/completions", {
      method: "POST",
      headers,
      body,
    });
    const response = await shop.settle(shop.platform.fetch(request));
    return (await response.json()).choices[0].message.content;
  };
  await say("Refund me.");
  const [{ id, asks }] = await shop.tasks();
  await shop.ok("POST", `/tasks/${id}/pause`, {});
  await say("Any news?");
  await shop.ok("POST", `/tasks/${id}/replies`, { text: "One moment." });
  await shop.ok("POST", `/tasks/${id}/takeover`, {});
  await shop.ok("POST", `/tasks/${id}/release`, {});
  expect(await say("Well?")).toContain("One moment.");
  await shop.ok("POST", `/tasks/${id}/resume`, {});
  await shop.ok("POST", `/tasks/${id}/asks/${asks[0].id}`, { decision: "approve" });
  expect(await say("Thanks.")).toMatch(/^Refunded.\s+It is done./);
});

test("a Worker that starts while the Tenant is down serves the live config and keeps a block", async ({
  shop,
}) => {
  const model = shop.open(() => "Hello.");
  const [ann, eve] = [await shop.tokenFor("ann"), await shop.tokenFor("eve")];
  const config = structuredClone(shop.config);
  config.agents.clerk.instructions = "Speak of kettles.";
  await shop.ok("PUT", "/config", config);
  await shop.ok("POST", "/users/eve/block");
  const start = (token) =>
    shop.send("POST", "/tasks?wait=20", { agent: "clerk", input: "Hi." }, token);

  shop.isTenantDown = true;
  shop.platform.startIsolate();
  expect((await start(ann)).body.output).toBe("Hello.");
  expect(model.requests[0].prompt).toContain("kettles");
  expect((await start(eve)).status).toBe(503);
  expect(shop.logs.splice(0).join()).toContain("The object is down.");

  shop.isTenantDown = false;
  await shop.clock.advance(HOUR);
  expect(await shop.tasks()).toHaveLength(1);
});

test("an answer that a takeover overtakes while it is being checked reaches the agent after the release", async ({
  shop,
}) => {
  const pass = '{"pass": true, "reason": "Fine."}';
  const guard = shop.world.model((_request, n) =>
    n === 1 ? shop.clock.sleep(9000).then(() => pass) : pass,
  );
  const model = shop.open([call("ask_user", { question: "Which one?" }), "Noted."], {
    agent: {
      tools: ["ask_user"],
      guards: [{ model: "guard", criteria: "Is civil.", reply: "No." }],
    },
    models: { guard },
  });
  const ann = await shop.tokenFor("ann");
  const { id } = await shop.ok(
    "POST",
    "/tasks",
    { agent: "clerk", input: "A kettle, please." },
    ann,
  );
  await shop.ok("POST", `/tasks/${id}/messages`, { input: "The blue one." }, ann);
  await shop.ok("POST", `/tasks/${id}/takeover`);
  await shop.ok("POST", `/tasks/${id}/release`, {});
  expect(model.requests[1].prompt).toContain("The blue one.");
  expect(guard.requests.slice(2).map(({ prompt }) => prompt)).toEqual([
    expect.stringContaining("blue"),
  ]);
});

test("a follow-up after a revoke leaves a call to the admin, if its team depends on the user's claims", async ({
  shop,
}) => {
  const team = "${has(user.claims.vip) ? 'leads' : 'billing'}";
  shop.open(["Hello.", call("refund", {})], {
    tools: { refund: shop.world.service({}, { effect: "write", team }) },
    agent: { followUp },
    desk: { teams: { leads: "Large refunds.", billing: "Invoices." } },
  });
  const ann = await shop.tokenFor("ann", { claims: { vip: true } });
  const task = await shop.ok("POST", "/tasks", { agent: "clerk", input: "Hi." }, ann);
  await shop.ok("POST", "/users/ann/revoke");
  await shop.clock.advance(2 * HOUR);
  expect((await shop.view(task)).asks).toMatchObject([{ team: "admin" }]);
});
