import { ADMIN, call, clerk, expect, flow, staff, status, test, user } from "../support/index.ts";

const ann = user("ann");
const TWO = { calls: [1, 2].map((order) => ({ name: "refund", args: { order } })) };

async function gated(rig, approval, calls = call("refund")) {
  const main = rig.model([calls, "Done."]);
  const refund = rig.service({}, { effect: "write", approval });
  const task = await rig.configure(clerk(main, { refund })).run("clerk", "Go.", ann);
  return { main, refund, task };
}

test("approve and reject arrive together: one wins, the other is 409, and the journal says whose", async ({
  rig,
}) => {
  const { task, refund } = await gated(rig, "staff");
  const answer = (decision, caller) =>
    task.try("answer", { askId: task.asks[0].id, decision }, caller);
  const answers = [
    answer("approve", ann),
    answer("approve", staff("sam")),
    answer("reject", ADMIN),
  ];

  expect(await Promise.all(answers)).toMatchObject([
    { status: 403 },
    { status: "running" },
    { status: 409 },
  ]);
  await task.rest();
  expect(await task.events("ask.answered")).toMatchObject([{ decision: "approve", by: "sam" }]);
  expect(refund.calls).toHaveLength(1);
});

test.for([0, 1])(
  "two gated calls run in order when ask %i is answered first",
  async (first, { rig }) => {
    const { task, refund } = await gated(rig, "staff", TWO);
    await task.answer("approve", { askId: task.asks[first].id });
    expect((await task.answer("approve")).status).toBe("done");
    expect(refund.calls.map(({ body }) => body.order)).toEqual([1, 2]);
  },
);

test.for([
  ["yes", 1],
  [" YES! ", 1],
  ["/approve", 1],
  ["yes, but not today", 0],
  ["...", 0],
])("the message %j to an approval makes %i calls", async ([message, count], { rig }) => {
  const { task, refund } = await gated(rig, "user");
  expect(await task.say(message, {}, ann)).toMatchObject({ status: "done", turn: 1 });
  expect(refund.calls).toHaveLength(count);
});

test("any other message rejects all the user's approvals, and the model sees it", async ({
  rig,
}) => {
  const { task, refund, main } = await gated(rig, "user", TWO);
  expect((await task.say("Wrong orders", {}, ann)).status).toBe("done");
  expect(refund.calls).toEqual([]);
  expect(main.requests[1].prompt).toContain("Wrong orders");
});

test("a user's yes does not answer a staff approval, and cancel closes it", async ({ rig }) => {
  const { task, refund } = await gated(rig, "staff");
  const [{ id: askId }] = (await task.say("yes", {}, ann)).asks;
  expect(await task.cancel()).toMatchObject({ status: "cancelled", asks: [] });
  expect(await task.try("answer", { askId, decision: "approve" })).toMatchObject({ status: 409 });
  expect(refund.calls).toEqual([]);
});

test("a reply that is refused names each field at fault, and no other", async ({ rig }) => {
  const [text, even] = [{ type: "string" }, { type: "integer", multipleOf: 2 }];
  const output = {
    type: "object",
    properties: { code: text, "a/b 字": even, a: even, note: text, name: text },
    required: ["code", "name"],
    dependentRequired: { a: ["note"] },
  };
  const task = await rig
    .configure({ graphs: flow({ form: { human: "Well?", output } }) })
    .run("flow");
  const value = { "a/b 字": 3, a: 2, name: "Ann" };
  const { error } = await task.try("answer", { askId: task.asks[0].id, decision: "reply", value });
  expect(error.issues.map(({ path }) => path)).toEqual([
    "value",
    "value.code",
    "value.a/b 字",
    "value.note",
  ]);
});

test("a message is the reply to a question, if it fits the schema", async ({ rig }) => {
  const ask = { human: "How many?", for: "user", output: { type: "number" } };
  const task = await rig.configure({ graphs: flow({ ask }) }).run("flow", "Go.", ann);
  expect(await task.say("few", {}, ann)).toMatchObject({ status: "waiting" });
  expect(await task.say("5", {}, ann)).toMatchObject({ output: 5, turn: 1 });
  const { messages } = await task.query("messages", {}, ann);
  expect(messages.map(({ content }) => content)).toEqual([
    "Go.",
    "How many?",
    "few",
    "How many?",
    "5",
    "5",
  ]);
});

test("an approval is accepted the instant its event is seen", async ({ rig }) => {
  const refund = rig.service({}, { effect: "write" });
  const task = await rig
    .configure(clerk(rig.model([call("refund"), "Done."]), { refund }))
    .accept("clerk");
  const approve = async () => {
    for await (const { data } of task.object.instance.follow(ADMIN, 0)) {
      if (data.type === "ask.opened")
        await task.try("answer", { askId: data.ask.id, decision: "approve" });
    }
  };
  await Promise.all([approve(), rig.clock.advance(100)]);
  expect([(await task.look()).status, refund.calls.length]).toEqual(["done", 1]);
});

test("one round sends an email and asks the user: one email, and both results in the next prompt", async ({
  rig,
}) => {
  const main = rig.model([
    { calls: [{ name: "send_email" }, { name: "ask_user", args: { question: "More?" } }] },
    "Done.",
  ]);
  const send_email = rig.service({ sent: true }, { effect: "write", approval: "none" });
  const task = await rig
    .configure(clerk(main, { send_email }, { tools: ["send_email", "ask_user"] }))
    .run("clerk", "Go.", ann);
  task.object.crash();
  await task.say("No, thanks.", {}, ann);
  expect(send_email.calls).toHaveLength(1);
  expect(main.requests[1].results).toEqual([
    '{"sent":true}',
    expect.stringContaining("No, thanks."),
  ]);
});

test("a user is not told the id of a member of staff who answers in their place", async ({
  rig,
}) => {
  const { task } = await gated(rig, "user");
  await task.answer("approve", {}, staff("sam@shop.example"));
  expect(JSON.stringify(await task.events("ask.answered", ann))).toMatch(/^(?!.*sam@).*"staff"/);
});

test.for(["", false, null, {}])(
  "a callback with a result and the error %j succeeds",
  async (error, { rig }) => {
    const pay = rig.service(status(202), { effect: "write", approval: "none", callback: true });
    const task = await rig
      .configure({ tools: { pay }, graphs: flow({ pay: { tool: "pay" } }) })
      .run("flow");
    await task.callBack(pay.calls[0], { result: "paid", error });
    expect(await task.rest()).toMatchObject({ status: "done", output: "paid" });
  },
);
