// What providers really send. Each stream here is written for the test, in a provider's shape.
import {
  call,
  chunk,
  clerk,
  describe,
  expect,
  liveReply,
  sse,
  status,
  test,
} from "../support/index.ts";

const piece = (fields, name = undefined, text = undefined) =>
  chunk({ tool_calls: [{ ...fields, function: { name, arguments: text } }] });
const CALLED = chunk({}, "tool_calls");

/** Runs an agent whose first reply is these chunks, and whose second is "Done.". */
async function replyWith(rig, chunks, settings = {}) {
  const look = rig.service((request) => ({ saw: request.body }));
  const main = rig.model([() => sse(...chunks), "Done."], settings);
  const task = await rig.configure(clerk(main, { look })).run("clerk");
  return { task, main, sent: look.calls.map(({ body }) => body) };
}

describe("calls are put together", () => {
  test.for([
    [
      "that share index 0, by their ids",
      [
        piece({ index: 0, id: "a" }, "look", '{"n":1}'),
        piece({ index: 0, id: "b" }, "look", '{"n":2}'),
      ],
    ],
    [
      "that share index 0 and have no ids",
      [piece({ index: 0 }, "look", '{"n":1}'), piece({ index: 0 }, "look", '{"n":2}')],
    ],
    [
      "that have no index",
      [
        piece({ id: "a" }, "look", '{"n":'),
        piece({}, undefined, "1}"),
        piece({ id: "b" }, "look", '{"n":2}'),
      ],
    ],
    [
      "whose indexes start at 1 and interleave",
      [
        piece({ index: 1, id: "a" }, "look", '{"n":'),
        piece({ index: 2, id: "b" }, "look", '{"n":2}'),
        piece({ index: 1 }, undefined, "1}"),
      ],
    ],
    [
      "whose later pieces have blank ids and names",
      [
        piece({ index: 0, id: "a" }, "look", '{"n":'),
        piece({ index: 0, id: "" }, "", "1}"),
        piece({ index: 1, id: "b" }, "look", '{"n":2}'),
        piece({ index: 2, id: "" }, "", ""),
      ],
    ],
    [
      "whose names come late",
      [
        piece({ index: 0, id: "a" }, undefined, '{"n":1}'),
        piece({ index: 0 }, "look"),
        piece({ index: 1, id: "b" }, "look", '{"n":2}'),
      ],
    ],
    [
      "that have one id between them",
      [
        piece({ index: 0, id: "a" }, "look", '{"n":1}'),
        piece({ index: 1, id: "a" }, "look", '{"n":2}'),
      ],
    ],
  ])("%s", async ([, pieces], { rig }) => {
    const { task, sent } = await replyWith(rig, [...pieces, CALLED]);
    expect(sent).toEqual([{ n: 1 }, { n: 2 }]);
    expect(task.output).toBe("Done.");
  });
});

test("the model says call_0 in two rounds: two calls, two keys, two results", async ({ rig }) => {
  const look = rig.service((request) => request.body);
  const main = rig.model([
    call("look", { n: 1 }, "call_0"),
    call("look", { n: 2 }, "call_0"),
    "Done.",
  ]);
  await rig.configure(clerk(main, { look })).run("clerk");
  expect(new Set(look.calls.map(({ key }) => key)).size).toBe(2);
  expect(main.requests[2].results).toEqual(['{"n":1}', expect.stringContaining('{"n":2}')]);
});

test("empty arguments are an empty object", async ({ rig }) => {
  const { sent, main } = await replyWith(rig, [piece({ index: 0, id: "a" }, "look", ""), CALLED]);
  expect(sent).toEqual([{}]);
  expect(main.requests[1].messages[1].tool_calls[0].function.arguments).toBe("{}");
});

test("whole calls run under the label stop, and the label tool_calls alone runs none", async ({
  rig,
}) => {
  const stopped = await replyWith(rig, [
    piece({ index: 0, id: "a" }, "look", "{}"),
    chunk({}, "stop"),
  ]);
  expect(stopped.sent).toEqual([{}]);
  const labelled = await replyWith(rig, [chunk({ content: "Hello." }, "tool_calls")]);
  expect(labelled.task.output).toBe("Hello.");
});

test.for(["length", "tool_calls"])(
  "arguments cut off under %s are not run, and the model is told",
  async (finish, { rig }) => {
    const cut = [piece({ index: 0, id: "a" }, "look", '{"city": "Par'), chunk({}, finish)];
    const { task, sent, main } = await replyWith(rig, cut);
    expect(sent).toEqual([]);
    expect(main.requests[1].results[0]).toContain("cut off");
    expect(task.output).toBe("Done.");
  },
);

describe("an attempt is thrown away and made again", () => {
  const whole = piece({ index: 0, id: "a" }, "look", "{}");
  test.for([
    ["after an error within a 200", [whole, { error: { code: 502, message: "Upstream." } }]],
    [
      "after tool_use_failed",
      [{ error: { code: "tool_use_failed", type: "invalid_request_error" } }],
    ],
    [
      "after a stop that hides a network error",
      [whole, { choices: [{ finish_reason: "stop", native_finish_reason: "network_error" }] }],
    ],
    ["after the finish reason error", [whole, chunk({}, "error")]],
    ["after an empty answer", [chunk({ content: "" }, "stop"), "[DONE]"]],
    ["after an end with no finish reason and no [DONE]", [whole]],
    ["after a line that is cut", [whole, '{"choices": [{"del']],
  ])("%s", async ([, chunks], { rig }) => {
    const { task, sent, main } = await replyWith(rig, chunks);
    expect(sent).toEqual([]);
    expect(main.requests[1].messages).toHaveLength(1);
    expect(task).toMatchObject({ output: "Done.", usage: { modelCalls: 2 } });
  });
});

