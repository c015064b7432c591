import {
  call,
  chunk,
  clerk,
  describe,
  expect,
  flow,
  never,
  sse,
  status,
  test,
} from "../support/index.ts";

const WRITE = { effect: "write", approval: "none" };

describe("a rule over earlier calls sees the writes of other branches", () => {
  const once = { ...WRITE, require: "!task.calls.exists(c, c.ok && c.args == args)" };
  const refunds = (rig, refund, orders) => {
    const each = {
      map: orders,
      do: { tool: "refund", input: { order: "${item}" }, optional: true },
    };
    return rig.configure({ tools: { refund }, graphs: flow({ each }) }).run("flow");
  };

  test("when they start together", async ({ rig }) => {
    const task = await refunds(rig, rig.service("Paid.", once), ["A", "A", "B", "A"]);
    expect(task.output).toEqual(["Paid.", null, "Paid.", null]);
  });

  test("when one is tried again after another has gone through", async ({ rig }) => {
    const refund = rig.service((_request, n) => (n === 0 ? status(429) : "Paid."), once);
    expect([(await refunds(rig, refund, ["A", "A"])).output, refund.calls.length]).toEqual([
      [null, "Paid."],
      2,
    ]);
  });

  test("when one is in doubt, and the task rests meanwhile", async ({ rig }) => {
    const refund = rig.service(status(500), once);
    const task = await refunds(rig, refund, ["A", "A"]);
    task.object.crash();
    expect([
      (await task.answer("happened", { value: "Paid." })).output,
      refund.calls.length,
    ]).toEqual([["Paid.", null], 1]);
  });
});

test("a rule does not wait for a write that it does not ask about", async ({ rig }) => {
  const tools = {
    shaky: rig.service(status(500), WRITE),
    pay: rig.service({}, { ...WRITE, require: "!task.calls.exists(c, c.tool == 'pay' && c.ok)" }),
  };
  await rig
    .configure({
      tools,
      graphs: flow({ both: { parallel: { a: { tool: "shaky" }, b: { tool: "pay" } } } }),
    })
    .run("flow");
  expect(tools.pay.calls).toHaveLength(1);
});

test("a mail does not wait for staff to settle a refund, though each has a never-twice rule", async ({
  rig,
}) => {
  const once = (tool) => ({
    ...WRITE,
    require: `!task.calls.exists(c, c.ok && c.tool == '${tool}')`,
  });
  const refund = rig.service(status(500), once("refund"));
  const mail = rig.service("Sent.", once("mail"));
  const parallel = {
    refund: { tool: "refund" },
    again: { tool: "refund", optional: true },
    mail: { tool: "mail" },
  };
  rig.configure({ tools: { refund, mail }, graphs: flow({ all: { parallel } }) });
  const task = await rig.run("flow");
  expect(task.asks).toMatchObject([{ kind: "outcome", tool: "refund" }]);
  expect([refund.calls.length, mail.calls.length]).toEqual([1, 1]);

  await task.answer("happened", { value: "Paid." });
  expect(task.output).toEqual({ refund: "Paid.", again: null, mail: "Sent." });
  expect([refund.calls.length, mail.calls.length]).toEqual([1, 1]);
});

test("a sub-agent that fails names its writes in its call's reason", async ({ rig }) => {
  const main = rig.model([call("helper", { input: "Pay." }), "Sorry."]);
  const config = clerk(main, { pay: rig.service({}, WRITE) }, { tools: ["helper"] });
  config.models.inner = rig.model([call("pay", { order: "A-1001" }), status(401)]);
  config.agents.helper = { model: "inner", tools: ["pay"] };
  const task = await rig.configure(config).run("clerk");
  const { reason } = (await task.events("tool.finished")).at(-1);
  expect(reason.message).toMatch(/still stand.*A-1001/s);
  expect(main.requests[1].results[0].match(/A-1001/g)).toHaveLength(1);
});

test("the fallback of a verify needs no budget either", async ({ rig }) => {
  const tools = {
    pay: rig.service(status(500), { ...WRITE, verify: "ask" }),
    ask: rig.service(status(500), { retries: 0, fallback: "ask_again" }),
    ask_again: rig.service({ happened: true }),
  };
  const task = await rig
    .configure(clerk(rig.model([call("pay"), "Paid."]), tools, { limits: { toolCalls: 1 } }))
    .run("clerk");
  expect(task).toMatchObject({ status: "done", output: "Paid." });
});

test("the next turn is told what a cancelled sub-agent wrote, and has what it pinned", async ({
  rig,
}) => {
  const inner = rig.model([
    call("pay", { order: "A-1001" }),
    call("remember", { fact: "Likes tea." }),
    never,
  ]);
  const main = rig.model([call("helper", { input: "Pay." }), "Hello."]);
  const config = clerk(main, { pay: rig.service({}, WRITE) }, { tools: ["helper"] });
  config.models.inner = inner;
  config.agents.helper = { model: "inner", tools: ["pay", "remember"] };
  const task = await rig.configure(config).start("clerk");
  await task.say("Hi.", { ifBusy: "interrupt" });
  expect(main.requests[1].prompt).toMatch(/Likes tea.*still stand.*A-1001/);
});

test("a call that was cut off is charged for what it wrote", async ({ rig }) => {
  const half = { id: "a", function: { name: "find", arguments: `{"q": "${"x".repeat(12_000)}` } };
  const main = rig.model([() => sse(chunk({ tool_calls: [half] }))]);
  const task = await rig.configure(clerk(main, {}, { limits: { tokens: 4000 } })).run("clerk");
  expect([task.reason.code, main.requests.length]).toEqual(["tokens", 1]);
});

test("a call that is cancelled before it leaves does not leave", async ({ rig }) => {
  const main = rig.model([never]);
  const late = { graph: "slow", critical: true };
  // The first node takes the turn into its alarm, where the call is both started and cancelled before a commit.
  const graphs = flow({
    first: { sleep: 1, next: "both" },
    both: { parallel: { talk: { agent: "clerk" }, late } },
  });
  graphs.slow = flow({
    a: { value: 1, next: "b" },
    b: { value: 1, next: "c" },
    c: { fail: "No." },
  }).flow;
  const task = await rig.configure({ ...clerk(main), graphs }).run("flow");
  expect([task.status, (await task.events("model.started")).length, main.requests]).toEqual([
    "failed",
    1,
    [],
  ]);
});

test("a call waits only for the writes that its rule concerns, whoever waits ahead of it", async ({
  rig,
}) => {
  const once = (name) => ({
    effect: "write",
    approval: "none",
    require: `!task.calls.exists(c, c.tool == '${name}' && c.ok)`,
  });
  const refund = rig.service(status(500), once("refund"));
  const slowly = (_request, n) => (n > 0 ? {} : rig.clock.sleep(1500).then(() => status(400)));
  const mail = rig.service(slowly, once("mail"));
  const branches = ["refund", "mail", "refund", "mail"].map((tool, n) => [
    `${tool}${n}`,
    { tool, optional: true },
  ]);
  const graphs = flow({ all: { parallel: Object.fromEntries(branches) } });
  const task = await rig.configure({ tools: { refund, mail }, graphs }).run("flow");
  expect(task.asks.map(({ tool }) => tool)).toEqual(["refund"]);
  expect([refund.calls.length, mail.calls.length]).toEqual([1, 2]);
});
