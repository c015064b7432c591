import { LIMITS } from "../../src/util/limits.ts";
import { clerk, expect, flow, never, test } from "../support/index.ts";

const TEN_SECONDS = 10_000;

function slowTool(
  rig,
  rate,
  more = {},
  answer = () => rig.clock.sleep(TEN_SECONDS).then(() => ({})),
) {
  const slow = rig.service(answer, { timeoutSeconds: 600 });
  const graphs = flow({ step: { tool: "slow", input: { n: "${input}" } } });
  const limit = (newRate) =>
    rig.configure({ tools: { slow: { ...slow.config, rate: newRate } }, graphs, ...more });
  limit(rate);
  // Calls that are let through together may leave in any order.
  return { limit, seen: () => slow.calls.map(({ body }) => body.n).sort() };
}

async function startMany(rig, count, agent = "flow") {
  const tasks = [];
  for (let n = 0; n < count; n++) tasks.push(await rig.start(agent, n));
  return tasks;
}

test("concurrency holds across tasks, first come first served", async ({ rig }) => {
  const { seen } = slowTool(rig, { concurrency: 2 });
  await startMany(rig, 7);
  expect(seen()).toEqual([0, 1]);
  await rig.clock.advance(TEN_SECONDS + 100);
  expect(seen()).toEqual([0, 1, 2, 3]);
  await rig.clock.advance(TEN_SECONDS);
  expect(seen()).toEqual([0, 1, 2, 3, 4, 5]);
});

test("perMinute spaces out a model's calls once a minute's allowance is used", async ({ rig }) => {
  const main = rig.model(["Hi."], { rate: { perMinute: 3 } });
  await startMany(rig.configure(clerk(main)), 5, "clerk");
  expect(main.requests).toHaveLength(3);
  await rig.clock.advance(21_000);
  expect(main.requests).toHaveLength(4);
});

test("a long call keeps its lease, through a restart of the gate", async ({ rig }) => {
  const { seen } = slowTool(rig, { concurrency: 1 }, {}, never);
  await startMany(rig, 2);
  rig.gates.get("tools.slow").crash();
  await rig.clock.advance(120_000);
  expect(seen()).toEqual([0]);
});

test("the lease of a task that died expires", async ({ rig }) => {
  const { seen } = slowTool(rig, { concurrency: 1 }, {}, never);
  const [first] = await startMany(rig, 2);
  first.object.crash();
  first.object.setAlarm(undefined);
  await rig.clock.advance(32_000);
  expect(seen()).toEqual([0, 1]);
});

test("a config change moves a limit for tasks that already wait", async ({ rig }) => {
  const { seen, limit } = slowTool(rig, { concurrency: 1 }, {}, never);
  await startMany(rig, 4);
  limit({ concurrency: 3 });
  await rig.clock.advance(LIMITS.configCacheMs + 100);
  expect(seen()).toEqual([0, 1, 2]);
});

test("tasks over runningTasks are queued, and a queued one can be cancelled", async ({ rig }) => {
  const { seen } = slowTool(rig, undefined, { runningTasks: 1 });
  const tasks = await startMany(rig, 3);
  expect(tasks.map(({ status }) => status)).toEqual(["running", "queued", "queued"]);
  expect((await tasks[1].cancel()).status).toBe("cancelled");
  expect((await tasks[2].rest()).status).toBe("done");
  expect(seen()).toEqual([0, 2]);
});

test("a task that waits for a person holds no place", async ({ rig }) => {
  rig.configure({ runningTasks: 1, graphs: flow({ ask: { human: "Well?" } }) });
  expect((await startMany(rig, 2)).map(({ status }) => status)).toEqual(["waiting", "waiting"]);
});

test("a write that waits for another wastes none of its perMinute allowance", async ({ rig }) => {
  const pay = rig.service(() => rig.clock.sleep(1000).then(() => ({})), {
    effect: "write",
    approval: "none",
    rate: { perMinute: 3 },
    require: "!task.calls.exists(c, !c.ok)",
  });
  const each = { map: [1, 2, 3], do: { tool: "pay", input: { n: "${item}" } } };
  await rig.configure({ tools: { pay }, graphs: flow({ each }) }).start("flow");
  expect(pay.calls).toHaveLength(1);
  await rig.clock.advance(3000);
  expect(pay.calls).toHaveLength(3);
});
