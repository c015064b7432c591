// The rig itself refuses a malformed prompt, and replays every task.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { clerk, flow, promptBytes, Rig, status } from "../support/index.ts";

const RUNS = { seed: 1, numRuns: Number(process.env.RUNS ?? 40), endOnFailure: true };
const text = fc
  .tuple(
    fc.constantFrom("word ", "語", "😀", '"\\\n', "\u0001", "ORD123 "),
    fc.constantFrom(1, 20, 300, 4000),
    fc.nat(9999),
  )
  .map(([unit, times, id]) => `ID${id}X ${unit.repeat(times)}`);
const oneCall = fc.record({
  name: fc.constantFrom(
    "read",
    "read",
    "write",
    "remember",
    "helper",
    "read_result",
    "no such tool",
  ),
  id: fc.constantFrom("call_0", "", undefined),
  args: fc.oneof(
    text.map((fact) => ({ fact, input: fact })),
    fc.constant('{"cut'),
  ),
});
const reply = fc.oneof(
  {
    weight: 6,
    arbitrary: fc.record({
      text: fc.option(text),
      calls: fc.array(oneCall, { minLength: 1, maxLength: 6 }),
      outputTokens: fc.nat(600),
    }),
  },
  { weight: 2, arbitrary: text },
  {
    weight: 1,
    arbitrary: fc.constantFrom(
      status(500),
      status(400, { error: { code: "context_length_exceeded" } }),
    ),
  },
);
const conversation = fc.record({
  inputs: fc.array(text, { minLength: 1, maxLength: 3 }),
  replies: fc.array(reply, { minLength: 3, maxLength: 15 }),
  results: fc.array(text, { minLength: 1, maxLength: 5 }),
  mode: fc.constantFrom("react", "plan", "reflect", "tree"),
  strategy: fc.constantFrom("window", "summary", "recall"),
  maxTokens: fc.integer({ min: 1000, max: 5000 }),
  explain: fc.boolean(),
  judged: fc.boolean(),
});

async function play(
  { inputs, replies, results, mode, strategy, maxTokens, explain, judged },
  start,
  shape = (config) => config,
) {
  const rig = new Rig();
  const next = (_, n) => replies[n % replies.length];
  const main = rig.model(next, { price: { input: 3, output: 15 } });
  const answer = (_, n) => results[n % results.length];
  const tools = {
    read: rig.service(answer),
    write: rig.service(answer, { effect: "write", approval: "none" }),
  };
  const context = { strategy, maxTokens };
  const done = judged ? { judge: { model: "main", criteria: "Good." } } : {};
  const config = clerk(main, tools, {
    mode,
    explain,
    context,
    done,
    limits: { rounds: 8 },
    tools: ["read", "write", "remember", "helper"],
  });
  config.agents.helper = { model: "main", tools: ["read"], context, limits: { rounds: 2 } };
  const task = await rig.configure(shape(config)).run(start, inputs[0]);
  for (const input of inputs.slice(1)) await task.say(input);
  await rig.audit();
  return { task, main, sent: tools.read.calls.length + tools.write.calls.length };
}

/** Until a compaction or a change of tools, each request begins with the whole of the one before. */
async function expectStablePrefixes({ task, main }) {
  const requests = main.requests.values();
  let before;
  let wasSqueezed = false;
  for (const { type, path } of await task.events()) {
    // An entry that was squeezed below the least room gets that room back in the next turn.
    if (type === "turn.started" && wasSqueezed) before = undefined;
    wasSqueezed = type === "context.squeezed" || (wasSqueezed && type !== "turn.started");
    if (path === "clerk" && type.startsWith("context.")) before = undefined;
    const request = type === "model.started" && requests.next().value;
    // What a sub-agent pins is put into its caller's system message.
    if (type === "fact.pinned" && path.includes("helper")) before = undefined;
    if (!request || !/^clerk\/round/.test(path)) continue;
    if (before && `${before.offered}` === `${request.offered}`) {
      expect(request.messages.slice(0, before.messages.length)).toEqual(before.messages);
    }
    before = request;
  }
}

test(
  "no prompt is over its bound or malformed, and each keeps the one before as its prefix",
  () =>
    fc.assert(
      fc.asyncProperty(conversation, async (made) => {
        const { task, main } = await play(made, "clerk");
        const largest = Math.max(...main.requests.map(({ body }) => promptBytes(body)));
        expect(largest).toBeGreaterThan(0);
        expect(largest).toBeLessThanOrEqual(made.maxTokens * 4);
        await expectStablePrefixes({ task, main });
      }),
      RUNS,
    ),
  240_000,
);

const budget = fc.record({
  modelCalls: fc.integer({ min: 1, max: 30 }),
  toolCalls: fc.integer({ min: 1, max: 30 }),
  tokens: fc.integer({ min: 500, max: 40_000 }),
  costUsd: fc.integer({ min: 1, max: 200 }).map((mills) => mills / 1000),
});

test("no budget is passed, at any level, by branches that run at once", () =>
  fc.assert(
    fc.asyncProperty(
      conversation,
      budget,
      fc.constantFrom("agent", "graph", "task"),
      async (made, limits, level) => {
        const both = {
          both: { parallel: { first: { agent: "clerk" }, second: { agent: "clerk" } } },
        };
        const shape = (config) => {
          if (level === "agent") Object.assign(config.agents.clerk.limits, limits);
          return {
            ...config,
            graphs: flow(both, level === "graph" ? { limits } : {}),
            ...(level === "task" && { limits }),
          };
        };
        // Only a task's limit spans turns.
        const inputs = level === "task" ? made.inputs : made.inputs.slice(0, 1);
        const { task, main, sent } = await play(
          { ...made, inputs },
          level === "agent" ? "clerk" : "flow",
          shape,
        );
        expect(main.requests.length).toBeLessThanOrEqual(limits.modelCalls);
        expect(sent).toBeLessThanOrEqual(limits.toolCalls);
        expect(main.tokens).toBeLessThanOrEqual(limits.tokens);
        expect(task.usage.costUsd).toBeLessThanOrEqual(limits.costUsd);
      },
    ),
    RUNS,
  ));
