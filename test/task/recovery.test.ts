import { FORMAT } from "../../src/task/journal/store.ts";
import {
  ADMIN,
  call,
  chunk,
  clerk,
  expect,
  flow,
  liveReply,
  never,
  status,
  test,
} from "../support/index.ts";

const WRITE = { effect: "write", approval: "none" };

test("after a crash a task goes on by itself, and repeats only the read in flight", async ({
  rig,
}) => {
  const main = rig.model(({ results }) =>
    results.length < 3 ? call("read", { page: results.length }) : "Read.",
  );
  const read = rig.service(({ body }, n) => (n === 1 ? never() : body));
  const task = await rig.configure(clerk(main, { read })).start("clerk");

  task.object.crash();
  await rig.clock.advance(5000);

  expect(read.calls.map(({ body }) => body.page)).toEqual([0, 1, 1, 2]);
  expect(read.calls[1].key).toBe(read.calls[2].key);
  expect(main.requests).toHaveLength(4);
  expect(await task.look()).toMatchObject({ status: "done", output: "Read." });
});

test("a write in flight at a crash is never sent again by itself", async ({ rig }) => {
  const charge = rig.service(never, WRITE);
  const task = await rig
    .configure(clerk(rig.model([call("charge"), "Charged."]), { charge }))
    .start("clerk");

  task.object.crash();
  await rig.clock.advance(86_400_000);

  expect((await task.look()).asks).toMatchObject([{ kind: "outcome", tool: "charge" }]);
  expect(await task.answer("happened", { value: "R-1" })).toMatchObject({ status: "done" });
  expect(charge.calls).toHaveLength(1);
});

test("a crash before or after any write loses nothing and charges at most once", async ({
  rig,
}) => {
  const main = rig.model(({ results }) => [call("find"), call("charge"), "Done."][results.length]);
  const charge = rig.service({ paid: true }, WRITE);
  rig.configure(clerk(main, { find: rig.service({}), charge }));

  let crashAt = 0;
  for (let writes = 0; writes >= crashAt; ) {
    crashAt++;
    writes = 0;
    charge.calls.length = 0;
    const task = await rig.accept("clerk");
    task.object.onWrite = () => ++writes === crashAt && task.object.crash();
    await task.rest();
    if (task.asks.length > 0) await task.answer(charge.calls.length > 0 ? "happened" : "retry");
    expect([crashAt, task.status, charge.calls.length]).toEqual([crashAt, "done", 1]);
  }
  expect(crashAt).toBeGreaterThan(15);
});

test("a task that dies after each first token fails as crashLoop", async ({ rig }) => {
  const main = rig.model(() => {
    const reply = liveReply();
    reply.say("One");
    return reply.response;
  });
  const task = await rig.configure(clerk(main)).start("clerk");
  for (let crashes = 0; crashes < 10 && (await task.look()).status === "running"; crashes++)
    task.object.crash();

  expect(task).toMatchObject({ status: "failed", reason: { code: "crashLoop" } });
  expect(main.requests).toHaveLength(5);
});

test("a task that crashes even as it fails stops trying, until the sweep wakes it", async ({
  rig,
}) => {
  const task = await rig.configure(clerk(rig.model("Done."))).accept("clerk");
  let crashes = 0;
  task.object.onWrite = (when) => when === "after" && ++crashes <= 11 && task.object.crash();
  await rig.clock.advance(1000);
  expect([(await task.look()).status, task.object.willWake]).toEqual(["running", false]);

  await rig.clock.advance(3_600_000);
  expect(await task.look()).toMatchObject({ status: "done", output: "Done." });
});

test("a restart halfway through a call's arguments drops the half call", async ({ rig }) => {
  const half = liveReply();
  const piece = chunk({
    tool_calls: [{ id: "a", function: { name: "find", arguments: '{"city": "Par' } }],
  });
  half.write(`data: ${JSON.stringify(piece)}\n\n`);
  const main = rig.model([half.response, call("find", { city: "Paris" }), "Found."]);
  const find = rig.service({});
  const task = await rig.configure(clerk(main, { find })).start("clerk");

  task.object.crash();

  expect((await task.rest()).output).toBe("Found.");
  expect(find.calls.map(({ body }) => body)).toEqual([{ city: "Paris" }]);
  expect(main.requests[1].prompt).not.toContain("Par");
});

test("a finished task and a waiting one have no alarm, and restarts write no rows", async ({
  rig,
}) => {
  rig.configure({ ...clerk(rig.model(["Hello."])), graphs: flow({ ask: { human: "Well?" } }) });
  for (const task of [await rig.run("clerk"), await rig.run("flow")]) {
    const rows = task.object.rowsWritten;
    for (let restart = 0; restart < 5; restart++) {
      task.object.crash();
      await task.look();
    }
    expect([task.object.alarmAt, task.object.rowsWritten]).toEqual([undefined, rows]);
  }
  await rig.clock.advance(600_000);
  expect(rig.clock.timers.size).toBe(0);
});

