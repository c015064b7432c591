import { addCounts, noCounts } from "../../src/task/views/tally.ts";
import { rangesOf } from "../../src/tenant/figures.ts";
import { clerk, expect, flow, seeded, status, test, user } from "../support/index.ts";

const DAY_MS = 86_400_000;

const statsOf = (rig, query) =>
  rig.tenant.stats.query({ from: rig.clock.time - 7 * DAY_MS, to: rig.clock.time + 1, ...query });

async function armsOf(rig, name) {
  for (let n = 0; n < 12; n++) await rig.run(name, "Hi.", user(`u${n}`));
  return Object.fromEntries(statsOf(rig, { by: "route" }).groups.map((arm) => [arm.name, arm]));
}

const routes = { pick: { split: { steady: 1, canary: 1 } } };

test("a turn counts for its arm, whatever model answered in the end", async ({ rig }) => {
  const canary = rig.model([status(401)], { fallback: "steady" });
  const agents = { clerk: { model: "pick", public: true } };
  rig.configure({ models: { steady: rig.model(["Hello."]), canary }, routes, agents });
  const arms = await armsOf(rig, "clerk");
  const failed = canary.requests.length;
  expect(failed).toBeGreaterThan(0);
  expect(arms).toMatchObject({
    "pick:canary": { turns: failed, modelFailures: failed, fallbacks: failed, fallbackRate: 1 },
    "pick:steady": { turns: 12 - failed, modelFailures: 0, fallbacks: 0, baseline: true },
  });
  expect(statsOf(rig, { by: "agent" }).total.unpricedCalls).toBe(12);
});

test("an arm on one node of a graph is charged the whole turn", async ({ rig }) => {
  const model = () => rig.model(["Hello."], { price: { input: 1, output: 1 } });
  rig.configure({
    models: { steady: model(), canary: model() },
    routes,
    agents: { fixed: { model: "steady" }, routed: { model: "pick" } },
    graphs: flow({ first: { agent: "fixed", next: "second" }, second: { agent: "routed" } }),
  });
  const [steady, canary] = Object.values(await armsOf(rig, "flow"));
  expect(canary.modelCalls).toBe(2 * canary.turns);
  expect(canary.costUsd / canary.turns).toBeCloseTo(steady.costUsd / steady.turns, 12);
});

test("a baseline must be one of its route's arms", ({ rig }) => {
  const models = { steady: rig.model([]), canary: rig.model([]) };
  const issues = rig.issuesIn({ models, routes: { pick: { ...routes.pick, baseline: "stedy" } } });
  expect(issues).toEqual([
    { path: "routes.pick.baseline", message: expect.stringContaining('"steady"') },
  ]);
});

test("days begin at midnight in the zone that is asked for", async ({ rig }) => {
  await rig.clock.advance(Date.parse("2027-03-15T03:30:00Z") - rig.clock.time);
  await rig.configure(clerk(rig.model(["Hello."]))).run("clerk");
  const dayIn = (timeZone) => statsOf(rig, { by: "agent", timeZone }).total.series[0].at;
  expect(dayIn(undefined)).toBe("2027-03-15T00:00:00.000Z");
  // Los Angeles put its clocks forward on that day.
  expect(dayIn("America/Los_Angeles")).toBe("2027-03-14T08:00:00.000Z");
});

test("two arms that are alike are seldom told apart, and two that differ are", () => {
  const random = seeded(1);
  function arm(doneShare, tokens) {
    const counts = noCounts();
    for (let turn = 0; turn < 200; turn++) {
      const inputTokens = -tokens * Math.log(1 - random());
      const squares = { turns: 1, tokens: inputTokens ** 2 };
      addCounts(counts, { turns: 1, done: Number(random() < doneShare), inputTokens, squares });
    }
    return rangesOf(counts);
  }
  const areApart = (one, other) => one[1] < other[0] || other[1] < one[0];
  for (const figure of ["completionRate", "tokensPerTurn"]) {
    const timesApart = (...canary) =>
      Array.from({ length: 100 }).filter(() =>
        areApart(arm(0.9, 1000)[figure], arm(...canary)[figure]),
      ).length;
    expect(timesApart(0.9, 1000)).toBeLessThan(4);
    expect(timesApart(0.7, 2000)).toBeGreaterThan(95);
  }
});
