import { onTestFinished, vi } from "vitest";
import { Gate } from "../../src/gate/gate.ts";
import { expect, flow, test, user } from "../support/index.ts";

const MINUTE = 60_000;

/** One task may run at a time, and each makes one call that takes `callMs`. */
function oneAtATime(rig, callMs, limit = { runningTasks: 1 }) {
  const { rate, ...more } = limit;
  const load = { now: 0, most: 0 };
  const answer = async () => {
    load.most = Math.max(load.most, ++load.now);
    await rig.clock.sleep(callMs);
    load.now--;
    return {};
  };
  const slow = rig.service(answer, { timeoutSeconds: 600, rate });
  const graphs = flow({ step: { tool: "slow", input: { n: "${input}" } } });
  rig.configure({ tools: { slow }, graphs, ...more });
  return { load, seen: () => slow.calls.map(({ body }) => body.n) };
}

async function startMany(rig, count, caller = user("ann")) {
  const tasks = [];
  for (let n = 0; n < count; n++) tasks.push(await rig.start("flow", n, caller));
  return tasks;
}

const statusesOf = async (tasks) =>
  new Set(await Promise.all(tasks.map(async (task) => (await task.view()).status)));

const LIMITS = [
  ["runningTasks", { runningTasks: 1 }],
  ["a tool's rate", { rate: { concurrency: 1 } }],
];

test.for(LIMITS)(
  "a task that waits under %s sleeps, and asks its Gate once in five minutes",
  async ([, limit], { rig }) => {
    const acquire = vi.spyOn(Gate.prototype, "acquire");
    onTestFinished(() => acquire.mockRestore());
    oneAtATime(rig, 9 * MINUTE, limit);
    const [, , last] = await startMany(rig, 3);
    const asked = () => acquire.mock.calls.filter(([ticket]) => ticket.startsWith(last.id)).length;

    // An object has no `alarmAt` while its alarm is running.
    const queuedAt = rig.clock.time;
    await rig.clock.advance(1000);
    expect([last.object.alarmAt, asked()]).toEqual([queuedAt + 5 * MINUTE, 1]);
    for (let minute = 1; minute <= 17; minute++) {
      await rig.clock.advance(MINUTE);
      expect(last.object.alarmAt).toBeGreaterThan(rig.clock.time);
      last.object.crash();
      expect(asked()).toBe(1 + Math.floor(minute / 5));
    }
    expect((await last.rest()).status).toBe("done");
  },
);

test.for(LIMITS)(
  "under %s, the Gate wakes each task as the one before ends",
  async ([, limit], { rig }) => {
    const { seen, load } = oneAtATime(rig, 1000, limit);
    const tasks = await startMany(rig, 10);
    await rig.clock.advance(11_000);
    expect(await statusesOf(tasks)).toEqual(new Set(["done"]));
    expect([seen(), load.most]).toEqual([[...tasks.keys()], 1]);
  },
);

test.for(LIMITS)(
  "40 tasks that wait under %s keep their order through restarts of every object",
  async ([, limit], { rig }) => {
    const { seen } = oneAtATime(rig, 5000, limit);
    const tasks = await startMany(rig, 40);
    for (let restart = 0; restart < 15; restart++) {
      await rig.clock.advance(12_000);
      rig.deploy();
      for (const gate of rig.gates.values()) gate.crash();
    }
    await rig.clock.advance(2 * MINUTE);
    expect(await statusesOf(tasks)).toEqual(new Set(["done"]));
    expect([...new Set(seen())]).toEqual([...tasks.keys()]);
  },
);

test("a Gate that crashes at any one of its writes loses no task, and exceeds no limit", async ({
  rig,
}) => {
  const { load } = oneAtATime(rig, 1000);
  await rig.run("flow");
  const [gate] = rig.gates.values();
  for (let fatal = 0; fatal < 40; fatal++) {
    let writes = 0;
    gate.onWrite = () => writes++ === fatal && gate.crash();
    const tasks = await startMany(rig, 3);
    await rig.clock.advance(6 * MINUTE);
    expect([fatal, await statusesOf(tasks)]).toEqual([fatal, new Set(["done"])]);
  }
  expect(load.most).toBe(1);
});

test.for(LIMITS)("users take turns under %s", async ([, limit], { rig }) => {
  const { seen } = oneAtATime(rig, 1000, limit);
  await startMany(rig, 200);
  await rig.start("flow", "bob 1", user("bob"));
  await (await rig.start("flow", "bob 2", user("bob"))).rest();
  expect(seen().slice(0, 6)).toEqual([0, 1, 2, "bob 1", 3, "bob 2"]);
});

test.for(["cancelled", "deleted", "paused"])(
  "a queued task that is %s holds up none behind it",
  async (how, { rig }) => {
    const { seen } = oneAtATime(rig, 1000);
    const [, second, third] = await startMany(rig, 3);
    second.object.crash();
    if (how === "deleted") await second.object.instance.delete();
    else await second.try(how === "paused" ? "pause" : "cancel");
    await rig.clock.advance(2100);
    expect([seen(), (await third.look()).status]).toEqual([[0, 2], "done"]);
  },
);

test("a task that gets its permit at once is reported twice, and one that must wait is listed as queued", async ({
  rig,
}) => {
  oneAtATime(rig, MINUTE);
  const report = vi.spyOn(rig.tenant, "report");
  const tasks = await startMany(rig, 2);
  await rig.clock.advance(3 * MINUTE);
  const reportedOf = ({ id }) =>
    report.mock.calls.flatMap(([{ task }]) => (task.id === id ? task.status : []));
  expect(tasks.map(reportedOf)).toEqual([
    ["running", "done"],
    ["queued", "running", "done"],
  ]);
});
