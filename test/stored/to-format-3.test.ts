import { DAY_MS } from "../../src/util/time.ts";
import { ADMIN, call, clerk, expect, test, user } from "../support/index.ts";

/** Makes the Tenant as format 2 stored it, so that its next start migrates it. */
function downgradeTenant({ tenantObject }) {
  for (const index of ["by_channel", "by_contact", "by_outcome", "by_topic", "that_waited"])
    tenantObject.db.exec(`DROP INDEX tasks_${index}`);
  for (const column of ["channel", "contact", "outcome", "topic", "waited", "teams"])
    tenantObject.db.exec(`ALTER TABLE tasks DROP COLUMN ${column}`);
  tenantObject.db.exec(
    `DROP TABLE titles; DROP TABLE outcomes; UPDATE tasks SET report = json_remove(report, '$.task.outcome')`,
  );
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

test("a task of format 2 is counted once, and found by its title", async ({ rig }) => {
  const task = await rig.configure(clerk(rig.model(["Hi."]))).run("clerk", "My samovar leaks.");
  downgradeTenant(rig);
  rig.tenant.index.tasks(ADMIN, { limit: 9 });
  await rig.clock.advance(600_000);
  const period = { from: rig.clock.now() - DAY_MS, to: rig.clock.now(), by: "agent" };
  expect(rig.tenant.callPart("outcomes", "query", [period]).total).toMatchObject({
    conversations: 1,
    outcomes: { answered: 1 },
  });
  expect(rig.tenant.index.tasks(ADMIN, { limit: 9, search: "samovar" }).tasks).toMatchObject([
    { id: task.id },
  ]);
});

test("a task that format 2 left in no list is listed again", async ({ rig }) => {
  const task = await rig.configure(clerk(rig.model(["Hi."]))).run("clerk");
  rig.tenant.index.forget(task.id);
  downgradeTenant(rig);
  expect(rig.tenant.index.tasks(ADMIN, { limit: 9 }).tasks).toEqual([]);
  await rig.clock.advance(600_000);
  expect(rig.tenant.index.tasks(ADMIN, { limit: 9 }).tasks).toMatchObject([{ id: task.id }]);
});

/** Marks a task as stored in format 2, after `statements` have undone what format 3 changed in it. */
function downgradeTask({ object }, statements) {
  object.db.exec(`${statements}; UPDATE meta SET value = 2 WHERE key = 'format'`);
  object.crash();
}

test("a side call that format 1 gave to an agent is stopped", async ({ rig }) => {
  const pay = rig.service({}, { effect: "write", approval: "staff" });
  const task = await rig.configure(clerk(rig.model([call("pay")]), { pay })).run("clerk");
  task.isFromEarlierRelease = true;
  downgradeTask(
    task,
    `UPDATE journal SET events = replace(events, '"origin":', '"aside":true,"origin":')`,
  );
  await task.object.instance.nudge();
  await rig.clock.advance(1000);
  expect(await task.look()).toMatchObject({ status: "failed", asks: [] });
  expect(pay.calls).toEqual([]);
});

test("a reply that staff sent with a key before the upgrade is not sent again after it", async ({
  rig,
}) => {
  const task = await rig.configure(clerk(rig.model(["Hi."]))).run("clerk");
  const reply = (key) =>
    task.object.instance.perform("reply", ADMIN, { text: key, once: { key, hash: "h" } });
  const sent = [await reply("first"), await reply("second")];
  downgradeTask(
    task,
    `INSERT INTO requests SELECT key || ' seq', seq, NULL FROM requests;
    INSERT INTO requests SELECT (value ->> 0) || ' seq', value ->> 2, NULL FROM meta WHERE key = 'firstRequest';
    UPDATE meta SET value = json_remove(value, '$[2]') WHERE key = 'firstRequest';
    ALTER TABLE requests DROP COLUMN seq`,
  );
  expect([await reply("first"), await reply("second")]).toEqual(sent);
});

test("an archive with words of staff in it is renamed, and its task still replays", async ({
  rig,
}) => {
  const context = { strategy: "recall", maxTokens: 2000 };
  const main = rig.model(() => "Noted.");
  const task = await rig.configure(clerk(main, {}, { context })).run("clerk", "Hi.", user("ann"));
  await task.change("reply", { text: "Let me see." });
  for (let n = 0; n < 8; n++)
    await task.change("send", { input: `${n} ${"word ".repeat(300)}` }, user("ann"));
  const query =
    "SELECT substr(name, 2) AS id FROM texts WHERE name LIKE '=%' AND text LIKE '%isByStaff%'";
  const stored = task.object.db.prepare(query).all();
  expect(stored).not.toEqual([]);
  const before = await task.events();
  const renames = stored.map(
    ({ id }) => `UPDATE journal SET events = replace(events, '${id}', 'old${id}');
      UPDATE texts SET name = '=old${id}', text = replace(text, 'isByStaff', 'isStaffs') WHERE name = '=${id}'`,
  );
  downgradeTask(task, renames.join(";"));
  expect(await task.events()).toEqual(before);
});
