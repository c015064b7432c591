import { idsIn, linksIn } from "../../src/features/output-guards/values.ts";
import { chatWith } from "../support/chat-client.ts";
import { call, clerk, expect, flow, status, test, user } from "../support/index.ts";

const ann = user("ann");
const NO_PROMISE = [{ rule: "!text.contains('guarantee')", message: "Promise nothing." }];

const said = async (task) =>
  (await task.query("messages", {}, ann)).messages.slice(1).map(({ content }) => content);
const seenBy = async (task) =>
  JSON.stringify([await task.view(ann), await task.events(undefined, ann)]);

function shop(rig, script, outputGuards = NO_PROMISE, more = {}) {
  const main = rig.model(script);
  const find = rig.service(
    { order: "AB-1001", card: "gift_card_8190333", link: "https://shop.example/track/7" },
    { description: "Such as XY-4242." },
  );
  const config = {
    ...clerk(main, { find }, { tools: ["find", "ask_user"], outputGuards }),
    ...more,
  };
  return { main, find, config: { ...config, models: { main, ...more.models } } };
}

test("a question, text beside a call and an answer are each shown only once they have passed", async ({
  rig,
}) => {
  const { main, find, config } = shop(rig, [
    { ...call("find"), text: "I guarantee it." },
    { ...call("find"), text: "Let me look." },
    call("ask_user", { question: "I guarantee a refund. OK?" }),
    call("ask_user", { question: "Which order?" }),
    "Thank you.",
  ]);
  const task = await (await rig.configure(config).run("clerk", "Hi.", ann)).say(
    "That one.",
    {},
    ann,
  );
  expect(await said(task)).toEqual(["Let me look.", "Which order?", "That one.", "Thank you."]);
  expect(await seenBy(task)).not.toContain("guarantee");
  expect([find.calls.length, main.requests[1].messages.at(-1).content]).toEqual([
    1,
    expect.stringContaining("Promise nothing."),
  ]);
});

test("after three failures the agent stops, and a chat client has been sent none of them", async ({
  rig,
}) => {
  const { main, config } = shop(rig, ["I guarantee it."]);
  rig.configure(config);
  const { task, send } = chatWith(rig, "clerk");
  expect(await send("1", "Hi.")).not.toContain("guarantee");
  expect([task.reason.code, main.requests.length]).toEqual(["rejected", 3]);
  expect(await seenBy(task)).not.toContain("guarantee");
});

test("a sub-agent's question meets its caller's guards, and its answer to the caller does not", async ({
  rig,
}) => {
  const asking = (question) => call("ask_user", { question });
  const { config } = shop(rig, [
    call("helper", { input: "Go." }),
    asking("I guarantee it?"),
    asking("Which?"),
    "I guarantee it.",
    "Done.",
  ]);
  config.agents.clerk.tools = ["helper"];
  config.agents.helper = { model: "main", tools: ["ask_user"] };
  const task = await (await rig.configure(config).run("clerk", "Hi.", ann)).say("This.", {}, ann);
  expect(await said(task)).toEqual(["Which?", "This.", "Done."]);
});

test.for([true, false])(
  "an agent in a graph is guarded, with stream: %s",
  async (stream, { rig }) => {
    const { config } = shop(rig, ["I guarantee it.", "Perhaps."], NO_PROMISE, {
      graphs: flow({ a: { agent: "clerk", stream } }),
    });
    expect(await said(await rig.configure(config).run("flow", "Hi.", ann))).toEqual(["Perhaps."]);
  },
);

test("a rule may look at the calls", async ({ rig }) => {
  const rule = "!text.contains('found') || called('find')";
  const { config } = shop(rig, ["I found it.", call("find"), "Now I found it."], [{ rule }]);
  expect(await said(await rig.configure(config).run("clerk", "Hi.", ann))).toEqual([
    "Now I found it.",
  ]);
});

test("a model judges the text, and nothing is shown while it is down", async ({ rig }) => {
  const cheap = rig.model(
    ['{"pass": false, "reason": "Too bold."}', '{"pass": true}', status(503)],
    { retries: 0 },
  );
  const guards = [{ model: "cheap", criteria: "Is modest." }];
  const { main, config } = shop(rig, ["Gold!", "Perhaps.", "Silver!"], guards, {
    models: { cheap },
  });
  const task = await (await rig.configure(config).run("clerk", "Hi.", ann)).say("More.", {}, ann);
  expect([task.reason.code, await said(task)]).toEqual(["model", ["Perhaps.", "More."]]);
  expect([cheap.requests[0].prompt, main.requests[1].prompt]).toEqual([
    expect.stringMatching(/Is modest.*Gold!/s),
    expect.stringContaining("Too bold."),
  ]);
});

test.for([
  ["Order _ab-1001_, ticket TK-5005, card 8190333, like XY-4242.", true],
  ["Our 24-hour desk takes 100kg. See [it](https://shop.example/track/7).", true],
  ["请看https://shop.example/track/7谢谢。", true],
  ["Order AB-1002.", false],
  ["Card 819033.", false],
  ["See _https://made.example/returns_", false],
  ["Write to bob@shop.example.", false],
  ["See https://shop.example/track.", false],
  ["See [it](//other.example/track/7).", false],
])("%s is grounded: %s", async ([text, passes], { rig }) => {
  const { config } = shop(rig, [call("find"), text, "Sorry."], [{ grounded: ["ids", "links"] }]);
  const task = await rig.configure(config).run("clerk", "My ticket is tk-5005.", ann);
  expect(task.output).toBe(passes ? text : "Sorry.");
});

test("an address and a link are each found whole", () => {
  const text =
    "Mail jo.smith@acme.co.uk (or see https://a.example/wiki/Tea_(drink), www.b.example!)";
  expect([idsIn(text), linksIn(text)]).toEqual([
    ["jo.smith@acme.co.uk"],
    ["https://a.example/wiki/Tea_(drink)", "www.b.example"],
  ]);
});

test("a structured answer is checked as the user will read it", async ({ rig }) => {
  const { config } = shop(rig, ['{"reply": "I \\u0067uarantee it."}', '{"reply": "Perhaps."}']);
  config.agents.clerk.output = { type: "object" };
  expect((await rig.configure(config).run("clerk", "Hi.", ann)).output).toEqual({
    reply: "Perhaps.",
  });
});

test("words that never passed are in no output, and a later turn knows that they were not shown", async ({
  rig,
}) => {
  const cheap = rig.model([status(503), '{"pass": false}'], { retries: 0 });
  const { main, config } = shop(rig, ["Gold!"], [{ model: "cheap", criteria: "Is modest." }], {
    models: { cheap },
  });
  const task = await (await rig.configure(config).run("clerk", "Hi.", ann)).say("Well?", {}, ann);
  expect([task.reason.code, task.output]).toEqual(["rejected", null]);
  expect(main.requests[1].prompt).toMatch(/Gold!.*never shown.*Well/s);
});
