import { chatWith } from "../support/chat-client.ts";
import {
  call,
  clerk,
  describe,
  expect,
  flow,
  never,
  staff,
  status,
  test,
  user,
} from "../support/index.ts";

const [ann, sam] = [user("ann"), staff("sam")];
const WRITE = { effect: "write", approval: "none" };

const takeOver = (task) => task.change("takeOver", { releaseAfterSeconds: 60 }, sam);
const said = async (task) =>
  (await task.query("messages", {}, ann)).messages.map(({ content }) => content);
const noticeOf = async (task) => (await task.view(ann)).notice;
const inboxOf = (rig) => rig.tenant.index.inbox(sam, { limit: 9 }).tasks.map(({ id }) => id);

function shop(rig, script, agent = {}, settings = {}) {
  const main = rig.model(script, { retries: 0 });
  const refund = rig.service({ id: "R-1" }, { effect: "write" });
  const tools = ["refund", "hand_off", "remember"];
  rig.configure({ ...clerk(main, { refund }, { tools, ...agent }), ...settings });
  return { main, refund };
}

describe("a takeover", () => {
  test.for([
    ["at work", never],
    ["handed off", call("hand_off", { reason: "Lost." })],
  ])("holds a message whose turn was %s, and a release answers it", async ([, first], { rig }) => {
    const { main } = shop(rig, [first, "At the depot."]);
    const task = await rig.start("clerk", "Where is my parcel?", ann);
    await rig.clock.advance(1);
    expect((await takeOver(task)).takeover.unanswered).toBe(true);
    await task.change("release", { note: "Be brief." }, sam);
    expect(await said(task)).toEqual(["Where is my parcel?", "At the depot."]);
    expect(main.requests[1].prompt).toContain("Be brief.");
    expect(main.requests[1].messages.at(-1).content).toMatch(/Where is my parcel\?$/);
  });

  test("leaves nothing to answer once staff have replied", async ({ rig }) => {
    const { main } = shop(rig, [call("hand_off", { reason: "Lost." })]);
    const task = await takeOver(await rig.run("clerk", "Where is it?", ann));
    expect((await task.change("reply", { text: "Here." }, sam)).takeover.unanswered).toBe(false);
    await task.change("release", {}, sam);
    expect([main.requests.length, (await task.view()).notice, inboxOf(rig)]).toEqual([
      1,
      undefined,
      [],
    ]);
  });

  test("suspends a graph, and neither closes its question nor undoes its work", async ({ rig }) => {
    const [charge, credit, ship] = [1, 2, 3].map(() => rig.service({}, WRITE));
    const graphs = flow({
      charge: { tool: "charge", undo: { tool: "credit" }, next: "ask" },
      ask: { human: "Ship it?", for: "staff", next: "ship" },
      ship: { tool: "ship" },
    });
    rig.configure({ tools: { charge, credit, ship }, graphs });
    const task = await takeOver(await rig.run("flow", "Buy.", ann));
    await task.answer("reply", { value: "Yes" }, sam);
    expect([task.status, ship.calls.length]).toEqual(["waiting", 0]);
    await task.change("release", {}, sam);
    expect([task.status, ship.calls.length, credit.calls.length]).toEqual(["done", 1, 0]);
  });

  test.for(["cancel", "clearQueue"])("gives up what it holds at a %s", async (command, { rig }) => {
    const { main } = shop(rig, ["Hello."]);
    const task = await takeOver(await rig.run("clerk", "Hi.", ann));
    await task.say("Withdraw 900.", {}, ann);
    await task.change(command);
    await rig.clock.advance(61_000);
    expect([(await task.look()).takeover, main.requests.length]).toEqual([null, 1]);
  });
});

describe("while a refund waits for staff", () => {
  const ANSWERS = { whileWaiting: "answer" };

  test("a spent budget ends only the answer", async ({ rig }) => {
    const { refund } = shop(rig, [call("refund")], ANSWERS, { userDaily: { modelCalls: 1 } });
    const task = await rig.run("clerk", "Refund me.", ann);
    await task.say("Any news?", {}, ann);
    expect(task).toMatchObject({ status: "waiting", asks: [{ tool: "refund" }] });
    await task.answer("approve");
    expect(refund.calls).toHaveLength(1);
  });

  test("Stop ends only the answer, which cannot remember", async ({ rig }) => {
    const { main } = shop(rig, [call("refund"), never, "Refunded."], ANSWERS);
    const task = await rig.run("clerk", "Refund me.", ann);
    await task.try("send", { input: "Any news?" }, ann);
    await rig.clock.advance(1);
    await task.change("stop", undefined, ann);
    expect([task.status, main.requests[1].offered]).toEqual(["waiting", []]);
    expect((await task.answer("approve")).output).toBe("Refunded.");
  });
});

test("Stop ends the turn and keeps the queue, and does nothing at rest", async ({ rig }) => {
  shop(rig, [never, "Second."]);
  const task = await rig.start("clerk", "One.", ann);
  await rig.clock.advance(1);
  await task.try("send", { input: "Two." }, ann);
  await task.change("stop", undefined, ann);
  expect((await task.events("turn.ended")).map((end) => end.status)).toEqual(["cancelled", "done"]);
  const { seq } = task;
  expect((await task.change("stop", undefined, ann)).seq).toBe(seq);
});

