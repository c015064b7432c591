import { chatWith } from "../support/chat-client.ts";
import { call, clerk, expect, flow, staff, status, test, user } from "../support/index.ts";

const ann = user("ann");
const WRITE = { effect: "write", approval: "none" };
const refunding = (amount = 40) => call("refund", { order: "A1", amount });
const receipts = (rig, settings = WRITE) => rig.service((_, n) => ({ id: `R-${n}` }), settings);

function shop(rig, script, settings = WRITE, more = {}) {
  const [main, refund] = [rig.model(script), receipts(rig, settings)];
  rig.configure(clerk(main, { refund, ...more }));
  return { main, refund };
}

test("a write that the model repeats is sent once, and the model gets the first result", async ({
  rig,
}) => {
  const { main, refund } = shop(rig, [refunding(), call("refund", { amount: 40, order: "A1" })]);
  const task = await rig.run("clerk", "Refund.", ann);
  expect([task.reason.code, refund.calls.length]).toEqual(["repeats", 1]);
  expect(main.requests[2].results[1]).toContain("R-0");
});

test.for([
  ["approve", 1],
  ["reject", 0],
])(
  "equal calls in one reply put one question, and staff %s them all",
  async ([decision, sent], { rig }) => {
    const calls = Array(2).fill(refunding().calls[0]);
    const { refund } = shop(rig, [{ calls }, "Done."], { effect: "write" });
    const task = await rig.run("clerk", "Refund.", ann);
    expect(task.asks).toHaveLength(1);
    expect([(await task.answer(decision)).status, refund.calls.length]).toEqual(["done", sent]);
  },
);

test("arguments are compared as proposed and as sent", async ({ rig }) => {
  const script = [refunding(500), refunding(500), refunding(50), "Done."];
  const { refund } = shop(rig, script, { effect: "write" });
  const task = await rig.run("clerk", "Refund.", ann);
  await task.answer("approve", { value: { order: "A1", amount: 50 } });
  expect([task.status, refund.calls.length]).toEqual(["done", 1]);
});

test("a call that failed, or whose tool is repeatable, is sent again", async ({ rig }) => {
  const flaky = rig.service((_, n) => (n === 0 ? status(422) : {}), WRITE);
  const script = [call("flaky"), call("flaky"), refunding(), refunding(), "Done."];
  const { refund } = shop(rig, script, { ...WRITE, repeatable: true }, { flaky });
  await rig.run("clerk", "Refund.", ann);
  expect([flaky.calls.length, refund.calls.length]).toEqual([2, 2]);
});

test.for([
  ["user", WRITE],
  ["staff", { effect: "write", askWhen: "args.amount > 50" }],
])(
  "after a message, a repeat needs an approval by %s that says so",
  async ([approver, settings], { rig }) => {
    const { refund } = shop(rig, [refunding(), "Done.", refunding(), "Done."], settings);
    const task = await rig.run("clerk", "Refund.", ann);
    task.object.crash();
    await task.say("It has not come.", {}, ann);
    expect(task.asks).toMatchObject([{ for: approver, repeats: true }]);
    expect([task.asks[0].message.includes("already been done"), refund.calls.length]).toEqual([
      true,
      1,
    ]);
    await task.answer("approve");
    expect(refund.calls).toHaveLength(2);
  },
);

test("a message that was sent twice before the write says nothing new", async ({ rig }) => {
  const { refund } = shop(rig, [refunding(), "Done.", refunding(), "Done."]);
  const task = await rig.accept("clerk", "Refund.", ann);
  await task.say("Refund.", {}, ann);
  expect([task.status, task.turn, refund.calls.length]).toEqual(["done", 2, 1]);
});

test("a reply from staff makes a repeat need approval, and a note does not", async ({ rig }) => {
  shop(rig, [refunding(), "Done.", refunding(), "Done.", refunding()]);
  const { task, send } = chatWith(rig, "clerk");
  await send("1", "Refund.");
  await task.try("reply", { text: "Careful.", note: true }, staff("sam"));
  expect(await send("1", "Refund.")).toBe("Done.");
  await task.try("reply", { text: "Shall we?" }, staff("sam"));
  expect(await send("1", "Refund.")).toContain("already been done");
});

