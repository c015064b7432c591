import { call, clerk, expect, liveReply, staff, status, test, user } from "../support/index.ts";

const ann = user("ann");
const said = async (task) => (await task.query("messages")).messages.map(({ content }) => content);

async function waiting(rig, script, { caller = ann, first = call("refund"), ...settings } = {}) {
  const main = rig.model([first, ...script], { retries: 0 });
  const refund = rig.service({ receipt: "R-900" }, { effect: "write", ...settings });
  const track = rig.service({ place: "depot" });
  const tools = ["refund", "track", "ask_user", "hand_off"];
  rig.configure(clerk(main, { refund, track }, { whileWaiting: "answer", tools }));
  return { main, refund, task: await rig.run("clerk", "Refund me.", caller) };
}

test("a user is answered with reads alone, and the agent then goes on knowing all", async ({
  rig,
}) => {
  const { main, refund, task } = await waiting(rig, [
    call("refund"),
    call("track"),
    "At the depot.",
    "Soon.",
    "Refunded.",
  ]);
  const [ask] = task.asks;
  await task.say("Where is my other parcel?", {}, ann);
  task.object.crash();
  await task.say("And the refund?", {}, ann);
  expect(task).toMatchObject({ status: "waiting", turn: 1, asks: [{ id: ask.id }] });
  expect(main.requests[1].offered).toEqual(["track"]);
  expect(main.requests[2].results).toEqual([
    expect.stringContaining("waits for staff"),
    expect.stringContaining("cannot be used"),
  ]);

  expect((await task.answer("approve")).output).toBe("Refunded.");
  expect(main.requests[5].messages.slice(0, -2)).toEqual(main.requests[4].messages);
  expect(main.requests[5].messages.at(-1).content).toContain("R-900");
  expect(await said(task)).toEqual([
    "Refund me.",
    "Where is my other parcel?",
    "At the depot.",
    "And the refund?",
    "Soon.",
    "Refunded.",
  ]);
  expect([refund.calls.length, (await task.events("ask.opened")).length]).toEqual([1, 1]);
});

test("an answer knows what the user told a sub-agent whose call still waits", async ({ rig }) => {
  const main = rig.model([call("returns", { input: "Refund." }), "Yes.", "Soon.", "Done."]);
  const small = rig.model([call("ask_user", { question: "Which order?" }), call("refund"), "OK."]);
  const refund = rig.service({}, { effect: "write" });
  const config = clerk(main, { refund }, { whileWaiting: "answer", tools: ["returns"] });
  config.models.small = small;
  config.agents.returns = {
    description: "Handles returns.",
    instructions: "Refund.",
    model: "small",
    tools: ["ask_user", "refund"],
  };
  const task = await rig.configure(config).run("clerk", "Refund me.", ann);
  await task.answer("reply", { value: "It is ORD-77." }, ann);
  await task.say("Did you get the number?", {}, ann);
  await task.say("How long?", {}, ann);
  expect(main.requests[1].prompt).toMatch(/Which order.*ORD-77.*Did you get/);
  expect(main.requests[2].prompt.match(/ORD-77/g)).toHaveLength(1);
  expect((await task.answer("approve")).output).toBe("Done.");
});

test("a decision takes effect after the answer that is being written", async ({ rig }) => {
  const reply = liveReply();
  const { refund, task } = await waiting(rig, [() => reply.response, "Refunded."]);
  await task.try("send", { input: "Any news?" }, ann);
  await task.look();
  await task.try("answer", { askId: task.asks[0].id, decision: "approve" });
  expect([(await task.look()).status, refund.calls]).toEqual(["running", []]);
  reply.say("Not yet.");
  reply.end();
  await task.rest();
  expect([await said(task), refund.calls.length]).toEqual([
    ["Refund me.", "Any news?", "Not yet.", "Refunded."],
    1,
  ]);
});

test("of two calls that wait, the model hears of each as it ends", async ({ rig }) => {
  const first = { calls: [1, 2].map((n) => ({ name: "refund", args: { n } })) };
  const { main, task } = await waiting(rig, ["Wait.", "One is done.", "Done."], { first });
  await (await task.say("Well?", {}, ann)).answer("approve");
  await (await task.say("Now?", {}, ann)).answer("reject");
  expect(main.requests[2].prompt.match(/R-900|denied/g)).toEqual(["R-900"]);
  expect(main.requests[3].prompt.match(/R-900|denied/g)).toEqual(["R-900", "denied"]);
});

test("an answer that fails, or is regenerated, leaves the call waiting", async ({ rig }) => {
  const { main, task } = await waiting(rig, [status(401), "FIRST TRY", "SECOND TRY", "Refunded."]);
  await task.say("Hello?", {}, ann);
  await task.say("Any news?", {}, ann);
  const { seq } = (await task.events("message.added")).at(-2);
  await task.say("Any news?", { replaces: seq }, ann);
  await task.answer("approve");
  expect(await said(task)).toEqual([
    "Refund me.",
    "Hello?",
    "Any news?",
    "SECOND TRY",
    "Refunded.",
  ]);
  expect(main.requests.at(-1).prompt).not.toContain("FIRST TRY");
});

test("after a cancel, the model knows that the call which waited was never made", async ({
  rig,
}) => {
  const { main, task } = await waiting(rig, ["Wait.", "All right."]);
  await (await task.say("Well?", {}, ann)).cancel();
  await task.say("Never mind.", {}, ann);
  expect(main.requests[2].prompt).toMatch(/waits for staff.*have now ended.*cancelled/);
});

test.for([
  ["the turn waits on a hand-off", { first: call("hand_off", { reason: "Stuck." }) }, ann],
  ["staff send it", {}, staff("sam")],
  ["its sender has lost a permission of the turn's", { caller: user("ann", ["vip"]) }, ann],
])("a message is queued where %s", async ([, settings, sender], { rig }) => {
  const { main, task } = await waiting(rig, ["Hello."], settings);
  await task.say("Well?", {}, sender);
  expect([(await task.query("messages")).messages.at(-1).queued, main.requests.length]).toEqual([
    true,
    1,
  ]);
});

test("a fork between an agent's suspension and its input is not left suspended", async ({
  rig,
}) => {
  const { task } = await waiting(rig, ["Not yet.", "Still not.", "Refunded."]);
  await task.say("Any news?", {}, ann);
  const [{ seq }] = await task.events("run.suspended");
  expect(await task.events("input.taken")).toMatchObject([{ seq: seq + 1 }]);

  const fork = await task.fork({ seq });
  expect(await fork.answer("approve")).toMatchObject({ status: "done", output: "Refunded." });
});

test("an edit of an answer that a decision overtakes removes nothing", async ({ rig }) => {
  const slow = () => rig.clock.sleep(1000).then(() => "Refunded.");
  const { task } = await waiting(rig, ["Soon.", slow, "Noted."]);
  await task.say("Any news?", {}, ann);
  const { seq } = (await task.events("message.added")).at(-2);
  await task.change("pause");
  await task.try("send", { input: "Well?", replaces: seq }, ann);
  await task.answer("approve");
  await task.change("resume");
  expect(await said(task)).toEqual([
    "Refund me.",
    "Any news?",
    "Soon.",
    "Well?",
    "Refunded.",
    "Noted.",
  ]);
});
