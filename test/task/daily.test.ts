import { budgetOfUser } from "../../src/task/driver/daily.ts";
import { DAY_MS } from "../../src/util/time.ts";
import { call, clerk, expect, never, staff, test, user } from "../support/index.ts";

const ann = user("ann");
const today = (rig, id = "tenant") =>
  rig.serviceObject("budget", id).db.prepare("SELECT * FROM days ORDER BY day DESC").get();

test("a user's budget stops them without asking, spares others, and is whole again the next day", async ({
  rig,
}) => {
  const main = rig.model((_request, n) => (n < 3 ? call("read", { n }) : "Done."));
  const read = rig.service(({ body }) => body);
  rig.configure({ ...clerk(main, { read }), userDaily: { modelCalls: 3 }, onLimit: "ask" });
  const task = await rig.run("clerk", "Go.", ann);
  expect([task.status, task.reason.code, main.requests.length]).toEqual([
    "stopped",
    "userDaily",
    3,
  ]);
  expect(await today(rig, budgetOfUser("ann"))).toMatchObject({
    modelCalls: 3,
    tokens: main.tokens,
  });
  for (const other of [user("bob"), ...Array(4).fill(staff("sam"))]) {
    expect((await rig.run("clerk", "Go.", other)).status).toBe("done");
  }
  await task.object.instance.delete();
  expect((await rig.run("clerk", "Go.", ann)).status).toBe("stopped");
  await rig.clock.advance(DAY_MS);
  expect((await rig.run("clerk", "Go.", ann)).status).toBe("done");
});

test("tasks at once wait for what others hold, and together use the budget up but no more", async ({
  rig,
}) => {
  const main = rig.model(
    () => rig.clock.sleep(1000).then(() => ({ text: "Done.", outputTokens: 100 })),
    {
      maxOutputTokens: 1000,
      price: { input: 0, output: 1000 },
    },
  );
  rig.configure({ ...clerk(main), daily: { costUsd: 2.05 } });
  const tasks = [];
  for (let n = 0; n < 20; n++) tasks.push(await rig.start("clerk", "Go.", user(`u${n}`)));
  for (const task of tasks) await task.rest();
  // Each call reserves $1 and costs $0.10, so eleven find room.
  expect(tasks.filter(({ status }) => status === "done")).toHaveLength(11);
  expect(new Set(tasks.map(({ reason }) => reason?.code))).toEqual(new Set([undefined, "daily"]));
  expect((await today(rig)).costUsd).toBeCloseTo(1.1);
});

test("one grant covers several calls, and a crash refunds nothing", async ({ rig }) => {
  const main = rig.model(
    (_request, n) => [call("read", { n }), call("read", { n }), never][n] ?? "Done.",
  );
  rig.configure({
    ...clerk(main, { read: rig.service(({ body }) => body) }),
    daily: { modelCalls: 1000 },
  });
  const task = await rig.start("clerk");
  expect([main.requests.length, (await today(rig)).modelCalls]).toEqual([3, 8]);
  task.object.crash();
  rig.serviceObject("budget", "tenant").crash();
  await task.rest();
  expect([task.status, (await today(rig)).modelCalls]).toEqual(["done", 9]);
});

test("while a budget cannot be reached, no call is made", async ({ rig }) => {
  const main = rig.model(["Done."]);
  rig.configure({ ...clerk(main), daily: { modelCalls: 10 } });
  const budget = rig.serviceObject("budget", "tenant");
  budget.instance.take = () => Promise.reject(new Error("It is down."));
  const task = await rig.start("clerk");
  await rig.clock.advance(60_000);
  expect(main.requests).toHaveLength(0);
  budget.crash();
  expect((await task.rest()).status).toBe("done");
});

test("visitors share one budget, and a fork counts against the tenant's newest", async ({
  rig,
}) => {
  const config = clerk(rig.model(["Hello."]), {}, { visitors: true });
  rig.configure({ ...config, visitors: { daily: { modelCalls: 1 } } });
  const first = await rig.run("clerk", "Hi.", user("visitor:1"));
  expect((await rig.run("clerk", "Hi.", user("visitor:2"))).reason.code).toBe("daily");
  expect((await rig.run("clerk", "Hi.", ann)).status).toBe("done");

  rig.configure({ ...config, daily: { modelCalls: 1 } });
  const ends = [await first.fork({ seq: 1 }), await first.fork({ seq: 1 })];
  expect(ends.map(({ status }) => status)).toEqual(["done", "stopped"]);
});

test("a budget needs a measure, and one in dollars needs prices", ({ rig }) => {
  const issues = (more) =>
    rig.issuesIn({ ...clerk(rig.model([])), ...more }).map(({ path }) => path);
  expect(issues({ daily: {} })).toEqual(["daily"]);
  expect(issues({ visitors: { daily: { costUsd: 1 } } })).toEqual(["visitors.daily.costUsd"]);
});
