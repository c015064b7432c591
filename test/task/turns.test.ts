import {
  ADMIN,
  call,
  clerk,
  expect,
  flow,
  liveReply,
  never,
  status,
  test,
  user,
} from "../support/index.ts";

const inputs = async (task) => (await task.events("turn.started")).map(({ input }) => input);
const endings = async (task) => (await task.events("turn.ended")).map((event) => event.status);

test("queued messages run in order, each on the config that it arrived under", async ({ rig }) => {
  const version = (value) => ({ graphs: flow({ nap: { sleep: 5, next: "say" }, say: { value } }) });
  const task = await rig.configure(version("old")).start("flow", "One");
  await task.try("send", { input: "Two" });
  rig.configure(version("new"));
  await task.try("send", { input: "Three" });
  rig.configure(version("newer")).deploy();

  await task.rest();
  expect(await inputs(task)).toEqual(["One", "Two", "Three"]);
  expect((await task.events("turn.ended")).map(({ output }) => output)).toEqual([
    "old",
    "old",
    "new",
  ]);
});

test("an interruption aborts the read in flight, and a rejected message changes nothing", async ({
  rig,
}) => {
  const find = rig.service(never);
  const task = await rig
    .configure(clerk(rig.model([call("find"), "Hi."]), { find }))
    .start("clerk");
  expect(await task.try("send", { input: "No", ifBusy: "reject" })).toMatchObject({ status: 409 });
  expect((await task.view()).seq).toBe(task.seq);

  await task.say("Hello", { ifBusy: "interrupt" });
  expect(await endings(task)).toEqual(["cancelled", "done"]);
  expect(find.calls[0].signal.aborted).toBe(true);
});

test("a start or a message that is sent again makes one turn, even after a restart", async ({
  rig,
}) => {
  const idempotency = { key: "start", hash: "a" };
  const ann = user("ann");
  const task = await rig
    .configure(clerk(rig.model(["Hi."])))
    .run("clerk", "One", ann, { once: idempotency });
  const message = { input: "Two", once: { key: "message", hash: "b" } };
  await task.change("send", message, ann);
  task.object.crash();

  expect(await task.object.instance.start(ann, { once: idempotency })).toMatchObject({
    id: task.id,
  });
  await task.change("send", message, ann);
  expect(await inputs(task)).toEqual(["One", "Two"]);
  const refusals = [
    await task.object.instance.start(ann, { once: { ...idempotency, hash: "c" } }),
    await task.try("send", { input: "Other", once: { key: "message", hash: "c" } }, ann),
  ];
  expect(refusals).toMatchObject([{ status: 409 }, { status: 409 }]);
});

test.for([
  ["done", "First."],
  ["failed", status(400)],
  ["stopped", call("find")],
  ["cancelled", never],
])("a task that is %s has no alarm, and takes a next turn", async ([ending, reply], { rig }) => {
  const script = [reply];
  const main = rig.model(script);
  rig.configure(clerk(main, { find: rig.service({}) }, { limits: { rounds: 1 } }));
  const task = await (await rig.start("clerk", "Order A-1001")).cancel();
  expect([task.status, task.object.alarmAt]).toEqual([ending, undefined]);

  script[0] = "Second.";
  expect(await task.say("And?")).toMatchObject({ turn: 2, output: "Second.", reason: null });
  expect(main.requests.at(-1).prompt).toContain("A-1001");
});

test("cancel aborts the model, drops the queue and keeps the text shown", async ({ rig }) => {
  const ann = user("ann");
  const reply = liveReply();
  reply.say("Half");
  const main = rig.model([reply.response]);
  const task = await rig.configure(clerk(main)).start("clerk", "One", ann);
  await task.try("send", { input: "Two" }, ann);
  await task.change("cancel", {}, ann);

  expect(main.requests.map(({ signal }) => signal.aborted)).toEqual([true]);
  expect(await task.view(ann)).toMatchObject({ status: "cancelled", turn: 1, output: "Half" });
  expect((await task.query("messages", {}, ann)).messages).toMatchObject([
    { role: "user", content: "One" },
    { role: "assistant", content: "Half" },
  ]);
});

test("pause lets a call finish and starts no more until resume", async ({ rig }) => {
  const main = rig.model([call("find"), "Found."]);
  const find = rig.service(() => rig.clock.sleep(1000).then(() => "it"));
  const task = await rig.configure(clerk(main, { find })).start("clerk", "Go.", user("ann"));
  await task.change("pause");
  await rig.clock.advance(60_000);
  task.object.crash();

  expect([(await task.look()).status, task.object.alarmAt]).toEqual(["paused", undefined]);
  expect(main.requests).toHaveLength(1);
  expect((await task.change("resume")).output).toBe("Found.");
  expect(find.calls).toHaveLength(1);
});

test("a call that ends during a pause took only its own time", async ({ rig }) => {
  const main = rig.model([call("find"), "Found."]);
  const find = rig.service(() => rig.clock.sleep(5000).then(() => "it"));
  const task = await rig.configure(clerk(main, { find })).start("clerk");
  const timeOfCall = async () =>
    (await task.query("trace", {})).turns[0].children[0].children.find(
      ({ kind }) => kind === "tool",
    ).durationMs;
  await rig.clock.advance(1000);
  await task.change("pause");
  await rig.clock.advance(60_000);
  expect(await timeOfCall()).toBe(5000);
  await task.change("resume");
  expect(await timeOfCall()).toBe(5000);
});

test("a paused task can be cancelled", async ({ rig }) => {
  const task = await rig.configure(clerk(rig.model([never]))).start("clerk");
  await task.change("pause");
  expect((await task.cancel()).status).toBe("cancelled");
});

test("a task over runningTasks is queued, and can be cancelled or wait its turn", async ({
  rig,
}) => {
  rig.configure({ runningTasks: 1, graphs: flow({ nap: { sleep: 20 } }) });
  const [first, second, third] = [
    await rig.start("flow"),
    await rig.start("flow"),
    await rig.start("flow"),
  ];
  expect([first.status, second.status, third.status]).toEqual(["running", "queued", "queued"]);
  expect((await second.cancel()).status).toBe("cancelled");
  expect((await third.rest()).status).toBe("done");
});

test("a caller who waits through a failed write still gets the task", async ({ rig }) => {
  const main = rig.model([() => rig.clock.sleep(1000).then(() => "Lost."), "Hi."]);
  const task = await rig.configure(clerk(main)).start("clerk");
  const waiting = task.object.instance.get(ADMIN, 30);
  task.object.onWrite = () => {
    throw new Error("The disk failed.");
  };
  await rig.clock.advance(1000);
  expect(task.object.errors.splice(0)).toHaveLength(1);

  task.object.onWrite = () => {};
  await task.object.ring();
  await rig.clock.advance(30_000);
  expect(await waiting).toMatchObject({ status: "done", output: "Hi." });
});

test("cancel during a tool, then hi: every open call has a result in the next prompt", async ({
  rig,
}) => {
  const main = rig.model([{ calls: [{ name: "find" }, { name: "pay" }] }, "Hello."]);
  const tools = { find: rig.service(never), pay: rig.service({}, { effect: "write" }) };
  const task = await rig.configure(clerk(main, tools)).start("clerk");
  await (await task.cancel()).say("hi");
  expect(main.requests[1].results).toEqual(Array(2).fill(expect.stringContaining("cancelled")));
});
