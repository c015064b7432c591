import { DAY_MS } from "../../src/util/time.ts";
import { clerk, expect, staff, test, user } from "../support/index.ts";

const ann = user("ann");

function open(rig, more = {}) {
  const main = rig.model((_request, n) => `Reply ${n}.`);
  const hook = rig.service({});
  const webhooks = [{ url: hook.url, secret: "whsec_c2VjcmV0", events: ["message.added"] }];
  rig.configure({
    ...clerk(main, {}, { followUp: { afterSeconds: 86_400, input: "THE-CUE" }, ...more }),
    webhooks,
  });
  return { main, hook };
}

test("a task sleeps until its follow-up, which comes once for each silence, and reaches histories and webhooks", async ({
  rig,
}) => {
  const { main, hook } = open(rig);
  const task = await rig.run("clerk", "Help.", ann);
  await rig.clock.advance(1000);
  expect(task.object.alarmAt).toBe(Date.parse(task.updatedAt) + DAY_MS);
  task.object.crash();
  await rig.clock.advance(9 * DAY_MS);
  expect([
    main.requests.length,
    task.object.willWake,
    hook.calls.at(-1).body.data.message.content,
  ]).toEqual([2, false, "Reply 1."]);
  const history = JSON.stringify(await task.query("historyPage", {}, ann));
  expect(history).toContain("Reply 1.");
  expect(history + JSON.stringify(await task.events(undefined, ann))).not.toContain("THE-CUE");

  await task.say("Still broken.", {}, ann);
  await rig.clock.advance(9 * DAY_MS);
  expect(main.requests).toHaveLength(4);
});

test("the silence begins anew when staff hand back", async ({ rig }) => {
  const { main } = open(rig);
  const task = await rig.run("clerk", "Help.", ann);
  await task.change("takeOver", { releaseAfterSeconds: 3 * 86_400 }, staff("sam"));
  await rig.clock.advance(3.5 * DAY_MS);
  expect(main.requests).toHaveLength(1);
  await rig.clock.advance(DAY_MS);
  expect(main.requests).toHaveLength(2);
});

test.for([
  ["the user is blocked", (rig) => rig.tenant.restrict("ann", "blocked", "admin")],
  ["the config has dropped it", (rig) => open(rig, { followUp: undefined })],
])("there is none if %s meanwhile", async ([, change], { rig }) => {
  open(rig);
  const task = await rig.run("clerk", "Help.", ann);
  change(rig);
  await rig.clock.advance(2 * DAY_MS);
  expect([(await task.look()).turn, task.object.willWake]).toEqual([1, false]);
});

test("it waits for a Tenant that is down", async ({ rig }) => {
  open(rig);
  const task = await rig.run("clerk", "Help.", ann);
  rig.tenantIsDown = true;
  await rig.clock.advance(DAY_MS + 100_000);
  rig.tenantIsDown = false;
  expect((await task.look()).turn).toBe(1);
  await rig.clock.advance(100_000);
  expect((await task.look()).turn).toBe(2);
});
