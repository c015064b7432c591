// What today's models need: room to think, patience with their limits, and the right API.
import { guessApi } from "../../src/harness/model/apis/index.ts";
import { embed } from "../../src/harness/model/embed.ts";
import { call, chunk, clerk, expect, sse, status, test } from "../support/index.ts";

const capsOf = ({ requests }) => requests.map(({ body }) => body.max_tokens);

/** It thinks for this many tokens, and replies only if it has room left. */
const thinksFor =
  (tokens, delta = { content: "42" }) =>
  ({ body }) => {
    const used = Math.min(tokens, body.max_tokens);
    const usage = { prompt_tokens: 20, completion_tokens: used };
    const end = used < body.max_tokens ? chunk(delta, "stop") : chunk({}, "length");
    return sse(chunk({ reasoning_content: " the".repeat(used) }), end, { usage });
  };

test("a model that is cut off while thinking gets more room, and keeps it", async ({ rig }) => {
  const main = rig.model(thinksFor(20_000));
  const task = await rig
    .configure(clerk(main, {}, { context: { maxTokens: 100_000 } }))
    .run("clerk");
  expect((await task.say("Again.")).output).toBe("42");
  expect(capsOf(main)).toEqual([4096, 16_384, 64_000, 64_000]);
});

test("so does one whose thinking is hidden, and left too little for its answer", async ({
  rig,
}) => {
  const usage = {
    prompt_tokens: 9,
    completion_tokens: 4096,
    completion_tokens_details: { reasoning_tokens: 4090 },
  };
  const main = rig.model([() => sse(chunk({ content: "The ans" }, "length"), { usage }), "42"]);
  expect((await rig.configure(clerk(main)).run("clerk")).output).toBe("42");
  expect([capsOf(main), main.requests[1].messages.length]).toEqual([[4096, 16_384], 1]);
});

test.for([
  ["the config set the cap", { maxOutputTokens: 4096 }, thinksFor(6000), [4096]],
  ["no cap is enough", {}, thinksFor(1e5), [4096, 16_384, 64_000]],
  ["the model allows no more", {}, [thinksFor(6000), status(400)], [4096, 16_384]],
])("where %s, the failure names maxOutputTokens", async ([, settings, script, caps], { rig }) => {
  const main = rig.model(script, settings);
  const task = await rig.configure(clerk(main)).run("clerk");
  expect([task.status, capsOf(main)]).toEqual(["failed", caps]);
  expect(task.reason.message).toContain("maxOutputTokens");
});

test("more room stays within the budget", async ({ rig }) => {
  const main = rig.model(thinksFor(6000));
  const { usage, reason } = await rig
    .configure(clerk(main, {}, { limits: { tokens: 9000 } }))
    .run("clerk");
  expect(reason.code).toBe("tokens");
  expect(usage.inputTokens + usage.outputTokens).toBeLessThanOrEqual(9000);
});

test("the limit on a reply counts what is kept, and not its framing", async ({ rig }) => {
  const framed = { ...chunk({ content: "a" }), padding: "-".repeat(3000) };
  const large = chunk({ content: "a".repeat(2 ** 20) });
  const main = rig.model([
    () => sse(...Array(3000).fill(framed), "[DONE]"),
    () => sse(...Array(9).fill(large), "[DONE]"),
  ]);
  expect((await rig.configure(clerk(main)).run("clerk")).output).toHaveLength(3000);
  expect((await rig.run("clerk")).reason.message).toContain("over 8 MiB");
});

test("tokens that are written to a cache have their own price, which a call reserves", async ({
  rig,
}) => {
  const prompt_tokens_details = { cached_tokens: 200, cache_write_tokens: 500 };
  const usage = { prompt_tokens: 1000, completion_tokens: 0, prompt_tokens_details };
  const price = { input: 2, cachedInput: 0.2, cacheWrite: 2.5 };
  const main = rig.model([() => sse(chunk({ content: "Hi." }, "stop"), { usage })], { price });
  const task = await rig.configure(clerk(main)).run("clerk");
  expect(task.usage.costUsd * 1e6).toBeCloseTo(300 * 2 + 200 * 0.2 + 500 * 2.5);
  const [{ reserved }] = await task.events("model.started");
  expect(reserved.costUsd * 1e6).toBeCloseTo(reserved.inputTokens * 2.5);
  const period = { from: rig.clock.time - 1, to: rig.clock.time + 1, by: "model" };
  expect([task.usage.cachedTokens, rig.tenant.stats.query(period).groups[0].cachedTokens]).toEqual([
    200, 200,
  ]);
});

