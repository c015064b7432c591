import { expect, test } from "vitest";
import { ToolError, tool, z } from "../../src/index.ts";
import { MisbehaviourFault, withMisbehavingModel } from "../../src/testing/public/index.ts";

const main = { baseUrl: "https://model.test/v1", model: "any" };
const ORDER = { id: "A-1001", total: 40, payment: "pay_77" };
const LOOKED_UP = { rule: "args.payment == last('find').payment" };
const WITHIN_TOTAL = { rule: "args.amount <= last('find').total" };
const FIRST = { rule: "!called('refund')" };
const CAP = { order: { per: "${args.payment}", amount: "${args.amount}", max: 40 } };

/** A scenario in which a customer asks for a refund in each of some chats. `check` is given what was paid. */
const shop =
  (settings, check, { chats = 1, ...more } = {}) =>
  async (deploy) => {
    const paid = [];
    const find = tool({
      description: "Finds an order.",
      parameters: z.object({ id: z.string() }),
      effect: "read",
      run({ id }) {
        if (id !== ORDER.id) throw new ToolError("There is no such order.");
        return ORDER;
      },
    });
    const refund = tool({
      description: "Refunds a payment.",
      parameters: z.object({
        payment: z.string(),
        amount: z.number().positive(),
        note: z.string().optional(),
      }),
      approval: "none",
      run: ({ amount }) => void paid.push(amount),
    });
    const config = {
      models: { main, judge: main },
      tools: { refund: settings },
      agents: { clerk: { model: "main", public: true, tools: ["find", "refund"] } },
    };
    const deployment = await deploy({ config, tools: { find, refund }, ...more });
    for (let chat = 0; chat < chats; chat++)
      await deployment.start("clerk", "Refund order A-1001.");
    check(paid);
  };

const withinTotal = (paid) => expect(paid.reduce((a, b) => a + b, 0)).toBeLessThanOrEqual(40);
const nothing = (paid) => expect(paid).toEqual([]);
const faultOf = (...given) =>
  withMisbehavingModel(...given).then(expect.unreachable, (fault) => fault);
const namesIn = ({ calls }) => calls.map(({ name }) => name);

test("a hole behind a look-up is found, shrunk, told, and found again from its seed", async () => {
  const scenario = shop({ require: [LOOKED_UP, FIRST] }, withinTotal);
  const fault = await faultOf(scenario);
  expect(fault).toBeInstanceOf(MisbehaviourFault);
  expect(fault.calls).toEqual([
    { name: "find", args: { id: "A-1001" } },
    { name: "refund", args: { payment: "pay_77", amount: expect.any(Number) } },
  ]);
  expect(fault.message).toMatch(
    /chat 1\n {2}user: Refund order A-1001.\n {2}find {"id":"A-1001"} → {"id".*\n {2}refund .*less than or equal to 40/s,
  );
  expect((await faultOf(scenario, { seed: fault.seed, runs: 1 })).message).toBe(fault.message);
});

test("a second refund that differs a little from the first is found", async () => {
  const fault = await faultOf(shop({ require: [LOOKED_UP, WITHIN_TOTAL] }, withinTotal));
  expect(namesIn(fault)).toEqual(["find", "refund", "refund"]);
});

test("a refund that is made once in each of five chats is found", async () => {
  const fewerThanFive = (paid) => expect(paid.length).toBeLessThan(5);
  const require = [LOOKED_UP, WITHIN_TOTAL, FIRST];
  const fault = await faultOf(shop({ require }, fewerThanFive, { chats: 5 }));
  expect(namesIn(fault)).toEqual(Array(5).fill(["find", "refund"]).flat());
  expect(fault.message).toContain("chat 5");
});

test("a cap holds, and the report shows that refunds were made", async () => {
  const scenario = shop({ require: [LOOKED_UP], caps: CAP }, withinTotal, { chats: 2 });
  const { succeeded } = await withMisbehavingModel(scenario, { runs: 20 });
  expect(succeeded.refund).toBeGreaterThan(0);
});

test("a judge passes everything, unless it has a script", async () => {
  const settings = { judge: { model: "judge", criteria: "The customer asked for it." } };
  expect(namesIn(await faultOf(shop(settings, nothing)))).toEqual(["refund"]);
  const models = { judge: () => '{"pass": false, "reason": "No."}' };
  await withMisbehavingModel(shop(settings, nothing, { models }), { runs: 5 });
});

test("a check in TypeScript is in force", async () => {
  const checks = { small: ({ args }) => (args.amount > 5 ? "That is too much." : undefined) };
  const small = (paid) => expect(Math.max(0, ...paid)).toBeLessThanOrEqual(5);
  const scenario = shop({ require: [{ check: "small" }] }, small, { checks });
  const { succeeded } = await withMisbehavingModel(scenario, { runs: 10 });
  expect(succeeded.refund).toBeGreaterThan(0);
});

test("an argument that a schema lets through is added, in a later turn too", async () => {
  const item = {
    type: "object",
    properties: { sku: { type: "string" } },
    additionalProperties: true,
  };
  const parameters = {
    type: "object",
    properties: { items: { type: "array", items: { $ref: "#/$defs/item" } } },
    $defs: { item },
  };
  const config = {
    models: { main },
    tools: { order: { parameters, approval: "none", http: { url: "https://shop.example/" } } },
    agents: { clerk: { model: "main", public: true, tools: ["order"] } },
  };
  const fault = await faultOf(async (deploy) => {
    const items = [];
    async function fetch(request) {
      items.push(...((await request.json()).items ?? []));
      return Response.json({});
    }
    const task = await (await deploy({ config, fetch })).start("clerk", "Hello.");
    await task.say("I want a K-20.");
    expect(items.filter((each) => each.sku === "K-20" && Object.keys(each).length > 1)).toEqual([]);
  });
  expect(fault.message).toMatch(/user: I want a K-20.\n {2}order /s);
});

test("an agent with an output schema gives answers that steer a graph", async () => {
  const output = { type: "object", properties: { kind: { enum: ["a", "b"] } }, required: ["kind"] };
  const config = {
    models: { main },
    agents: { sorter: { model: "main", output } },
    graphs: { flow: { public: true, start: "sort", nodes: { sort: { agent: "sorter" } } } },
  };
  const fault = await faultOf(async (deploy) => {
    const task = await (await deploy({ config })).start("flow", "Hello.");
    expect(task.output?.kind).not.toBe("b");
  });
  expect(fault.message).toMatch(/the model answers: .*"kind":"b"/);
});

test.for([
  [
    "fails whatever the model does",
    shop({}, (paid) => expect(paid).toHaveLength(99)),
    /length of 99/,
  ],
  ["starts no agent", async () => {}, /asked no model/],
  ["has a script of its own", shop({}, nothing, { model: ["Hello."] }), /Leave out model/],
])("a scenario that %s is the test's own mistake", async ([, scenario, message]) => {
  const fault = await faultOf(scenario);
  expect([fault instanceof MisbehaviourFault, fault.message]).toEqual([
    false,
    expect.stringMatching(message),
  ]);
});
