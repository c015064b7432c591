import { HttpAgent } from "@ag-ui/client";
import { expect } from "vitest";
import { call, chunk, flow, sse } from "../../src/testing/index.ts";
import { test } from "../support/chats.ts";

function connect({ url, token }, threadId, name = "clerk") {
  const agent = new HttpAgent({
    url: `${url}/v1/ag-ui/${name}`,
    headers: { authorization: `Bearer ${token}` },
    threadId,
  });
  async function run(content, more = {}) {
    if (content) agent.addMessage({ id: crypto.randomUUID(), role: "user", content });
    const events = [];
    await agent.runAgent(more, { onEvent: ({ event }) => void events.push(event) });
    return events;
  }
  return { agent, run, said: () => agent.messages.flatMap(({ content }) => content || []) };
}

test("a run has a step, text and calls, and a user's result says only that it succeeded", async ({
  shop,
}) => {
  await shop.open([call("find", { key: "SECRET" }), "Found."]);
  const { run, said } = connect(shop.ann, shop.chatId);
  const events = await run("Find it.");
  expect(said()).toEqual(["Find it.", '{"ok":true}', "Found."]);
  expect(events.slice(-2)).toMatchObject([
    { type: "STEP_FINISHED" },
    { outcome: { type: "success" } },
  ]);
  expect(JSON.stringify(events)).not.toContain("SECRET");
});

test("staff see a graph's nodes as steps, and users do not", async ({ shop }) => {
  await shop.open([], {
    graphs: flow({ one: { value: 1, next: "two" }, two: { human: "Well?" } }, { public: true }),
  });
  const stepsFor = async (caller) =>
    (await connect(caller, shop.chatId, "flow").run("Go.")).flatMap(({ type, stepName }) =>
      type === "STEP_STARTED" ? stepName : [],
    );
  expect([await stepsFor(shop.admin), await stepsFor(shop.ann)]).toEqual([
    ["flow", "flow/one", "flow/two"],
    ["flow"],
  ]);
});

test.for([
  [
    { status: "resolved", payload: { approved: true, editedArgs: { amount: 5000 } } },
    [{ amount: 5 }],
  ],
  [{ status: "resolved", payload: { approved: false } }, []],
  [{ status: "cancelled" }, []],
])(
  "an approval is an interrupt, resumed with %j, and safely twice",
  async ([decision, paid], { shop }) => {
    const { pay } = await shop.open([call("pay", { amount: 5 }), "Settled."]);
    const { run, said, agent } = connect(shop.ann, shop.chatId);
    const [interrupt] = (await run("Pay.")).at(-1).outcome.interrupts;
    const resume = [{ interruptId: interrupt.id, ...decision }];
    const types = (await run(undefined, { resume })).map(({ type }) => type);
    expect([said().at(-1), types.filter((type) => type.startsWith("TOOL"))]).toEqual([
      "Settled.",
      ["TOOL_CALL_RESULT"],
    ]);

    const again = await shop.ann.send("POST", "/v1/ag-ui/clerk", {
      threadId: agent.threadId,
      runId: "2",
      messages: [],
      resume,
    });
    expect(again.body).toContain("Settled.");
    expect(pay.calls.map(({ body }) => body)).toEqual(paid);
  },
);

test("new input over an open interrupt is a run error, and an empty run brings the interrupt back", async ({
  shop,
}) => {
  await shop.open([call("pay")]);
  await connect(shop.ann, shop.chatId).run("Pay.");
  expect(await connect(shop.ann, shop.chatId).run("Hello?")).toMatchObject([{ type: "RUN_ERROR" }]);
  expect((await connect(shop.ann, shop.chatId).run()).at(-1).outcome.type).toBe("interrupt");
});

test("a run that is sent again starts no turn, and a new run of that message regenerates", async ({
  shop,
}) => {
  await shop.open(["One.", "Two."]);
  const messages = [{ id: "m", role: "user", content: "Hi." }];
  const post = async (runId) =>
    (await shop.ann.send("POST", "/v1/ag-ui/clerk", { threadId: shop.chatId, runId, messages }))
      .body;
  expect(
    [await post("1"), await post("1"), await post("2")].map((body) => /One|Two/.exec(body)[0]),
  ).toEqual(["One", "One", "Two"]);
});

test("an empty run fetches staff's later reply", async ({ shop }) => {
  await shop.open([call("hand_off", { reason: "SECRET" })]);
  const { run, said } = connect(shop.ann, shop.chatId);
  await run("Help.");
  expect(said()).toEqual(["Help.", "Wait."]);
  const { headers } = await shop.ann.send(
    "GET",
    `/v1/ag-ui/clerk/${encodeURIComponent(shop.chatId)}/messages`,
  );
  await shop.admin.answer({ id: headers.get("troika-task") }, "reply", { value: "Mended." });
  await run();
  expect(said()).toEqual(["Help.", '{"ok":true}', "Mended."]);
});

test("the text of an attempt that failed does not stay", async ({ shop }) => {
  await shop.open([() => sse(chunk({ content: "Broken" })), "Whole."]);
  const { run, said } = connect(shop.ann, shop.chatId);
  await run("Hi.");
  expect(said()).toEqual(["Hi.", "Whole."]);
});

test("an image with no content is refused", async ({ shop }) => {
  await shop.open([]);
  const messages = [{ id: "m", role: "user", content: [{ type: "image", source: {} }] }];
  const { status, body } = await shop.ann.send("POST", "/v1/ag-ui/clerk", {
    threadId: "t",
    runId: "1",
    messages,
  });
  expect([status, body.error.message]).toEqual([400, expect.stringContaining("is empty")]);
});

test.for([
  ["alone", undefined, ["Two kettles."]],
  ["with the next message", "Thanks.", ["Thanks.", "Two kettles.", "Bye."]],
])("a tool message answers a frontend tool, sent %s", async ([, next, expected], { shop }) => {
  const { main } = await shop.open([call("cart", { currency: "EUR" }), "Two kettles.", "Bye."]);
  const { agent, run, said } = connect(shop.ann, shop.chatId);
  const context = [{ description: "The page", value: "/kettle" }];
  const events = await run("What do I have?", {
    context,
    tools: [{ name: "own", description: "Mine.", parameters: {} }],
  });
  const [{ id, function: called }] = agent.messages.at(-1).toolCalls;
  expect([called, events.at(-1).outcome.pendingToolCallIds]).toEqual([
    { name: "cart", arguments: '{"currency":"EUR"}' },
    [id],
  ]);

  agent.addMessage({ id: "result", role: "tool", toolCallId: id, content: '{"kettles": 2}' });
  await run(next);
  expect(said().slice(2)).toEqual(expected);
  expect(main.requests[0].prompt).toContain("/kettle");
  expect([main.requests[0].offered.includes("own"), main.requests[1].results]).toEqual([
    false,
    ['{"kettles":2}'],
  ]);
});

test("a question's choices come as a list", async ({ shop }) => {
  await shop.open([call("ask_user", { question: "Which?", choices: ["Refund", "Exchange"] })]);
  const { run, said } = connect(shop.ann, shop.chatId);
  await run("Go.");
  expect(said()).toEqual(["Go.", "Which?", "- Refund\n- Exchange"]);
});