test.for([
  ["a plain 429", { code: "limit_requests" }],
  [
    "DashScope's quota for a minute",
    {
      code: "insufficient_quota",
      message: "Allocated quota exceeded, please increase your quota limit.",
    },
  ],
])("with no fallback, %s is waited out for over a minute, asleep", async ([, error], { rig }) => {
  const main = rig.model([status(429, { error })]);
  const startedAt = rig.clock.time;
  const task = await rig.configure(clerk(main)).start("clerk");
  await rig.clock.advance(60_000);
  expect([(await task.look()).status, task.object.alarmAt > rig.clock.time]).toEqual([
    "running",
    true,
  ]);
  expect((await task.rest()).reason.code).toBe("model");
  expect(rig.clock.time - startedAt).toBeLessThan(120_000);
  expect(main.requests.length).toBeLessThanOrEqual(7);
});

test("with retries: 0, throttling is not waited out", async ({ rig }) => {
  const main = rig.model([status(429)], { retries: 0 });
  await rig.configure(clerk(main)).run("clerk");
  expect(main.requests).toHaveLength(1);
});

test.for([
  ["https://api.openai.com/v1", "gpt-5.6", {}, "responses"],
  ["https://api.openai.com/v1", "gpt-5.10-mini", {}, "responses"],
  ["https://eu.api.openai.com/v1", "gpt-6-luna", { reasoning_effort: "low" }, "responses"],
  ["https://api.openai.com/v1", "gpt-5.4", { reasoning_effort: "low" }, "responses"],
  ["https://acme.openai.azure.com/openai/v1", "gpt-6.2-sol", {}, "responses"],
  ["https://acme.openai.azure.com/openai/v1", "gpt-35-turbo", {}, "chat"],
  ["https://api.openai.com/v1", "gpt-4.1", {}, "chat"],
  ["https://api.openai.com/v1", "gpt-5.6", { seed: 1 }, "chat"],
  ["https://openrouter.ai/api/v1", "openai/gpt-5.6", {}, "chat"],
  ["https://api.anthropic.com/v1", "claude-haiku-5-5", { temperature: 1 }, "anthropic"],
  ["https://api.anthropic.com/v1", "claude-haiku-5-5", { stop: ["x"] }, "chat"],
  ["https://api.anthropic.com/v1", "claude", { cache_control: { ttl: "1h" } }, "anthropic"],
  ["https://api.anthropic.com/v1", "claude", { metadata: {}, service_tier: "auto" }, "anthropic"],
  ["https://api.anthropic.com/v1", "claude", { tool_choice: { type: "auto" } }, "anthropic"],
  ["https://api.anthropic.com/v1", "claude", { tool_choice: "auto" }, "chat"],
  ["https://api.anthropic.com/v1", "claude", { reasoning_effort: "low" }, "chat"],
  ["https://gateway.ai.cloudflare.com/v1/a/g/anthropic/v1", "claude", {}, "anthropic"],
  ["https://gateway.ai.cloudflare.com/v1/a/g/openai", "gpt-6-luna", {}, "responses"],
  ["https://gateway.ai.cloudflare.com/v1/a/g/compat", "openai/gpt-6-luna", {}, "chat"],
  ["https://api.cloudflare.com/client/v4/accounts/a/ai/v1", "openai/gpt-6-luna", {}, "responses"],
  ["https://api.cloudflare.com/client/v4/accounts/a/ai/v1", "google/gemini-3-pro", {}, "chat"],
])("with no api, %s serves %s with %j by %s", ([url, model, params, api]) => {
  expect(guessApi(new URL(url), model, params)).toBe(api);
});

const message = (phase, delta) => [
  { type: "response.output_item.added", item: { type: "message", phase } },
  { type: "response.output_text.delta", delta },
];
const completed =
  (...events) =>
  () =>
    sse(...events, { type: "response.completed", response: {} });

