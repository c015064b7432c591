import { call, clerk, expect, status, test, user } from "../support/index.ts";

const ANN = user("ann");
const verdict = (pass, reason = "") => JSON.stringify({ pass, reason });

function withHelper(rig, script, helperScript, agent) {
  const [main, cheap] = [rig.model(script), rig.model(helperScript)];
  const stock = rig.service((_, n) => ({ price: 7 + n }));
  rig.configure({ ...clerk(main, { stock }, agent), models: { main, cheap } });
  return { main, cheap, stock };
}

test("require sends an answer back with its reason, and the user never sees it", async ({
  rig,
}) => {
  const require = [{ rule: "calls.exists(c, c.tool == 'stock')", message: "Check the stock." }];
  const { main } = withHelper(rig, ["Five.", call("stock"), "Seven."], [], { done: { require } });
  const task = await rig.accept("clerk", "Price?", ANN);
  const stream = task.follow(0, ANN);
  expect((await task.rest()).output).toBe("Seven.");
  expect(main.requests[1].messages.at(-1).content).toContain("Check the stock.");
  expect(JSON.stringify([stream.frames, await task.query("messages")])).not.toContain("Five.");
});

test.for([
  ["a condition", "size(calls) >= 2"],
  ["a cheap model", { model: "cheap", criteria: "Two prices." }],
])("once %s says enough, tools are withheld, and none is run", async ([, enough], { rig }) => {
  const script = [call("stock"), call("stock"), call("stock"), "Seven."];
  const { main, stock } = withHelper(rig, script, [verdict(false), verdict(true)], {
    done: { enough },
  });
  expect((await rig.run("clerk")).output).toBe("Seven.");
  expect(main.requests.map(({ body }) => body.tool_choice === "none")).toEqual([
    false,
    false,
    true,
    true,
  ]);
  expect(main.requests.map(({ offered }) => offered.length)).toEqual([1, 1, 1, 1]);
  expect(stock.calls).toHaveLength(2);
});

const JUDGED = { done: { judge: { model: "cheap", criteria: "Names the currency." } } };

test("a judge's reason goes back to the model", async ({ rig }) => {
  const { main, cheap } = withHelper(
    rig,
    ["7", "$7"],
    [verdict(false, "Which currency?"), verdict(true)],
    JUDGED,
  );
  expect(await rig.run("clerk")).toMatchObject({ output: "$7", usage: { modelCalls: 4 } });
  expect(cheap.requests[0].prompt).toContain("Names the currency.");
  expect(main.requests[1].prompt).toContain("Which currency?");
});

test.for([
  ["that is unclear", "Hard to say.", "rejected"],
  ["that is down", status(401), "model"],
])("an answer does not pass a judge %s", async ([, reply, code], { rig }) => {
  withHelper(rig, ["7"], [reply], JUDGED);
  expect((await rig.run("clerk")).reason.code).toBe(code);
});

test("output is repaired by the model, and parsed less its fence", async ({ rig }) => {
  const script = ["Five.", '{"total": "5"}', '```json\n{"total": 5}\n```'];
  const { main } = withHelper(rig, script, [], {
    output: { properties: { total: { type: "number" } } },
  });
  expect((await rig.run("clerk")).output).toEqual({ total: 5 });
  expect(main.requests[2].messages.at(-1).content).toMatch(/total.*number/);
});

test("a plugin's evaluator decides too", async ({ rig }) => {
  const polite = ({ output }) => (output.includes("please") ? undefined : "Say please.");
  rig.deploy({ plugins: [{ name: "manners", evaluators: { polite } }] });
  withHelper(rig, ["Pay.", "Pay, please."], [], { done: { evaluators: ["polite"] } });
  expect((await rig.run("clerk")).output).toBe("Pay, please.");
});

test("after a hand-off, staff's reply is the answer, and the next turn sees it", async ({
  rig,
}) => {
  const script = [call("hand_off", { reason: "Unsure." }), "You are welcome."];
  const { main } = withHelper(rig, script, [], { tools: ["hand_off"] });
  const task = await rig.run("clerk", "Help.", ANN);
  expect(task.asks).toMatchObject([{ for: "staff", message: "Unsure.", data: "Help." }]);
  expect((await task.answer("reply", { value: "It is mended." })).output).toBe("It is mended.");
  await task.say("Thanks.");
  expect(main.requests[1].messages.at(-2)).toEqual({ role: "assistant", content: "It is mended." });
});

test("explain puts the model's reasons in the journal, and nowhere else", async ({ rig }) => {
  const script = [call("stock", { _why: "REASON one" }), "<why>REASON two</why> Seven."];
  const { main, stock } = withHelper(rig, script, [], { explain: true });
  const task = await rig.accept("clerk", "Price?", ANN);
  const stream = task.follow(0, ANN);
  expect((await task.rest()).output).toBe("Seven.");
  expect(main.requests[0].body.tools[0].function.parameters.required).toEqual(["_why"]);
  expect(JSON.stringify(await task.events())).toMatch(/REASON one.*REASON two/);
  expect(JSON.stringify([stream.frames, stock.calls[0].body])).not.toContain("REASON");
});

function withScout(rig, scoutScript, scout = {}, more = {}) {
  const main = rig.model([call("scout", { input: "Find the price." }), "Done."]);
  const small = rig.model(scoutScript);
  const secret = rig.service((_, n) => n, { permissions: ["prices"] });
  const config = clerk(main, { secret }, { tools: ["scout"], ...more });
  config.agents.scout = { model: "small", tools: ["secret"], ...scout };
  rig.configure({ ...config, models: { main, small } });
  return { main, small, secret };
}

test("a sub-agent has a context of its own, and its caller's permissions", async ({ rig }) => {
  const { main, small, secret } = withScout(rig, [call("secret"), "Not allowed."]);
  await rig.run("clerk", "PARENT ONLY", ANN);
  expect([small.requests[0].prompt.includes("PARENT"), secret.calls]).toEqual([false, []]);
  expect(main.requests[1].results[0]).toContain("Not allowed.");
});

test("a sub-agent's own limit is an error to its caller, and the caller's limit stops both", async ({
  rig,
}) => {
  const { main } = withScout(rig, [call("secret")], { limits: { rounds: 2 } });
  expect((await rig.run("clerk")).output).toBe("Done.");
  expect(main.requests[1].results[0]).toMatch(/"code":"rounds".*What it had/);

  const { small } = withScout(rig, [call("secret")], {}, { limits: { modelCalls: 4 } });
  expect((await rig.run("clerk")).reason.code).toBe("modelCalls");
  expect(small.requests).toHaveLength(3);
});