test("an alarm that comes twice does nothing twice", async ({ rig }) => {
  const main = rig.model([status(500), "Hello."]);
  const task = await rig.configure(clerk(main)).start("clerk");
  await task.object.ring();
  expect(main.requests).toHaveLength(1);

  await task.rest();
  await task.object.ring();
  expect([main.requests.length, (await task.look()).seq]).toEqual([2, task.seq]);
});

test("a tool that runs for longer than a slice is not sent again", async ({ rig }) => {
  const slow = rig.service(() => rig.clock.sleep(540_000).then(() => "late"), {
    timeoutSeconds: 600,
  });
  const task = await rig
    .configure(clerk(rig.model([call("slow"), "Done."]), { slow }))
    .run("clerk");
  expect([task.status, slow.calls.length]).toEqual(["done", 1]);
});

test("a turn that waits through a deploy ends on its own config", async ({ rig }) => {
  rig.configure({
    graphs: flow({ ask: { human: "Well?", next: "gone" }, gone: { value: "old" } }),
  });
  const task = await rig.run("flow");
  rig.configure({ graphs: flow({ only: { value: "new" } }) }).deploy();

  expect((await task.answer("reply", { value: 1 })).output).toBe("old");
  expect((await task.say("Again.")).output).toBe("new");
});

test("the snapshot is only a cache", async ({ rig }) => {
  const main = rig.model([call("find"), "First.", "Second."]);
  rig.configure(clerk(main, { find: rig.service({ order: "A-1001" }) }));
  const task = await rig.run("clerk");
  const before = await task.view();

  task.object.crash();
  expect(await task.view()).toEqual(before);
  task.object.crash();
  task.object.db.exec("DELETE FROM texts WHERE name = 'snapshot'");
  expect(await task.view()).toEqual(before);

  await task.say("And?");
  expect(main.requests[2].prompt).toContain("A-1001");
});

test("a task stored by a newer release is refused, not misread", async ({ rig }) => {
  const task = await rig.configure(clerk(rig.model(["Hello."]))).run("clerk");
  task.object.crash();
  task.object.db.exec("UPDATE meta SET value = 99 WHERE key = 'format'");
  await expect(task.view()).rejects.toThrow("format 99");
  task.object.db.exec(`UPDATE meta SET value = ${FORMAT} WHERE key = 'format'`);
});

test("the Tenant being down delays the listing, never the turn", async ({ rig }) => {
  const listed = () => rig.tenant.index.tasks(ADMIN, { limit: 10 }).tasks;
  rig.tenantIsDown = true;
  const task = await rig.configure(clerk(rig.model(["Hello."]))).run("clerk");
  expect([task.status, listed()]).toEqual(["done", []]);

  rig.tenantIsDown = false;
  await rig.clock.advance(10_000);
  expect(listed()).toMatchObject([{ id: task.id, status: "done" }]);
  expect(task.object.alarmAt).toBeUndefined();
});

test("small slices give the same result as large ones", async ({ rig }) => {
  rig.sliceEvents = 1;
  const main = rig.model(({ results }) =>
    results.length < 3 ? call("read", { page: results.length }) : "Read.",
  );
  const task = await rig
    .configure(clerk(main, { read: rig.service(({ body }) => body) }))
    .run("clerk");
  expect(task).toMatchObject({ output: "Read.", usage: { modelCalls: 4, toolCalls: 3 } });
});

test("a request whose commit fails leaves nothing behind", async ({ rig }) => {
  const task = await rig.configure(clerk(rig.model(["Heard."]))).run("clerk");
  task.object.db.exec(
    "CREATE TRIGGER full BEFORE INSERT ON journal BEGIN SELECT RAISE(ABORT, 'The disk is full.'); END",
  );
  await expect(task.try("send", { input: "Lost. ".repeat(200) })).rejects.toThrow("disk is full");
  task.object.db.exec("DROP TRIGGER full");
  await task.say("Kept.");
  expect((await task.query("messages")).messages.map(({ content }) => content)).toEqual([
    "Go.",
    "Heard.",
    "Kept.",
    "Heard.",
  ]);
});

test("a crash as a call ends, beside a late grant that it did not need, is caught by the driver", async ({
  rig,
}) => {
  const reply = liveReply();
  const main = rig.model([() => reply.response, "Again."]);
  const task = await rig.configure(clerk(main)).start("clerk");
  const { object } = await task.look();
  const [{ path }] = await task.events("model.started");
  await object.instance.nudge({ gate: "models.main", holder: path });
  await task.look();
  object.onWrite = () => {
    object.onWrite = () => {};
    object.crash();
  };
  reply.say("Lost.");
  reply.end();
  // A write that failed outside the driver's loop would be an unhandled rejection, and fail the run.
  expect((await task.rest()).output).toBe("Again.");
});
