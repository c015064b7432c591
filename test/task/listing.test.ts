import { searchIndexIn } from "../../src/search/search-index.ts";
import { ADMIN, call, clerk, expect, flow, never, test } from "../support/index.ts";

const listed = (rig, query = {}) => rig.tenant.index.tasks(ADMIN, { limit: 9, ...query });

test("tasks are listed newest first, in pages, with their open asks", async ({ rig }) => {
  rig.configure({ graphs: flow({ ask: { human: "Well?" } }) });
  const ids = [];
  for (let count = 0; count < 3; count++) {
    ids.unshift((await rig.run("flow")).id);
    await rig.clock.advance(1);
  }
  await rig.tasks[0].answer("reply", { value: 1 });

  const first = listed(rig, { limit: 2 });
  const second = listed(rig, { limit: 2, cursor: first.cursor });
  expect([...first.tasks, ...second.tasks].map(({ id }) => id)).toEqual(ids);
  expect(second.cursor).toBeNull();
  expect(listed(rig, { status: "done" }).tasks).toMatchObject([{ id: ids[2] }]);
  const { asks } = rig.tenant.index.asks(ADMIN, { limit: 9 });
  expect(asks.map(({ taskId }) => taskId)).toEqual(ids.slice(0, 2));
});

test("a Tenant that never answers does not stop later turns", async ({ rig }) => {
  rig.tenant.report = never;
  const task = await rig.configure(clerk(rig.model(["Hi."]))).run("clerk");
  await rig.clock.advance(600_000);
  expect(await task.say("Again.")).toMatchObject({ status: "done", turn: 2 });
});

test("a task deleted while the Tenant is down keeps only a tombstone, and then nothing", async ({
  rig,
}) => {
  const task = await rig.configure(clerk(rig.model([never]))).start("clerk", "Long. ".repeat(200));
  const { db } = task.object;
  const passages = searchIndexIn({
    exec: (query, ...values) => db.prepare(query).all(...values),
    transaction: (action) => action(),
  });
  passages.has("turn");
  passages.add("turn", [{ text: "my address" }]);
  const stream = task.follow();
  rig.tenantIsDown = true;
  await task.object.instance.delete();
  await rig.clock.advance(60_000);

  expect([(await task.view()).status, stream.closed]).toEqual([404, true]);
  expect(passages.search(["turn"], "address", 1)).toEqual([]);
  const left = db.prepare("SELECT name FROM texts UNION ALL SELECT 'journal' FROM journal").all();
  expect(left).toEqual([{ name: "unsent audit" }]);

  rig.tenantIsDown = false;
  await rig.clock.advance(600_000);
  expect([listed(rig).tasks, task.object.bytes, task.object.alarmAt]).toEqual([[], 0, undefined]);
});

test("a task is not deleted while a write is unsettled", async ({ rig }) => {
  const pay = rig.service(never, { effect: "write", approval: "none" });
  const task = await rig.configure(clerk(rig.model([call("pay")]), { pay })).start("clerk");
  expect(await task.object.instance.delete()).toMatchObject({ status: 409 });
});
