import { FEATURES } from "../../src/features/index.ts";
import { UserRates } from "../../src/gate/user-rates.ts";
import { Tenant } from "../../src/tenant/tenant.ts";
import { FakeObject } from "../../src/testing/index.ts";
import { ADMIN, call, clerk, expect, flow, status, test } from "../support/index.ts";

const DAY_MS = 86_400_000;

const listed = (rig) => rig.tenant.index.tasks(ADMIN, { limit: 10 }).tasks.map(({ id }) => id);

test("the sweep wakes a task whose alarm was lost", async ({ rig }) => {
  rig.configure({ graphs: flow({ nap: { sleep: 60, next: "say" }, say: { value: "Awake." } }) });
  const task = await rig.start("flow");
  task.object.setAlarm(undefined);
  await rig.clock.advance(15 * 60_000);
  expect(await task.look()).toMatchObject({ status: "done", output: "Awake." });
  await rig.clock.advance(15 * 60_000);
  expect(rig.tenantObject.alarmAt).toBeUndefined();
});

test("the sweep wakes a task whose deadline's alarm was lost", async ({ rig }) => {
  rig.configure({ askTimeoutSeconds: 3600, graphs: flow({ ask: { human: "Well?" } }) });
  const task = await rig.run("flow");
  task.object.setAlarm(undefined);
  await rig.clock.advance(75 * 60_000);
  expect(await task.look()).toMatchObject({ status: "failed", reason: { code: "timeout" } });
});

test("retentionDays deletes tasks at their end, counting from their last turn", async ({ rig }) => {
  const main = rig.model(({ prompt }) => (prompt.includes("Pay.") ? call("pay") : "Done."));
  rig.configure({
    ...clerk(main, { pay: rig.service({}, { effect: "write" }) }),
    retentionDays: 2,
  });
  const [old, revived, waiting] = [
    await rig.run("clerk"),
    await rig.run("clerk"),
    await rig.run("clerk", "Pay."),
  ];
  await rig.clock.advance(DAY_MS);
  await revived.say("More.");
  await rig.clock.advance(1.1 * DAY_MS);

  expect(await old.view()).toMatchObject({ status: 404 });
  expect(old.object.bytes).toBe(0);
  expect(listed(rig).sort()).toEqual([revived.id, waiting.id].sort());
  await rig.clock.advance(DAY_MS);
  expect(listed(rig)).toEqual([waiting.id]);
});

test("a deploy that sets retentionDays arms the sweep, though no task reports", async ({ rig }) => {
  const config = { graphs: flow({ say: { value: "Hi." } }) };
  const task = await rig.configure(config).run("flow");
  await rig.clock.advance(2 * DAY_MS);
  expect(rig.tenantObject.alarmAt).toBeUndefined();

  const host = {
    configs: rig.configs,
    features: FEATURES,
    task: () => task.object.instance,
    deployed: { text: JSON.stringify({ ...config, retentionDays: 1 }) },
  };
  const redeployed = new FakeObject(
    rig.clock,
    (storage, clock) => new Tenant({ ...host, storage, clock }),
  );
  redeployed.db = rig.tenantObject.db;
  expect(redeployed.instance.versions.list(1)).toMatchObject([{ by: "deploy" }]);
  await rig.clock.advance(15 * 60_000);
  expect([await task.view(), listed(rig)]).toMatchObject([{ status: 404 }, []]);
});

test("askTimeoutSeconds rejects an approval, stops at a limit, and spares an outcome", async ({
  rig,
}) => {
  const main = rig.model(({ messages, results }) =>
    results[0] ? results[0] : call(/^\w+/.exec(messages[0].content)[0]),
  );
  const pay = rig.service({}, { effect: "write" });
  const post = rig.service(status(500), { effect: "write", approval: "none" });
  const config = clerk(main, { pay, post });
  config.agents.brief = { model: "main", limits: { rounds: 1 }, onLimit: "ask" };
  rig.configure({ ...config, askTimeoutSeconds: 60 });
  const tasks = [
    await rig.run("clerk", "pay"),
    await rig.run("brief", "pay"),
    await rig.run("clerk", "post"),
  ];
  await rig.clock.advance(DAY_MS);

  expect(await Promise.all(tasks.map((task) => task.view()))).toMatchObject([
    { status: "done", output: expect.stringContaining("Nobody approved this call in time") },
    { status: "stopped", reason: { code: "rounds" } },
    { status: "waiting", asks: [{ kind: "outcome" }] },
  ]);
  expect(pay.calls).toEqual([]);
});

test("a user's allowance is their own, survives a restart, and comes back with time", async ({
  rig,
}) => {
  const gate = new FakeObject(rig.clock, (storage, clock) => new UserRates(storage, clock));
  for (let n = 0; n < 6; n++) expect(gate.instance.take("ann", 6)).toBeUndefined();
  gate.crash();
  expect(gate.instance.take("ann", 6)).toMatchObject({ status: 429, retryAfterSeconds: 10 });
  expect(gate.instance.take("bob", 6)).toBeUndefined();
  await rig.clock.advance(10_000);
  expect(gate.instance.take("ann", 6)).toBeUndefined();
});

test("the sweep wakes a task whose very first alarm was lost", async ({ rig }) => {
  const task = await rig.configure(clerk(rig.model(["Done."]))).accept("clerk");
  task.object.setAlarm(undefined);
  await rig.clock.advance(15 * 60_000);
  expect((await task.look()).status).toBe("done");
});

test("a task that takes the id of a deleted one gives its calls new keys", async ({ rig }) => {
  const pay = rig.service({}, { effect: "write", approval: "none" });
  const task = await rig
    .configure(
      clerk(
        rig.model(({ results }) => (results[0] ? "Paid." : call("pay"))),
        { pay },
      ),
    )
    .run("clerk");
  await task.object.instance.delete();
  await rig.clock.advance(1000);
  const config = rig.tenant.versions.current();
  await task.object.instance.start(ADMIN, {
    id: task.id,
    traceId: task.traceId,
    agent: "clerk",
    input: "Go.",
    config,
  });
  await task.rest();
  expect(new Set(pay.calls.map(({ key }) => key)).size).toBe(2);
});

test.for([
  [259_200, 259_200],
  [3600, 3600],
  [undefined, 86_400],
])(
  "with a day to answer asks, a human node whose timeoutSeconds is %s waits for %i s",
  async ([timeoutSeconds, openSeconds], { rig }) => {
    const graphs = flow({ ask: { human: "Well?", timeoutSeconds } });
    const task = await rig.configure({ askTimeoutSeconds: 86_400, graphs }).run("flow");
    await rig.clock.advance((openSeconds - 1) * 1000);
    expect((await task.look()).status).toBe("waiting");
    await rig.clock.advance(2000);
    expect(await task.look()).toMatchObject({ status: "failed", reason: { code: "timeout" } });
  },
);