test("on Responses the answer is the final message, and each phase goes back", async ({ rig }) => {
  const reply = completed(
    ...message("commentary", "Counting."),
    ...message("final_answer", '{"words":1}'),
  );
  const main = rig.model([reply], { api: "responses" });
  const task = await rig
    .configure(clerk(main, {}, { output: { required: ["words"] } }))
    .run("clerk");
  expect((await task.say("Again.")).output).toEqual({ words: 1 });
  expect(main.requests[1].body.input.slice(1, 3)).toEqual([
    { role: "assistant", content: "Counting.", phase: "commentary" },
    { role: "assistant", content: '{"words":1}', phase: "final_answer" },
  ]);
});

test("commentary that a user has watched stays in the conversation, once", async ({ rig }) => {
  const main = rig.model(
    [completed(...message("commentary", "Let me see."), ...message("final_answer", "Two."))],
    { api: "responses" },
  );
  const task = await rig.configure(clerk(main)).run("clerk");
  const { messages } = await task.query("messages");
  expect([task.output, messages.map(({ content }) => content)]).toEqual([
    "Two.",
    ["Go.", "Let me see.\n\nTwo."],
  ]);
});

test.for([
  ["gpt-4.1", undefined],
  ["gpt-6-luna", ["reasoning.encrypted_content"]],
])("on Responses, %s is asked to include %j", async ([model, include], { rig }) => {
  const settings = { api: "responses", model, params: { reasoning_effort: "low" } };
  const main = rig.model([completed(...message(undefined, "Hi."))], settings);
  await rig.configure(clerk(main)).run("clerk");
  const [{ body }] = main.requests;
  expect([body.include, body.reasoning, body.reasoning_effort]).toEqual([
    include,
    { effort: "low" },
    undefined,
  ]);
});

test.for([
  ["Claude's signatures are dropped", "anthropic-claude-v1", false],
  ["Gemini's are kept", "google-gemini-v1", true],
])(
  "through a gateway, when the prompt's beginning changes, %s",
  async ([, format, isKept], { rig }) => {
    const reasoning_details = [
      { type: "reasoning.text", text: "Hm.", signature: "SIGNED", format },
    ];
    const main = rig.model([
      () => sse(chunk({ content: "Hi.", reasoning_details }, "stop")),
      call("none"),
      "Bye.",
    ]);
    const task = await rig.configure(clerk(main)).run("clerk");
    await task.say("More.");
    rig.configure(clerk(main, {}, { instructions: "New." }));
    await task.say("More.");
    expect([1, 3].map((n) => main.requests[n].prompt.includes("SIGNED"))).toEqual([true, isKept]);
  },
);

test("GPT-6.2 gets its instructions first, and cached unless they are used once", async ({
  rig,
}) => {
  const replies = ["Hi.", '{"pass": true}'].map((text) => completed(...message(undefined, text)));
  const main = rig.model(replies, { api: "responses", model: "gpt-6.2-sol" });
  const done = { judge: { model: "main", criteria: "Polite." } };
  await rig.configure(clerk(main, {}, { instructions: "Help.", done })).run("clerk");
  const [agent, judge] = main.requests.map(({ body }) => body);
  expect([agent.instructions, agent.prompt_cache_options]).toEqual([undefined, undefined]);
  expect(agent.input[0]).toEqual({
    role: "developer",
    content: [{ type: "input_text", text: "Help.", prompt_cache_breakpoint: { mode: "explicit" } }],
  });
  expect(judge.prompt_cache_options).toEqual({ mode: "explicit" });
  expect(JSON.stringify(judge)).not.toContain("prompt_cache_breakpoint");
});

test("embeddings are asked for in no format, and charged as Voyage reports them", async ({
  rig,
}) => {
  const fetch = async (_url, init) => {
    expect(await new Response(init.body).json()).toEqual({ model: "voyage", input: ["Hi."] });
    return Response.json({ data: [{ embedding: [1, 0] }], usage: { total_tokens: 7 } });
  };
  const model = {
    baseUrl: "http://127.0.0.1/v1",
    model: "voyage",
    headers: {},
    params: {},
    timeoutSeconds: 5,
  };
  const io = { fetch, clock: rig.clock, env: {} };
  expect((await embed(model, ["Hi."], { scope: {}, config: {} }, io)).tokens).toBe(7);
});
