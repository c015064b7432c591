import { latestTick, tickAfter } from "../../src/util/cron.ts";
import { DAY_MS, HOUR_MS, iso } from "../../src/util/time.ts";
import { expect, flow, test } from "../support/index.ts";

const open = (rig, schedule = {}) =>
  rig.configure({
    graphs: flow({ a: { value: "${input}" } }, { public: false }),
    schedules: { daily: { cron: "0 9 * * *", agent: "flow", input: "${now}", ...schedule } },
  });
const ticksOf = async (rig) =>
  Promise.all(rig.tasks.map(async (task) => (await task.look()).output.slice(0, 16)));

test("each tick starts one task, wherever the Tenant crashes", async ({ rig }) => {
  open(rig);
  rig.tenantObject.onWrite = () => rig.random() < 0.2 && rig.tenantObject.crash();
  await rig.clock.advance(20 * DAY_MS);
  const ticks = await ticksOf(rig);
  expect([ticks.length, new Set(ticks).size, ticks[0]]).toEqual([20, 20, "2026-12-10T09:00"]);
  expect(rig.tenant.schedules.list()).toMatchObject([
    { next: "2026-12-30T09:00:00.000Z", lastTask: rig.tasks[19].id },
  ]);
});

test("of the ticks that were missed, the latest runs, and a removed schedule runs no more", async ({
  rig,
}) => {
  open(rig);
  rig.clock.time += 5 * DAY_MS;
  await rig.clock.advance(HOUR_MS);
  rig.configure({});
  await rig.clock.advance(5 * DAY_MS);
  expect([await ticksOf(rig), rig.tenantObject.willWake]).toEqual([["2026-12-14T09:00"], false]);
  expect(latestTick({ cron: "* * * * * *", timeZone: "UTC" }, 1000, 400 * DAY_MS + 500)).toBe(
    400 * DAY_MS,
  );
});

test.for([
  ["0 9 * * *", "2027-03-27", ["27T08:00", "28T07:00", "29T07:00"]],
  ["30 2 * * *", "2027-03-27", ["27T01:30", "28T01:00", "29T00:30"]],
  ["30 2 * * *", "2027-10-30", ["30T00:30", "31T00:30", "01T01:30"]],
])("%s in Berlin runs once a day as the clocks change after %s", ([cron, day, expected]) => {
  // Every ten minutes is tried as the present, since a restart may fall at any of them.
  const ticks = new Set();
  for (let now = Date.parse(day); ticks.size < 3; now += HOUR_MS / 6)
    ticks.add(iso(tickAfter({ cron, timeZone: "Europe/Berlin" }, now)).slice(8, 16));
  expect([...ticks]).toEqual(expected);
});

test("a tick that can start no task says why", async ({ rig }) => {
  open(rig, { input: "${user.claims.lacking}" });
  await rig.clock.advance(DAY_MS);
  expect(rig.tenant.schedules.list()).toMatchObject([
    { problem: expect.stringContaining("lacking"), next: "2026-12-11T09:00:00.000Z" },
  ]);
});

test.for(["@daily", "0 9 30 2 *", "61 * * * *", "2027-01-01T00:00:00", "* * * * * * *"])(
  "the cron %s is refused",
  (cron, { rig }) => {
    expect(
      rig.issuesIn({
        graphs: flow({ a: { value: 1 } }),
        schedules: { s: { cron, agent: "flow" } },
      }),
    ).toMatchObject([{ path: "schedules.s.cron" }]);
  },
);
