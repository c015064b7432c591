import { call, clerk, expect, flow, staff, test, user } from "../support/index.ts";

const AMOUNT = { properties: { amount: { type: "number" } }, required: ["amount"] };

function shop(rig, settings, script = [call("refund", { amount: 80 }), "Done."]) {
  const refund = rig.service({ paid: true }, { effect: "write", parameters: AMOUNT, ...settings });
  const find = rig.service({ total: 100 });
  const main = rig.model(script);
  rig.configure(clerk(main, { find, refund }));
  return { refund, main };
}

test("a tool that the agent does not list is not run", async ({ rig }) => {
  const wipe = rig.service({});
  const main = rig.model([call("wipe"), "No."]);
  await rig.configure(clerk(main, { wipe }, { tools: [] })).run("clerk");
  expect(wipe.calls).toEqual([]);
  expect(main.requests[1].results[0]).toContain("There is no tool");
});

test("a turn has the permissions of whoever sent its input", async ({ rig }) => {
  const script = ({ messages }) =>
    messages.at(-1).role === "user" ? call("refund", { amount: 1 }) : "Done.";
  const { refund, main } = shop(rig, { approval: "none", permissions: ["refunds"] }, script);
  const task = await rig.run("clerk", "Refund.", user("ann"));
  expect([main.requests[0].offered, refund.calls]).toEqual([["find"], []]);
  expect(main.requests[1].results[0]).toContain("needs the permission");

  await task.say("Try again.", {}, staff("sam", ["refunds"]));
  await task.say("Once more.", {}, user("ann"));
  expect(refund.calls).toHaveLength(1);
});

test("a tool node is under the same permissions", async ({ rig }) => {
  const pay = rig.service({}, { permissions: ["pay"] });
  rig.configure({ tools: { pay }, graphs: flow({ step: { tool: "pay" } }) });
  expect((await rig.run("flow", "Go.", user("ann"))).reason.code).toBe("forbidden");
  expect(pay.calls).toEqual([]);
});

test("arguments that fail the schema are not sent, and the error says what to change", async ({
  rig,
}) => {
  const { refund, main } = shop(rig, {}, [call("refund", { amount: "lots" }), "Sorry."]);
  expect((await rig.run("clerk")).status).toBe("done");
  expect(refund.calls).toEqual([]);
  expect(main.requests[1].results[0]).toMatch(/"code":"schema".*amount.*number/);
});

test("a write needs staff by default, and the journal says who allowed it", async ({ rig }) => {
  const { refund } = shop(rig, {});
  const task = await rig.run("clerk", "Refund.", user("ann"));
  expect(refund.calls).toEqual([]);
  await task.answer("approve", {}, staff("sam"));
  expect(await task.events("ask.answered")).toMatchObject([{ decision: "approve", by: "sam" }]);
  expect(refund.calls).toHaveLength(1);
});

test("a rejection's note reaches the model", async ({ rig }) => {
  const { refund, main } = shop(rig, {});
  await (await rig.run("clerk")).answer("reject", { note: "Over 30 days." });
  expect(refund.calls).toEqual([]);
  expect(main.requests[1].results[0]).toMatch(/denied.*Over 30 days/);
});

test.for([
  ["Yes!", 1],
  ["/approve", 1],
  ["yes, but less", 0],
])("the user's message %s makes %i refunds", async ([said, made], { rig }) => {
  const { refund } = shop(rig, { approval: "user" });
  const task = await rig.run("clerk", "Refund.", user("ann"));
  expect((await task.say(said, {}, user("ann"))).status).toBe("done");
  expect(refund.calls).toHaveLength(made);
});

test.for([
  ["args.amount > 100", "done"],
  ["args.amount > 50", "waiting"],
  ["user.claims.missing > 50", "waiting"],
])("under askWhen %s the task is %s", async ([askWhen, status], { rig }) => {
  shop(rig, { askWhen });
  expect((await rig.run("clerk")).status).toBe(status);
});

