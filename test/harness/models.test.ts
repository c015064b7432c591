import { chooseModel } from "../../src/harness/model/route.ts";
import { chunk, clerk, expect, sse, status, test, user } from "../support/index.ts";

const refusal = (code, error, headers = {}) => status(code, { error }, headers);

function withBackup(rig, script, settings = {}) {
  const main = rig.model(script, { fallback: "backup", ...settings });
  rig.configure({ ...clerk(main), models: { main, backup: rig.model(["From the backup."]) } });
  return main;
}

test.for([
  ["a 500", status(500)],
  ["a 408", status(408)],
  ["a 429", refusal(429, { code: "rate_limit_exceeded" })],
  [
    "Gemini's passing lack of quota",
    status(429, [{ error: { status: "RESOURCE_EXHAUSTED", message: "You exceeded your quota." } }]),
  ],
  ["Groq's refusal of its model's own call", refusal(400, { code: "tool_use_failed" })],
  ["a lost connection", () => Promise.reject(new Error("Network connection lost."))],
])("%s is retried, and then the fallback answers", async ([, fault], { rig }) => {
  const main = withBackup(rig, [fault], { retries: 2 });
  expect((await rig.run("clerk")).output).toBe("From the backup.");
  expect(main.requests).toHaveLength(3);
});

test.for([
  ["a bad key", status(401)],
  ["no credit at OpenAI", refusal(429, { code: "insufficient_quota" })],
  ["no credit at Kimi", refusal(429, { type: "exceeded_current_quota_error" })],
  ["no credit at GLM", refusal(429, { code: "1113", message: "余额不足" })],
  [
    "a request over a minute's allowance",
    refusal(413, { code: "rate_limit_exceeded", message: "Reduce the length." }),
  ],
  ["a content filter", () => sse(chunk({}, "content_filter"))],
])("%s falls back at once", async ([, fault], { rig }) => {
  const main = withBackup(rig, [fault]);
  expect((await rig.run("clerk")).output).toBe("From the backup.");
  expect(main.requests).toHaveLength(1);
});

test.for([
  ...[
    "This model's maximum context length is 8192 tokens.",
    "Your input exceeds the context window.",
    "prompt is too long",
    "The input token count (9000) exceeds the maximum.",
    "Range of input length should be [1, 8192]",
    "Over the maximum allowed input length.",
    "Prompt is too large for model.",
    "Please reduce the length of the messages.",
  ].map((message) => [message, refusal(400, { message })]),
  ["llama.cpp's type", refusal(400, { type: "exceed_context_size_error" })],
  ["a 400 with no body", () => new Response(null, { status: 400 })],
  ["GLM's finish reason", () => sse(chunk({}, "model_context_window_exceeded"))],
])("an overflow shortens the prompt: %s", async ([, fault], { rig }) => {
  const main = withBackup(rig, [fault, "It fits."]);
  expect((await rig.run("clerk", "word ".repeat(4000))).output).toBe("It fits.");
  expect(main.requests[1].prompt.length).toBeLessThan(main.requests[0].prompt.length * 0.7);
});

test.for([
  ["Retry-After", refusal(429, {}, { "retry-after": "3600" })],
  ["Gemini's retryDelay", status(429, [{ error: { details: [{ retryDelay: "3600s" }] } }])],
])("%s is slept on an alarm, through a restart", async ([, fault], { rig }) => {
  const main = rig.model([fault, "Hi."]);
  const task = await rig.configure(clerk(main)).start("clerk");
  expect(task.object.alarmAt).toBe(rig.clock.time + 3_600_000);
  task.object.crash();
  await rig.clock.advance(3_599_000);
  expect(main.requests).toHaveLength(1);
  expect((await task.rest()).output).toBe("Hi.");
});

test("a refused attempt counts as a call, and costs no tokens", async ({ rig }) => {
  const main = rig.model([status(503), "Hi."]);
  const { usage } = await rig.configure(clerk(main)).run("clerk");
  expect([usage.modelCalls, usage.inputTokens + usage.outputTokens]).toEqual([2, main.tokens]);
});

test("fallbacks that lead to each other end", async ({ rig }) => {
  const main = rig.model([status(401)], { fallback: "backup" });
  const backup = rig.model([status(401)], { fallback: "main" });
  const task = await rig.configure({ ...clerk(main), models: { main, backup } }).run("clerk");
  expect(task).toMatchObject({ reason: { code: "model" }, usage: { modelCalls: 2 } });
});

test("a key that a provider echoes is masked, and a missing one is named", async ({ rig }) => {
  const echo = ({ headers }) => refusal(401, { message: `Bad ${headers.get("authorization")}` })();
  rig.configure(clerk(rig.model(echo, { apiKey: "${env.MODEL_KEY}" })));
  expect((await rig.run("clerk")).reason.message).toContain("MODEL_KEY");
  rig.env = { MODEL_KEY: "sk-secret" };
  expect((await rig.run("clerk")).reason.message).toContain("Bad Bearer [secret]");
});

test("a route gives a user the same model each time, and the journal names it", async ({ rig }) => {
  const models = { old: rig.model(["old"]), new: rig.model(["new"]) };
  rig.configure({ ...clerk(), models, routes: { main: { split: { old: 50, new: 50 } } } });
  const heard = new Set();
  for (const id of "abcdefgh") {
    const [first, second] = [
      await rig.run("clerk", "Hi", user(id)),
      await rig.run("clerk", "Hi", user(id)),
    ];
    expect(await second.events("model.started")).toMatchObject([{ model: first.output }]);
    heard.add(first.output);
  }
  expect(heard.size).toBe(2);
});

test.for(["candidate", "zebra"])("raising the share of %s moves users only toward it", (name) => {
  const usersAt = (share) => {
    const config = {
      routes: { strong: { by: "user", split: { main: 100 - share, [name]: share } } },
    };
    const ids = Array.from({ length: 2000 }, (_, id) => `u${id}`);
    return ids.filter((id) => chooseModel("strong", { config, user: { id } }) === name);
  };
  expect(usersAt(5).length / 2000).toBeCloseTo(0.05, 1);
  expect(usersAt(20)).toEqual(expect.arrayContaining(usersAt(5)));
});