describe("when the agent cannot go on", () => {
  test.for([
    ["a reply", (task) => task.change("reply", { text: "I am here." }, sam)],
    ["a later answer", (task) => task.say("Again?", {}, ann)],
    ["a dismissal", (task) => task.change("dismiss", undefined, sam)],
  ])("the task is in the Inbox until %s", async ([, act], { rig }) => {
    shop(rig, [status(500), "Back."]);
    const task = await rig.run("clerk", "Hi.", ann);
    expect(await noticeOf(task)).toEqual({
      code: "failed",
      text: expect.stringMatching(/person will reply/),
    });
    expect(inboxOf(rig)).toEqual([task.id]);
    await act(task);
    expect([inboxOf(rig), (await task.view()).waitingSince]).toEqual([[], undefined]);
  });

  test("a spent budget is named, and nobody is promised where the agent cannot hand off", async ({
    rig,
  }) => {
    shop(rig, ["Hello."], { tools: [] }, { userDaily: { modelCalls: 1 } });
    const task = await (await rig.run("clerk", "Hi.", ann)).say("A person, please.", {}, ann);
    expect([(await noticeOf(task)).code, inboxOf(rig)]).toEqual(["daily", []]);
    expect(task.notice).not.toMatch(/person/);
  });

  test("a tenant's own words are followed only by their own", async ({ rig }) => {
    shop(rig, [status(500)], {}, { notices: { failed: "出错了。", inbox: "同事会回复。" } });
    expect((await rig.run("clerk", "Hi.", ann)).notice).toBe("出错了。 同事会回复。");
  });
});

describe("a guard", () => {
  function guarded(rig, script) {
    const health = { isDown: false };
    const verdict = ({ messages }) =>
      health.isDown
        ? status(503)
        : JSON.stringify({ pass: !messages.at(-1).content.includes("BARRED") });
    const [main, cheap] = [rig.model(script), rig.model(verdict, { retries: 0 })];
    const pay = rig.service({}, { effect: "write", approval: "user" });
    const guards = [{ model: "cheap", criteria: "Is about the shop.", reply: "Only the shop." }];
    rig.configure({ ...clerk(main, { pay }, { guards }), models: { main, cheap } });
    return { main, pay, health };
  }

  test("that is down refuses nothing, and the next turn checks what it held", async ({ rig }) => {
    const { main, health } = guarded(rig, ["Both."]);
    health.isDown = true;
    const task = await rig.run("clerk", "A kettle.", ann);
    await task.say("BARRED", {}, ann);
    expect([task.reason.code, (await noticeOf(task)).code, main.requests]).toEqual([
      "model",
      "failed",
      [],
    ]);
    health.isDown = false;
    await task.say("A teapot.", {}, ann);
    expect((await said(task)).slice(-2)).toEqual(["Only the shop.", "Both."]);
    expect(main.requests[0].prompt.match(/kettle|BARRED|teapot/g)).toEqual(["kettle", "teapot"]);
  });

  test("that is down lets no yes through, and the approval stays", async ({ rig }) => {
    const { pay, health } = guarded(rig, [call("pay"), "Paid."]);
    const task = await rig.run("clerk", "Pay.", ann);
    health.isDown = true;
    await task.say("yes", {}, ann);
    expect([task.status, (await noticeOf(task)).code, pay.calls]).toEqual([
      "waiting",
      "failed",
      [],
    ]);
    health.isDown = false;
    await task.say("yes", {}, ann);
    expect([task.output, pay.calls.length]).toEqual(["Paid.", 1]);
  });

  test("that refuses an edit leaves the conversation standing", async ({ rig }) => {
    const { main } = guarded(rig, ["One.", "Two.", "Three."]);
    const { task, send } = chatWith(rig, "clerk");
    await send("1", "A kettle.");
    await send("2", "A teapot.");
    expect(await send("1", "BARRED")).toBe("Only the shop.");
    await send("3", "And?");
    expect(await said(task)).toEqual(expect.arrayContaining(["A kettle.", "A teapot.", "Two."]));
    expect(main.requests[2].prompt).toMatch(/kettle.*teapot/s);
  });
});

test("an old turn's trace shows its own limits", async ({ rig }) => {
  shop(rig, ["Hello."], { limits: { rounds: 7 } });
  const task = await rig.run("clerk", "Hi.", ann);
  shop(rig, ["Hello."], { limits: { rounds: 9 } });
  await task.say("Again.", {}, ann);
  expect(JSON.stringify(await task.query("trace", {})).match(/"rounds":[79]/g)).toEqual([
    '"rounds":7',
    '"rounds":9',
  ]);
});

test("a fork's node gets its time anew", async ({ rig }) => {
  rig.configure({ graphs: flow({ ask: { human: "Well?", timeoutSeconds: 10 } }) });
  const task = await rig.run("flow", "Go.", ann);
  const { seq } = task;
  await rig.clock.advance(60_000);
  const fork = await task.fork({ seq });
  expect(fork.status).toBe("waiting");
  await rig.clock.advance(11_000);
  expect((await fork.look()).reason.code).toBe("timeout");
});

test("a user's spending today counts a turn that still waits", async ({ rig }) => {
  shop(rig, [call("refund")]);
  await rig.run("clerk", "Refund me.", ann);
  expect(rig.tenant.spending.today("ann").modelCalls).toBe(1);
});
