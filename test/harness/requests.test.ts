// What providers demand of a request.
import { dialectOf } from "../../src/harness/model/dialect.ts";
import { call, chunk, clerk, expect, sse, status, test } from "../support/index.ts";

const lookUp = (id, more = {}) => ({
  index: 0,
  id,
  function: { name: "look", arguments: "{}" },
  ...more,
});
const thinking =
  (...deltas) =>
  () =>
    sse(...deltas.map((delta) => chunk(delta)), chunk({}, "tool_calls"));
const assistantsIn = ({ messages }) => messages.filter(({ role }) => role === "assistant");

async function converse(rig, script, settings = {}, tool = {}) {
  const main = rig.model(script, settings);
  const task = await rig
    .configure(clerk(main, { look: rig.service({ found: 1 }, tool) }))
    .run("clerk");
  return { main, task };
}

test("DeepSeek gets reasoning_content with every assistant message", async ({ rig }) => {
  const first = thinking(
    { reasoning_content: "Look " },
    { reasoning_content: "first.", tool_calls: [lookUp("a")] },
  );
  const { main, task } = await converse(rig, [first, "Found."], { model: "deepseek-v4" });
  await task.say("And?");
  expect(assistantsIn(main.requests[2]).map((each) => each.reasoning_content)).toEqual([
    "Look first.",
    "",
  ]);
});

test("R1 gets the reasoning of this turn only", async ({ rig }) => {
  const first = thinking({ reasoning_content: "Look.", tool_calls: [lookUp("a")] });
  const { main, task } = await converse(rig, [first, "Found."], { model: "deepseek-r1" });
  await task.say("And?");
  expect(main.requests.map(({ prompt }) => prompt.includes("Look."))).toEqual([false, true, false]);
});

test("reasoning and signatures go back only to the model that made them", async ({ rig }) => {
  const extra_content = { google: { thought_signature: "SIGNED" } };
  const first = thinking({ reasoning: "PRIVATE", tool_calls: [lookUp("a", { extra_content })] });
  const main = rig.model([first, status(401)], { fallback: "backup" });
  const backup = rig.model(["Found."], { dialect: { thoughtSignatures: true } });
  const config = clerk(main, { look: rig.service({}) });
  await rig.configure({ ...config, models: { main, backup } }).run("clerk");

  expect(assistantsIn(main.requests[1])).toMatchObject([
    { reasoning: "PRIVATE", tool_calls: [{ extra_content }] },
  ]);
  expect(backup.requests[0].prompt).not.toMatch(/PRIVATE|SIGNED/);
  expect(backup.requests[0].prompt).toContain("skip_thought_signature_validator");
});

test("reasoning details are gathered to the end, and unsigned ones of Claude's dropped", async ({
  rig,
}) => {
  const detail = (index, fields) => ({
    reasoning_details: [
      { type: "reasoning.text", format: "anthropic-claude-v1", index, ...fields },
    ],
  });
  const first = thinking(
    detail(0, { text: "Hm" }),
    { content: "Wait." },
    detail(0, { text: ".", signature: "S" }),
    detail(1, { text: "Unsigned." }),
    { tool_calls: [lookUp("a")] },
  );
  const { main } = await converse(rig, [first, "Found."]);
  expect(assistantsIn(main.requests[1])[0].reasoning_details).toMatchObject([
    { text: "Hm.", signature: "S" },
  ]);
});

test.for([
  ["mistral-large", /^[A-Za-z0-9]{9}$/],
  ["kimi-k2", /^functions\.look:0$/],
  ["gpt-4o", /^.{1,40}$/],
])("%s gets call ids in its own form", async ([model, form], { rig }) => {
  const { main } = await converse(rig, [call("look", {}, "x".repeat(60)), "Found."], { model });
  expect(main.requests[1].messages.at(-1).tool_call_id).toMatch(form);
});

