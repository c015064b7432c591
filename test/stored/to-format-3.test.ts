import { DAY_MS } from "../../src/util/time.ts";
import { ADMIN, call, clerk, expect, test, user } from "../support/index.ts";

/** Makes the Tenant as format 2 stored it, so that its next start migrates it. */
function downgradeTenant({ tenantObject }) {
  tenantObject.db.exec(`DROP TABLE revisits; ALTER TABLE configs DROP COLUMN overrode;
    ALTER TABLE counted RENAME COLUMN key TO turn;
    DELETE FROM meta WHERE key = 'deployedText'; DELETE FROM sources WHERE version = 'deployed'; UPDATE meta SET value = 2 WHERE key = 'format'`);
  tenantObject.crash();
}

test("a user's approval that is open at the upgrade has a day from then, though nobody opens its task", async ({
  rig,
}) => {
  const pay = rig.service({}, { effect: "write", approval: "user" });
  const task = await rig
    .configure(clerk(rig.model([call("pay"), "Too late."]), { pay }))
    .run("clerk", "Pay.", user("ann"));
  task.object.db.exec(`UPDATE meta SET value = 2 WHERE key = 'format'; DELETE FROM texts WHERE name = 'snapshot';
    UPDATE journal SET events = replace(events, ',"expiresAt":${Date.parse(task.asks[0].expiresAt)}', '');`);
  task.object.setAlarm(undefined);
  task.object.crash();
  rig.tenantObject.db.exec("UPDATE tasks SET due = NULL");
  await rig.clock.advance(100 * DAY_MS);

  downgradeTenant(rig);
  expect(rig.tenant.index.asks(ADMIN, { limit: 9 }).asks).toHaveLength(1);
  await rig.clock.advance(0.9 * DAY_MS);
  expect(rig.tenant.index.asks(ADMIN, { limit: 9 }).asks).toHaveLength(1);
  await rig.clock.advance(0.2 * DAY_MS);
  expect([rig.tenant.index.asks(ADMIN, { limit: 9 }).asks, pay.calls]).toEqual([[], []]);
});

test("a task that format 2 left in no list is listed again", async ({ rig }) => {
  const task = await rig.configure(clerk(rig.model(["Hi."]))).run("clerk");
  rig.tenant.index.forget(task.id);
  downgradeTenant(rig);
  expect(rig.tenant.index.tasks(ADMIN, { limit: 9 }).tasks).toEqual([]);
  await rig.clock.advance(600_000);
  expect(rig.tenant.index.tasks(ADMIN, { limit: 9 }).tasks).toMatchObject([{ id: task.id }]);
});
