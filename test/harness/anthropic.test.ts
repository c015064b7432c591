import { claude, claudeStream } from "../support/claude.ts";
import { call, chunk, clerk, expect, sse, status, test } from "../support/index.ts";

const thinkingIn = ({ blocks }) => blocks.flatMap((block) => block.thinking ?? []);
const refusal = (code, type, message, more = {}) =>
  status(code, { type: "error", error: { type, message, ...more } });

test("parallel calls and signed thinking go back, and each kind of token has its price", async ({
  rig,
}) => {
  const calls = [1, 2].map((n) => ({ name: "look", args: { n } }));
  const price = { input: 2, cachedInput: 0.2, cacheWrite: 2.5, output: 10 };
  const main = claude(rig, [{ thinking: "Both.", text: "Looking.", calls }, "Found."], { price });
  const look = rig.service(({ body }) => body);
  const task = await rig.configure(clerk(main, { look }, { instructions: "Help." })).run("clerk");

  const [first, second] = main.requests;
  expect([task.output, look.calls.length, thinkingIn(second)]).toEqual(["Found.", 2, ["Both."]]);
  expect(first.url).toMatch(/\/v1\/messages$/);
  expect([first.headers.get("x-api-key"), first.headers.has("authorization")]).toEqual([
    "sk-ant",
    false,
  ]);
  // The first request writes its 3 blocks. The second reads those, and writes its other 6.
  expect(task.usage).toMatchObject({ inputTokens: 1200, cachedTokens: 300, outputTokens: 20 });
  expect(task.usage.costUsd).toBeCloseTo((900 * 2.5 + 300 * 0.2 + 20 * 10) / 1e6, 9);
});

test("a new task reads the agent's instructions and tools from the cache", async ({ rig }) => {
  const main = claude(rig, ["Hi."]);
  rig.configure(clerk(main, { look: rig.service({}) }, { instructions: "Help." }));
  await rig.run("clerk", "One.");
  expect((await rig.run("clerk", "Two.")).usage.cachedTokens).toBe(200);
});

test("a question that is asked once is not marked for the cache", async ({ rig }) => {
  const main = claude(rig, ["Hi.", '{"pass": true}']);
  const done = { judge: { model: "main", criteria: "Polite." } };
  await rig.configure(clerk(main, {}, { done })).run("clerk");
  expect(main.requests.map(({ blocks }) => blocks.some((block) => block.cache_control))).toEqual([
    true,
    false,
  ]);
});

test.for([
  ["a compaction", { context: { strategy: "window", maxTokens: 1500 } }, "look"],
  ["a group that opens", { tools: ["look", "more"] }, "more"],
])("after %s, only thinking that is still valid goes back", async ([, agent, fourth], { rig }) => {
  const step = (n) => ({ thinking: `Step ${n}.`, ...call(n === 3 ? fourth : "look", { n }) });
  const main = claude(rig, (n) => (n < 9 ? step(n) : "Done."));
  const tools = { look: rig.service((_, n) => `${n} `.repeat(300)), other: rig.service({}) };
  const groups = { more: { description: "More.", tools: ["other"] } };
  await rig.configure({ ...clerk(main, tools, agent), groups }).run("clerk");
  expect(thinkingIn(main.requests[2])).toEqual(["Step 0.", "Step 1."]);
  expect(thinkingIn(main.requests[9])).not.toContain("Step 0.");
});

test("thinking that the provider refuses all the same is left out, once", async ({ rig }) => {
  const refused = refusal(
    400,
    "invalid_request_error",
    "messages.1.content.0: Invalid `signature` in `thinking` block.",
  );
  const main = claude(rig, [{ thinking: "Hm.", ...call("look") }, refused, refused]);
  const task = await rig.configure(clerk(main, { look: rig.service({}) })).run("clerk");
  expect(main.requests.map(thinkingIn)).toEqual([[], ["Hm."], []]);
  expect(task.reason.code).toBe("model");
});

test("redacted thinking, and thinking between calls, go back in their places", async ({ rig }) => {
  const start = (index, content_block) => ({ type: "content_block_start", index, content_block });
  const blocks = [
    { type: "redacted_thinking", data: "A" },
    { type: "tool_use", id: "t1", name: "look", input: { n: 1 } },
    { type: "redacted_thinking", data: "B" },
    { type: "tool_use", id: "t2", name: "look", input: { n: 2 } },
  ];
  const end = { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: {} };
  const main = claude(rig, [
    () => claudeStream(...blocks.map((each, n) => start(n, each)), end),
    "Done.",
  ]);
  await rig.configure(clerk(main, { look: rig.service({}) })).run("clerk");
  expect(main.requests[1].body.messages[1].content).toEqual(blocks);
});

test("tools that are withheld are still sent", async ({ rig }) => {
  const main = claude(rig, [{ thinking: "Hm.", ...call("look") }, "Done."]);
  const done = { enough: "size(calls) > 0" };
  await rig.configure(clerk(main, { look: rig.service({}) }, { done })).run("clerk");
  expect(main.requests[1].body).toMatchObject({
    tools: [{ name: "look" }],
    tool_choice: { type: "none" },
  });
  expect(thinkingIn(main.requests[1])).toEqual(["Hm."]);
});

