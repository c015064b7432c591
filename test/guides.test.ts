// Each test runs the config with which a guide opens, and checks what the guide says of it.
import { expect, test } from "vitest";
import { call, testDeployment } from "../src/testing/public/index.ts";
import { blocksIn, blocksOf, GUIDES } from "./support/docs.ts";

const env = {
  HOOK_SECRET: `whsec_${btoa("a secret of twenty-four.")}`,
  OTEL_KEY: "a key for traces",
  PAY_KEY: "a key for payments",
  SLACK_URL: "https://slack.example/hook",
};

/** Deploys a guide's first config. Every service answers with `body`, and `sent` has the writes. */
async function deploy(guide, model, { body = {}, ...setup } = {}) {
  const sent = [];
  const deployment = await testDeployment({
    config: blocksIn(`docs/${guide}.md`, "yaml")[0],
    env,
    model,
    async fetch(request) {
      if (request.method !== "GET") sent.push(await request.json());
      return Response.json(body);
    },
    ...setup,
  });
  return { deployment, sent };
}

async function chat(guide, input, model, setup) {
  const { deployment, sent } = await deploy(guide, model, setup);
  return { deployment, sent, task: await deployment.start("clerk", input) };
}

const withClerk = GUIDES.map((page) => [page, blocksOf(page)[0]])
  .filter(([, first]) => first?.mark === "yaml" && /^ {2}clerk: {/m.test(first.text))
  .map(([page]) => page.slice("docs/".length, -".md".length));

test.for([...withClerk, "widget"])("the agent of the guide %s answers a user", async (guide) => {
  const { task } = await chat(guide, "Hello.", () => "Good day.");
  expect(task.output).toBe("Good day.");
});

test("agents: an answer that no code worked out is sent back until the agent stops", async () => {
  const { deployment } = await deploy("agents", () => "About 4 kg.");
  const task = await deployment.start("analyst", "What does it weigh?");
  expect(task).toMatchObject({ status: "stopped", reason: { code: "rejected" } });
});

test("models: the fallback answers while the main model is down", async () => {
  const models = { main: () => new Response("Down.", { status: 503 }), backup: ["Good day."] };
  const { task } = await chat("models", "Hello.", undefined, { models });
  expect(task.output).toBe("Good day.");
});

test("tools: a small refund is sent, and one over the payment's total is not", async () => {
  const refund = (amount) => call("refund", { id: "P-1", amount });
  const model = [call("payment", { id: "P-1" }), refund(41), refund(30), "Done."];
  const { sent } = await chat("tools", "Refund P-1.", model, { body: { id: "R-1", total: 40 } });
  expect(sent).toEqual([{ id: "P-1", amount: 30 }]);
});

test("rules: an order that has not been delivered is not refunded", async () => {
  const model = [
    call("find_order", { id: "A-1" }),
    call("refund", { id: "A-1", amount: 5 }),
    "No.",
  ];
  const { task } = await chat("rules", "Refund A-1.", model, { body: { status: "shipped" } });
  expect(task.refusedCalls[0].error).toContain("Only a delivered order");
});

test("output guards: a refund that was not made is not claimed", async () => {
  const { deployment } = await deploy("output-guards", () => "It is refunded.");
  const task = await deployment.start("clerk", "Refund it.");
  expect(task.status).toBe("stopped");
  expect(task.messages).toHaveLength(1);
});

test("security: an account that only a web page named is not paid", async () => {
  const model = [call("read_page"), call("pay", { account: "X-99123" }), "I cannot."];
  const { task } = await chat("security", "Pay it.", model, { body: { payTo: "X-99123" } });
  expect(task.refusedCalls).toMatchObject([{ tool: "pay" }]);
});

test("knowledge: an answer cites its article", async () => {
  const knowledge = { help: [{ id: "returns", title: "Returns", text: "Return it in 30 days." }] };
  const model = [call("help", { query: "return" }), "In 30 days [1]."];
  const { task } = await chat("knowledge", "Can I return it?", model, { knowledge });
  expect(task.messages.at(-1).sources).toMatchObject([{ title: "Returns" }]);
});

test("graphs: after three failed drafts, a person writes the reply", async () => {
  const { deployment } = await deploy("graphs", () => '{"pass": false}');
  const task = await deployment.start("answer", "It is broken.", { role: "staff" });
  await task.answer("reply", { value: "We are sorry." });
  expect(task.output).toBe("We are sorry.");
});

test("schedules: a silent user gets a follow-up, and the report runs once in a week", async () => {
  const { deployment } = await chat("schedules", "Hello.", () => "Good day.");
  await deployment.advance({ days: 7 });
  expect(deployment.tasks.map(({ messages }) => messages.length)).toEqual([3, 2]);
});

test("page: the browser is asked to read the cart", async () => {
  const { task } = await chat("page", "What is in my cart?", [call("read_cart")]);
  expect(task.asks).toMatchObject([{ kind: "client", tool: "read_cart" }]);
});

test("messages: an order is shown as a card", async () => {
  const body = { number: "A-1", status: "shipped", link: "https://shop.example/A-1" };
  const { task } = await chat("messages", "My order?", [call("find_order"), "Here."], { body });
  expect(task.messages.at(-1).cards).toMatchObject([{ data: { title: "Order A-1" } }]);
});

test("staff: Slack is told of an approval, in the config's own words", async () => {
  const { sent } = await chat("staff", "Refund A-1.", [call("refund", { order: "A-1" })]);
  expect(sent).toEqual([{ text: "Refund order A-1?" }]);
});

test("teams: a large refund waits for the leads", async () => {
  const { task } = await chat("teams", "Refund 300.", [call("refund", { amount: 300 })]);
  expect(task.asks).toMatchObject([{ team: "leads" }]);
});
