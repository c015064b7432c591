import { call, clerk, expect, status, test, user } from "../support/index.ts";

const HOUR_MS = 3_600_000;

const statsOf = (rig, query = {}) =>
  rig.tenant.stats.query({
    from: rig.clock.time - 48 * HOUR_MS,
    to: rig.clock.time + 1,
    by: "agent",
    ...query,
  });

const groupsOf = (rig, by) =>
  Object.fromEntries(statsOf(rig, { by }).groups.map((each) => [each.name, each]));

test("statistics say how turns ended, who was needed, and how tools fared", async ({ rig }) => {
  const scripts = {
    plain: ["Hello."],
    pay: [call("pay"), "Paid."],
    loop: [call("broken"), call("broken"), call("broken")],
  };
  const main = rig.model(
    ({ messages, results }) => scripts[/^\w+/.exec(messages[0].content)[0]][results.length],
    {
      price: { input: 1, output: 2 },
    },
  );
  rig.configure(
    clerk(main, { pay: rig.service({}, { effect: "write" }), broken: rig.service(status(404)) }),
  );
  const tasks = [
    await rig.run("clerk", "plain"),
    await rig.run("clerk", "plain"),
    await rig.run("clerk", "loop"),
  ];
  tasks.push(await (await rig.run("clerk", "pay")).answer("approve"));

  const { total } = statsOf(rig);
  expect(total).toMatchObject({
    turns: 4,
    completionRate: 3 / 4,
    unaidedRate: 2 / 4,
    roundsPerTurn: 7 / 4,
    toolSuccessRate: 1 / 4,
    reasons: { repeats: 1 },
  });
  expect(total.inputTokens + total.outputTokens).toBe(main.tokens);
  expect(total.costUsd).toBeCloseTo(
    tasks.reduce((sum, { usage }) => sum + usage.costUsd, 0),
    9,
  );
  expect(groupsOf(rig, "tool")).toMatchObject({
    pay: { toolSuccessRate: 1 },
    broken: { toolSuccessRate: 0 },
  });
});

test("a canary stands beside its baseline, by model and by config version", async ({ rig }) => {
  const models = { main: rig.model(["Fine."]), candidate: rig.model([status(400)]) };
  const split = (candidate) => ({
    models,
    routes: { strong: { split: { main: 100 - candidate, candidate } } },
    agents: { clerk: { model: "strong", public: true } },
  });
  for (const share of [0, 50]) {
    rig.configure(split(share));
    for (let n = 0; n < 20; n++) await rig.run("clerk", "Hi.", user(`u${n}`));
  }
  const unlucky = models.candidate.requests.length;
  expect(groupsOf(rig, "model")).toMatchObject({
    main: { turns: 40 - unlucky, completionRate: 1 },
    candidate: { turns: unlucky, completionRate: 0, reasons: { model: unlucky } },
  });
  const rates = Object.values(groupsOf(rig, "configVersion")).map((each) => each.completionRate);
  expect(rates).toEqual([1, (20 - unlucky) / 20]);
});

test("percentiles are right to within 5%, and a period has only its own turns", async ({ rig }) => {
  const main = rig.model((_request, n) => rig.clock.sleep((n + 1) * 1000).then(() => "Done."));
  rig.configure(clerk(main));
  for (let n = 0; n < 20; n++) await rig.run("clerk");
  const { p50Ms, p95Ms } = statsOf(rig).total;
  expect(Math.abs(p50Ms / 10_000 - 1)).toBeLessThan(0.05);
  expect(Math.abs(p95Ms / 19_000 - 1)).toBeLessThan(0.05);

  await rig.clock.advance(5 * HOUR_MS);
  await rig.run("clerk");
  expect(statsOf(rig).total.series.map(({ turns }) => turns)).toEqual([20, 1]);
  expect(statsOf(rig, { from: rig.clock.time - HOUR_MS }).total.turns).toBe(1);
  expect(statsOf(rig, { agent: "other" }).total).toMatchObject({ turns: 0, completionRate: null });
});

test("a turn counts once, even if its task crashes after telling the Tenant", async ({ rig }) => {
  rig.configure(clerk(rig.model(["Done."])));
  const task = await rig.accept("clerk");
  task.object.onWrite = () => {
    if (statsOf(rig).total.turns === 0) return;
    task.object.onWrite = () => {};
    task.object.crash();
  };
  await task.rest();
  await (await task.fork({ seq: 3 })).rest();
  expect(statsOf(rig).total.turns).toBe(1);
});