test.for([
  ["an overload", refusal(529, "overloaded_error", "Overloaded"), 2],
  [
    "an overload within a stream",
    () => claudeStream({ type: "error", error: { type: "overloaded_error" } }),
    2,
  ],
  ["a stream that is cut", () => claudeStream({ type: "message_start", message: {} }), 2],
  ["a refusal", { text: "No", stop: "refusal", ...call("look") }, 1],
  ["no credit", refusal(400, "invalid_request_error", "Your credit balance is too low."), 1],
  [
    "a cap on spending",
    refusal(429, "rate_limit_error", "Cap.", {
      details: { error_code: "enforced_spend_limit_reached" },
    }),
    1,
  ],
])("after %s nothing is run, and another API answers", async ([, fault, attempts], { rig }) => {
  const main = claude(rig, [fault], { fallback: "backup", retries: 1 });
  const look = rig.service({});
  const models = { main, backup: rig.model(["From the backup."]) };
  const task = await rig.configure({ ...clerk(main, { look }), models }).run("clerk");
  expect([task.output, main.requests.length, look.calls]).toEqual([
    "From the backup.",
    attempts,
    [],
  ]);
});

test.for([
  refusal(400, "invalid_request_error", "prompt is too long: 200758 tokens > 200000 maximum"),
  refusal(400, "invalid_request_error", "input length and `max_tokens` exceed context limit"),
  { text: "So", stop: "model_context_window_exceeded" },
])("an overflow shortens the prompt: %$", async (fault, { rig }) => {
  const main = claude(rig, [fault, "It fits."]);
  expect((await rig.configure(clerk(main)).run("clerk", "word ".repeat(4000))).output).toBe(
    "It fits.",
  );
  const [before, after] = main.requests.map(({ body }) => JSON.stringify(body).length);
  expect(after).toBeLessThan(before * 0.7);
});

test("a conversation goes from Claude to another API and back", async ({ rig }) => {
  const down = status(401);
  const main = claude(rig, [{ thinking: "PRIVATE", ...call("look", { n: 1 }) }, down, "Done."], {
    fallback: "backup",
  });
  const foreign = { id: "functions.look:0", function: { name: "look", arguments: '{"n":2}' } };
  const backup = rig.model([
    () => sse(chunk({ reasoning: "THEIRS", tool_calls: [foreign] }, "tool_calls")),
  ]);
  const look = rig.service(({ body }) => body);
  const task = await rig
    .configure({ ...clerk(main, { look }), models: { main, backup } })
    .run("clerk");

  expect(task.output).toBe("Done.");
  expect([backup.requests[0].results, backup.requests[0].prompt.includes("PRIVATE")]).toEqual([
    ['{"n":1}'],
    false,
  ]);
  expect(thinkingIn(main.requests[2])).toEqual(["PRIVATE"]);
  expect(JSON.stringify(main.requests[2].body)).not.toContain("THEIRS");
});

test("text between thinking and calls goes back in its own blocks", async ({ rig }) => {
  const blocks = [
    { type: "thinking", thinking: "A", signature: "a" },
    { type: "text", text: "One." },
    { type: "thinking", thinking: "B", signature: "b" },
    { type: "text", text: "Two." },
    { type: "tool_use", id: "t1", name: "look", input: { n: 1 } },
    { type: "text", text: "Three." },
  ];
  const events = blocks.map((content_block, index) => ({
    type: "content_block_start",
    index,
    content_block,
  }));
  const end = { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: {} };
  const modified = refusal(
    400,
    "invalid_request_error",
    "`thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified.",
  );
  const done = [{ ...events[1] }, { ...end, delta: { stop_reason: "end_turn" } }];
  const replies = [() => claudeStream(...events, end), modified, () => claudeStream(...done)];
  const bodies = [];
  const baseUrl = rig.mount(async (request) => replies[bodies.push(await request.json()) - 1]());
  const main = { api: "anthropic", baseUrl, model: "claude" };
  const task = await rig.configure(clerk(main, { look: rig.service({}) })).run("clerk");
  expect(bodies[1].messages[1].content).toEqual(blocks);
  expect(bodies[2].messages[1].content.map(({ type }) => type)).toEqual(["text", "tool_use"]);
  expect(task.status).toBe("done");
});

test.for([
  ["the usual cap grows by it", {}, 12_096, 8000],
  ["it shrinks under a lower cap", { maxOutputTokens: 6000 }, 6000, 3000],
  ["it is dropped under a cap with no room", { maxOutputTokens: 1000 }, 1000, undefined],
])("with a budget for thinking, %s", async ([, settings, cap, budget], { rig }) => {
  const params = { thinking: { type: "enabled", budget_tokens: 8000 } };
  const main = claude(rig, ["Hi."], { params, ...settings });
  await rig.configure(clerk(main)).run("clerk");
  const { max_tokens, thinking } = main.requests[0].body;
  expect([max_tokens, thinking?.budget_tokens]).toEqual([cap, budget]);
});

test("text is reserved at no more than Claude's 2.5 characters a token", async ({ rig }) => {
  const task = await rig.configure(clerk(claude(rig, ["Hi."]))).run("clerk", "word ".repeat(2000));
  const [{ reserved }] = await task.events("model.started");
  expect(reserved.inputTokens).toBeGreaterThan(4000);
});
