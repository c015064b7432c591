import { call, clerk, expect, staff, test, user } from "../support/index.ts";

const sam = staff("sam");
const logged = (rig, page = { limit: 99 }) => rig.tenant.audit.list(page);

test("what a task had yet to report is logged though it is deleted first, and a fork repeats nothing", async ({
  rig,
}) => {
  rig.configure(
    clerk(rig.model([call("pay"), "Paid."]), { pay: rig.service({}, { effect: "write" }) }),
  );
  const task = await rig.run("clerk", "Go.", user("ann"));
  await rig.clock.advance(10);
  rig.tenantIsDown = true;
  await task.answer("approve", {}, sam);
  await task.change("takeOver", { releaseAfterSeconds: 5 }, sam);
  await rig.clock.advance(6000);
  await task.fork({ seq: (await task.look()).seq });
  await task.object.instance.delete({ by: "sam" });
  rig.tenantIsDown = false;
  await rig.clock.advance(3_600_000);

  const { entries } = logged(rig);
  expect(entries.slice(0, 5)).toMatchObject([
    { action: "task.deleted", by: "sam", taskId: task.id },
    { action: "release", by: null },
    { action: "takeover", by: "sam" },
    { action: "ask.answered", by: "sam", decision: "approve", tool: "pay" },
    { action: "config.changed", by: "test" },
  ]);
  expect(logged(rig, { limit: 99, cursor: logged(rig, { limit: 2 }).cursor }).entries).toEqual(
    entries.slice(2),
  );
});