test("agents that run side by side make one write between them", async ({ rig }) => {
  const main = rig.model(({ results }) => (results.length ? "Done." : refunding()));
  const refund = rig.service(() => rig.clock.sleep(1000).then(() => ({})), WRITE);
  const graphs = flow({ both: { parallel: { a: { agent: "clerk" }, b: { agent: "clerk" } } } });
  const task = await rig.configure({ ...clerk(main, { refund }), graphs }).run("flow");
  expect([task.status, refund.calls.length]).toEqual(["done", 1]);
});

test("a graph that is called as a tool repeats only once it has written something that stands", async ({
  rig,
}) => {
  const [pay, back] = [receipts(rig), receipts(rig)];
  const check = rig.service((_, n) => (n === 0 ? status(400) : {}));
  const graphs = flow({
    pay: { tool: "pay", undo: { tool: "back" }, next: "check" },
    check: { tool: "check" },
  });
  const main = rig.model([...Array(3).fill(call("flow", { input: "x" })), "Done."]);
  rig.configure({ ...clerk(main, { pay, back, check }, { tools: ["flow"] }), graphs });
  await rig.run("clerk", "Pay.", ann);
  expect([pay.calls.length, back.calls.length]).toEqual([2, 1]);
});

test("however often a reply is regenerated, another amount needs approval", async ({ rig }) => {
  const { refund } = shop(rig, [refunding(), "First.", refunding(), "Second.", refunding(45)]);
  const { task, send } = chatWith(rig, "clerk");
  await send("1", "Refund.");
  expect(await send("1", "Refund.")).toBe("Second.");
  expect(await send("1", "Refund.")).toContain('"amount":40');
  expect([task.asks[0].repeats, refund.calls.length]).toEqual([true, 1]);
});

test("a graph that wrote gives its reply again for a regenerate, and asks after an edit", async ({
  rig,
}) => {
  const pay = receipts(rig);
  rig.configure({
    tools: { pay },
    graphs: flow({ pay: { tool: "pay" } }, { output: "${state.pay.id}" }),
  });
  const { task, send } = chatWith(rig, "flow");
  expect([await send("1", "Pay."), await send("1", "Pay.")]).toEqual(["R-0", "R-0"]);
  await send("1", "Pay now.");
  expect([task.asks[0].repeats, pay.calls.length]).toEqual([true, 1]);
  await task.answer("reject", {}, ann);
  expect(await send("2", "And another.")).toBe("R-1");
});

test.for([408, 499])(
  "a write that is answered %i has an unknown outcome",
  async (code, { rig }) => {
    rig.configure(clerk(rig.model([call("pay")]), { pay: rig.service(status(code), WRITE) }));
    expect((await rig.run("clerk")).asks).toMatchObject([{ kind: "outcome" }]);
  },
);

test("the mark of a masked value is sent by neither a write nor an undo", async ({ rig }) => {
  const [pay, back] = [rig.service({ id: "4242424242424242" }, WRITE), receipts(rig)];
  const input = { id: "${state.pay.id}" };
  const undo = { tool: "back", input: { path: "/charges/${result.id}" } };
  const graphs = flow({ pay: { tool: "pay", undo, next: "use" }, use: { tool: "back", input } });
  const task = await rig.configure({ redact: ["card"], tools: { pay, back }, graphs }).run("flow");
  expect(task.asks).toMatchObject([{ kind: "undo", message: expect.stringContaining("masked") }]);
  expect(back.calls).toEqual([]);
});

test("agents that call one graph side by side pay once", async ({ rig }) => {
  const main = rig.model(({ results }) =>
    results.length ? "Paid." : call("paying", { input: "A1" }),
  );
  const pay = receipts(rig);
  const both = { agent: "clerk" };
  rig.configure({
    ...clerk(main, { pay }, { tools: ["paying"] }),
    graphs: {
      ...flow({ fan: { parallel: { one: both, two: both } } }),
      paying: { ...flow({ pay: { tool: "pay", input: {} } }).flow, description: "Pays." },
    },
  });
  expect([(await rig.run("flow", "Pay.", ann)).status, pay.calls.length]).toEqual(["done", 1]);
});
