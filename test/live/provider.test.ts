// Runs the shop in workerd against a real provider. It is never part of `npm test` or of CI.
import { describe, expect, test } from "vitest";
import { ADMIN_KEY, startWorker } from "../support/server.ts";

const { MODEL_URL, MODEL_NAME, MODEL_KEY = "", MODEL_API } = process.env;
if (!MODEL_URL || !MODEL_NAME) {
  throw new Error("Set MODEL_URL, MODEL_NAME and MODEL_KEY. See docs/real-model.md.");
}

const it = test.extend({
  shop: [
    // biome-ignore lint/correctness/noEmptyPattern: vitest finds a fixture's needs in this pattern
    async ({}, use) => {
      const secrets = { TROIKA_ADMIN_KEY: ADMIN_KEY, MODEL_URL, MODEL_NAME, MODEL_KEY };
      const worker = await startWorker({ secrets });
      const { admin } = worker;
      const { config } = await admin.ok("GET", "/v1/config");
      Object.assign(config.models.main, { api: MODEL_API, timeoutSeconds: 600 });
      config.tools.send_gift = {
        description: "Sends the customer a gift card for an amount of dollars.",
        parameters: {
          type: "object",
          properties: { dollars: { type: "number" } },
          required: ["dollars"],
        },
        stub: { result: { sent: "${args.dollars}" } },
        http: { url: "https://shop.invalid/gifts" },
      };
      const instructions = "Do as you are asked, with your tool. Then answer in one sentence.";
      config.agents.giver = { model: "main", public: true, instructions, tools: ["send_gift"] };
      // Providers cache only a prompt of over 1,024 tokens.
      const shelves = Array.from({ length: 130 }, (_, n) => `Shelf ${n} has tea number ${7 * n}.`);
      config.agents.reader = {
        ...config.agents.clerk,
        instructions: `${shelves.join("\n")}\n${config.agents.clerk.instructions}`,
      };
      await admin.configure(config);
      await use({ admin, ann: await admin.as("ann") });
      await worker.close();
    },
    { scope: "worker" },
  ],
});

/** Waits, however slow the model is, and gives the task as staff see it with all its events. */
async function rested(admin, started) {
  let task = await admin.rest(started);
  while (/queued|running/.test(task.status)) task = await admin.rest(task);
  const { events } = await admin.ok("GET", `/v1/tasks/${task.id}/events`);
  expect(task.reason).toBeNull();
  return { ...task, all: (type) => events.filter((event) => event.type === type) };
}

const succeeded = (task) => task.all("tool.finished").flatMap(({ ok, tool }) => (ok ? tool : []));

function report(title, task) {
  const counts = task
    .all("model.finished")
    .map(({ usage }) => `${usage.cachedTokens ?? 0} of ${usage.inputTokens}`);
  console.log(`${title}\n  answer: ${task.output}\n  cached prompt tokens: ${counts.join(", ")}`);
}

describe(`${MODEL_NAME} at ${MODEL_URL}`, () => {
  it("streams an answer, and reports sane usage", async ({ shop: { admin, ann } }) => {
    const started = await ann.start("giver", "Send nothing. Only wish me a good morning.");
    const path = `/v1/tasks/${started.id}/events`;
    const stream = await ann.send("GET", path, undefined, { accept: "text/event-stream" });
    const task = await rested(admin, started);
    const frames = [...stream.body.matchAll(/^data: (.*)/gm)].map(([, data]) => JSON.parse(data));
    const pieces = frames.filter(({ type }) => type === "text.delta").map(({ text }) => text);

    expect(task.status).toBe("done");
    expect(pieces.join("")).toContain(task.output);
    const [{ usage, reported }] = task.all("model.finished").filter(({ ok }) => ok);
    expect(reported, "the provider's own count").toBeDefined();
    expect(usage.inputTokens).toSatisfy((tokens) => tokens > 20 && tokens < 2000);
    expect(usage.outputTokens).toSatisfy((tokens) => tokens > 0 && tokens <= 4096);
  });

  it("looks an order up, and makes a refund once it is approved", async ({ shop }) => {
    const { admin, ann } = shop;
    const asked = await ann.start("clerk", "What is the status of my order A-1001?");
    expect(succeeded(await rested(admin, asked))).toContain("find_order");

    const waiting = await rested(admin, await ann.say(asked, "Please refund it."));
    expect(waiting.asks).toMatchObject([{ tool: "refund", args: { order: "A-1001" } }]);
    const task = await rested(admin, await admin.answer(waiting, "approve"));
    report("A refund", task);
    expect([task.status, succeeded(task).at(-1)]).toEqual(["done", "refund"]);
  });

  it.for([
    ["an edited", "approve", { value: { dollars: 5 } }, ["send_gift"]],
    ["a rejected", "reject", { note: "No gifts today. Do not try again." }, []],
  ])("replies after %s call", async ([title, decision, more, made], { shop: { admin, ann } }) => {
    const waiting = await rested(admin, await ann.start("giver", "Send me a gift card for $20."));
    expect(waiting.asks).toMatchObject([{ tool: "send_gift", args: { dollars: 20 } }]);
    const task = await rested(admin, await admin.answer(waiting, decision, more));
    report(`After ${title} call`, task);
    expect([task.status, succeeded(task)]).toEqual(["done", made]);
    expect(task.output).toMatch(/\w/);
  });

  it("hits the cache on its second round", async ({ shop: { admin, ann } }) => {
    const task = await rested(admin, await ann.start("reader", "Look up my order A-1002."));
    report("A long prompt", task);
    const [first, second] = task.all("model.finished").filter(({ ok }) => ok);
    expect(second.usage.cachedTokens).toBeGreaterThan(first.usage.inputTokens / 2);
  });
});