test.for([
  ["api.openai.com", "gpt-6-astra", { maxTokensField: "max_completion_tokens" }],
  ["api.mistral.ai", "mistral-large", { maxTokensField: "max_tokens", streamUsage: false }],
  ["api.groq.com", "deepseek-r1", { reasoning: "never" }],
  ["api.cloudflare.com", "@cf/meta/llama", { emptyContent: "text" }],
  [
    "generativelanguage.googleapis.com",
    "gemini-3",
    { thoughtSignatures: true, plainSchemas: true },
  ],
])("the dialect of %s is known", ([host, model, dialect]) => {
  expect(dialectOf(host, model)).toMatchObject(dialect);
});

test("a dialect's choices reach the wire", async ({ rig }) => {
  const first = thinking({ reasoning: "Hm.", tool_calls: [lookUp("a")] });
  const dialect = {
    maxTokensField: "max_completion_tokens",
    emptyContent: "text",
    reasoning: "never",
  };
  const { main } = await converse(rig, [first, "Found."], { dialect });
  expect(main.requests[1].body.max_completion_tokens).toBe(4096);
  expect(assistantsIn(main.requests[1])).toEqual([
    { role: "assistant", content: "", tool_calls: expect.any(Array) },
  ]);
});

test("nothing is sent that the config did not set, and a schema goes in the one system message", async ({
  rig,
}) => {
  const main = rig.model(['{"n": 1}'], { headers: { "cf-aig-gateway-id": "shop" } });
  const config = clerk(main, {}, { instructions: "Count.", output: { required: ["n"] } });
  await rig.configure({ ...config, system: "Acme." }).run("clerk");
  const [{ body, headers, messages }] = main.requests;
  expect(Object.keys(body).sort()).toEqual([
    "max_tokens",
    "messages",
    "model",
    "stream",
    "stream_options",
  ]);
  expect(messages[0].content).toMatch(/^Acme\.\n\nCount\.\n\n.*"required":\["n"\]/);
  expect([headers.get("cf-aig-gateway-id"), headers.get("authorization")]).toEqual(["shop", null]);
});

test("Gemini is offered a plain schema, and arguments are checked against the original", async ({
  rig,
}) => {
  const parameters = {
    $schema: "x",
    properties: { tags: { type: "array" } },
    additionalProperties: false,
  };
  const { main } = await converse(
    rig,
    [call("look", { other: 1 }), "No."],
    { model: "gemini-3" },
    { parameters },
  );
  expect(main.requests[0].body.tools[0].function.parameters).toEqual({
    type: "object",
    properties: { tags: { type: "array", items: {} } },
  });
  expect(main.requests[1].results[0]).toContain("other: This is not allowed.");
});

const events =
  (...items) =>
  () =>
    sse(...items, {
      type: "response.completed",
      response: { usage: { input_tokens: 50, output_tokens: 5 } },
    });
const item = (fields) => ({ type: "response.output_item.done", item: fields });

test("the Responses API is used without state, and gets its reasoning back", async ({ rig }) => {
  const reasoning = { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "SEALED" };
  const called = { type: "function_call", call_id: "c1", name: "look", arguments: "{}" };
  const script = [
    events(item(reasoning), item(called)),
    events({ type: "response.output_text.delta", delta: "Found." }),
  ];
  const { main, task } = await converse(rig, script, { api: "responses" });

  expect(task).toMatchObject({ output: "Found.", usage: { inputTokens: 100, outputTokens: 10 } });
  expect(main.requests[1].url).toMatch(/\/responses$/);
  expect(main.requests[1].body).toMatchObject({
    store: false,
    include: ["reasoning.encrypted_content"],
    input: [{ role: "user" }, reasoning, called, { type: "function_call_output", call_id: "c1" }],
  });
});

test("a Responses stream that fails or ends early is tried again", async ({ rig }) => {
  const text = { type: "response.output_text.delta", delta: "Hi." };
  const failure = {
    type: "response.failed",
    response: { error: { code: "server_error", message: "Oops." } },
  };
  const { task } = await converse(rig, [() => sse(text, failure), () => sse(text), events(text)], {
    api: "responses",
  });
  expect(task).toMatchObject({ output: "Hi.", usage: { modelCalls: 3 } });
});