test("an error within a 200 is classed by its code, like a status", async ({ rig }) => {
  const { task, main } = await replyWith(rig, [{ error: { code: 401, message: "Bad key." } }]);
  expect(task.reason).toEqual({ code: "model", message: "main: Bad key." });
  expect(main.requests).toHaveLength(1);
});

test.for([
  ["[DONE] and no finish reason", [chunk({ content: "Hi." }), "[DONE]"]],
  [
    "chunks with no choices or no delta",
    [
      {},
      { choices: [] },
      chunk({ content: "Hi." }, "stop"),
      { choices: [{ finish_reason: null }] },
    ],
  ],
  ["a finish reason that nobody has heard of", [chunk({ content: "Hi." }, "eos_token")]],
  [
    "content in parts, with thinking",
    [
      chunk(
        {
          content: [
            { type: "thinking", thinking: [{ text: "Hm." }] },
            { type: "text", text: "Hi." },
          ],
        },
        "stop",
      ),
    ],
  ],
  [
    "a leading think tag, split between chunks",
    ["<thi", "nk>Hm.</th", "ink>\nHi."].map((content) => chunk({ content }, "stop")),
  ],
])("an answer is read from %s", async ([, chunks], { rig }) => {
  expect((await replyWith(rig, chunks)).task).toMatchObject({
    output: "Hi.",
    usage: { modelCalls: 1 },
  });
});

test("a model can be said to start inside think", async ({ rig }) => {
  const chunks = [chunk({ content: "Hm.</think>Hi." }, "stop")];
  const { task } = await replyWith(rig, chunks, { dialect: { startsInThink: true } });
  expect(task.output).toBe("Hi.");
});

test.for(["Use <think> tags.", '{"name": "look", "arguments": {}}'])(
  "the text %s stays text",
  async (content, { rig }) => {
    const { task, sent } = await replyWith(rig, [chunk({ content }, "stop")]);
    expect([task.output, sent]).toEqual([content, []]);
  },
);

test("a server that answers with JSON, not a stream, is read", async ({ rig }) => {
  const main = rig.model([status(200, { choices: [{ message: { content: "Hi." } }] })]);
  expect((await rig.configure(clerk(main)).run("clerk")).output).toBe("Hi.");
});

test("keep-alive comments hold off the timeout, but not for over ten minutes", async ({ rig }) => {
  const reply = liveReply();
  const main = rig.model([() => reply.response], { timeoutSeconds: 60, retries: 0 });
  const task = await rig.configure(clerk(main)).start("clerk");
  for (let beat = 0; beat < 11; beat++) {
    await rig.clock.advance(50_000);
    reply.write(": keep-alive\n\n");
  }
  expect((await task.look()).status).toBe("running");
  expect((await task.rest()).reason.message).toContain("longer than an attempt may");
});

test("silence times out, and the model is asked again", async ({ rig }) => {
  const main = rig.model([() => liveReply().response, "Hi."]);
  expect((await rig.configure(clerk(main)).run("clerk")).output).toBe("Hi.");
  expect(main.requests[0].signal.aborted).toBe(true);
});

describe("usage", () => {
  const said = chunk({ content: "Hi." }, "stop");
  const usage = { prompt_tokens: 1000, completion_tokens: 10 };
  const price = { input: 1000, cachedInput: 100, output: 2000 };

  test.for([
    ["a trailing chunk", [said, { choices: [], usage }]],
    ["the finishing chunk", [{ ...said, usage }]],
    ["every chunk", [{ usage: { ...usage, completion_tokens: 1 } }, { ...said, usage }]],
  ])("is read from %s", async ([, chunks], { rig }) => {
    const { task, main } = await replyWith(rig, chunks);
    expect(task.usage).toMatchObject({ inputTokens: 1000, outputTokens: 10 });
    expect(main.requests[0].body.stream_options).toEqual({ include_usage: true });
  });

  test("is estimated where none comes", async ({ rig }) => {
    const { task } = await replyWith(rig, [said]);
    expect(task.usage.inputTokens).toBeGreaterThan(0);
    expect((await task.events("model.finished"))[0].reported).toBeUndefined();
  });

  test.for([
    { prompt_tokens_details: { cached_tokens: 900 } },
    { prompt_cache_hit_tokens: 900 },
    { cached_tokens: 900 },
  ])("prices cached input from %j", async (cached, { rig }) => {
    const { task } = await replyWith(rig, [{ ...said, usage: { ...usage, ...cached } }], { price });
    expect(task.usage.costUsd).toBeCloseTo(0.1 + 0.09 + 0.02);
  });

  test("counts reasoning that is only in the total", async ({ rig }) => {
    const reported = { ...usage, total_tokens: 1200 };
    const { task } = await replyWith(rig, [{ ...said, usage: reported }]);
    expect(task.usage.outputTokens).toBe(200);
    expect((await task.events("model.finished"))[0].reported).toEqual(reported);
  });
});

test("an event named error voids the half answer before it", async ({ rig }) => {
  const half = `data: ${JSON.stringify(chunk({ content: "Your refund is" }))}\n\n`;
  const broken = new Response(
    `${half}event: error\ndata: {"message": "It died."}\n\ndata: [DONE]\n\n`,
  );
  expect((await rig.configure(clerk(rig.model([broken, "Whole."]))).run("clerk")).output).toBe(
    "Whole.",
  );
});

test("a stream that is labelled JSON is read all the same", async ({ rig }) => {
  const labelled = new Response(sse(chunk({ content: "Read." }, "stop")).body, {
    headers: { "content-type": "application/json" },
  });
  expect((await rig.configure(clerk(rig.model([labelled]))).run("clerk")).output).toBe("Read.");
});