const WITHIN_TOTAL = [
  {
    rule: "task.calls.exists(c, c.tool == 'find' && c.ok && args.amount <= c.result.total)",
    message: "Look it up first.",
  },
];

test("require refuses a call until what it needs has happened", async ({ rig }) => {
  const pay = call("refund", { amount: 80 });
  const { refund, main } = shop(rig, { approval: "none", require: WITHIN_TOTAL }, [
    pay,
    call("find"),
    pay,
    "Done.",
  ]);
  await rig.run("clerk");
  expect(main.requests[1].results[0]).toContain("Look it up first.");
  expect(refund.calls).toHaveLength(1);
});

const FIND_AND_REFUND = [call("find"), call("refund", { amount: 80 }), "Done."];

test("arguments that staff change are sent, and the model is told", async ({ rig }) => {
  const { refund, main } = shop(rig, { require: WITHIN_TOTAL }, FIND_AND_REFUND);
  await (await rig.run("clerk")).answer("approve", { value: { amount: 60 } });
  expect(refund.calls.map(({ body }) => body)).toEqual([{ amount: 60 }]);
  expect(main.requests[2].results[1]).toContain("Staff changed the arguments.");
});

test.for([
  [{ amount: 500 }, /Look it up first/],
  [{ amount: "sixty" }, /amount.*number/],
  [[60], /must be an object/],
  [null, /leave value out/],
])(
  "arguments that staff change to %j are refused, and the ask stays open",
  async ([value, cause], { rig }) => {
    const { refund } = shop(rig, { require: WITHIN_TOTAL }, FIND_AND_REFUND);
    const task = await rig.run("clerk");
    const [ask] = task.asks;
    expect(await task.try("answer", { askId: ask.id, decision: "approve", value })).toMatchObject({
      status: 400,
      error: { message: expect.stringMatching(cause) },
    });
    expect([(await task.look()).asks, refund.calls]).toEqual([[ask], []]);

    await task.answer("approve");
    expect(refund.calls.map(({ body }) => body)).toEqual([{ amount: 80 }]);
  },
);

test.for(["", " \n", null, undefined])(
  "the reply %j is refused, and the question stays open",
  async (value, { rig }) => {
    const task = await rig.configure({ graphs: flow({ ask: { human: "Well?" } }) }).run("flow");
    const refusal = await task.try("answer", { askId: task.asks[0].id, decision: "reply", value });
    expect(refusal).toMatchObject({ status: 400 });
    expect((await task.answer("reply", { value: "Fine." })).output).toBe("Fine.");
  },
);

test("a group's tools are offered once it has been called", async ({ rig }) => {
  const invoice = rig.service({ due: 5 });
  const main = rig.model([call("invoice"), call("billing"), call("invoice"), "Five."]);
  const groups = { billing: { description: "Invoices.", tools: ["invoice"] } };
  await rig.configure({ ...clerk(main, { invoice }, { tools: ["billing"] }), groups }).run("clerk");
  expect(main.requests[1].results[0]).toContain("Call billing first.");
  expect(main.requests.slice(1, 3).map(({ offered }) => offered)).toEqual([
    ["billing"],
    ["billing", "invoice"],
  ]);
  expect(invoice.calls).toHaveLength(1);
});

test.for([
  ["read", 3],
  ["idempotent", 1],
])("of a round's three %s calls, %i leave at once", async ([effect, atOnce], { rig }) => {
  const slow = rig.service(() => rig.clock.sleep(1000).then(() => ({})), {
    effect,
    approval: "none",
  });
  const calls = [1, 2, 3].map((n) => ({ name: "slow", args: { n } }));
  const task = await rig.configure(clerk(rig.model([{ calls }, "Done."]), { slow })).start("clerk");
  expect(slow.calls).toHaveLength(atOnce);
  await task.rest();
  expect(slow.calls.map(({ body }) => body.n)).toEqual([1, 2, 3]);
});
