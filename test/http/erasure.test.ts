import { expect, test } from "vitest";
import { UserTasks } from "../../src/gate/user-tasks.ts";
import { ADMIN } from "../../src/http/auth.ts";
import { deleteTasksOf } from "../../src/http/users/delete.ts";
import { eraseFully } from "../../src/http/users/erasure.ts";
import { NO_TASK, refuse } from "../../src/task/access.ts";
import { FakeClock } from "../../src/testing/clock.ts";
import { FakeObject } from "../../src/testing/object.ts";
import { ok } from "../../src/util/json.ts";

/** A user with so many tasks, of which the newest are unsettled. Workerd would take minutes to make them. */
function userWith(count, unsettledCount) {
  const ids = Array.from({ length: count }, (_, index) => `task${1e4 + index}`);
  const [stored, listed] = [new Set(ids), new Set(ids)];
  const unsettled = new Set(ids.slice(0, unsettledCount));
  const ties = new FakeObject(new FakeClock(), (storage, clock) => new UserTasks(storage, clock));
  const gate = {
    tasksOf: (...request) => ties.instance.list(...request),
    forgetTasks: (...request) => ties.instance.forget(...request),
    skippedTasks: (user) => ties.instance.skipped(user),
    skipTasks: (...request) => ties.instance.skip(...request),
    clearSkippedTasks: (user) => ties.instance.clearSkipped(user),
  };
  const tenant = {
    tasks(_caller, { cursor = "", limit }) {
      const page = [...listed].filter((id) => id > cursor).slice(0, limit);
      return { tasks: page.map((id) => ({ id })), cursor: page[limit - 1] ?? null };
    },
    forget: (...gone) => gone.map((id) => listed.delete(id)),
    serve() {},
  };
  const task = (id) => ({
    delete() {
      if (unsettled.has(id)) return refuse("conflict", "A write is unsettled.");
      return stored.delete(id) ? undefined : NO_TASK;
    },
    perform() {},
  });

  let calls = 0;
  const counted = (stubOf) => ({ getByName: (name) => ++calls && stubOf(name) });
  const env = {
    TROIKA_GATE: counted(() => gate),
    TROIKA_TENANT: counted(() => tenant),
    TROIKA_TASK: counted(task),
  };
  async function erase() {
    calls = 0;
    const answer = await deleteTasksOf("ann", { env, caller: ADMIN, deployment: { features: [] } });
    expect(calls).toBeLessThan(1000);
    return ok(answer);
  }
  return { stored, unsettled, erase };
}

test("an erasure gets past more unsettled tasks than one request can visit", async () => {
  const { stored, unsettled, erase } = userWith(2000, 950);
  const { value } = await eraseFully({ erase, async waitFor() {} });
  expect([value.deleted, value.unsettled.length, value.more]).toEqual([1050, 950, false]);
  expect([new Set(value.unsettled), stored]).toEqual([unsettled, unsettled]);

  unsettled.clear();
  expect((await erase()).value).toEqual({ deleted: 900, unsettled: [], more: true });
  expect((await erase()).value).toEqual({ deleted: 50, unsettled: [], more: false });
});

test("an erasure waits for undos, and then asks again", async () => {
  const { unsettled, erase } = userWith(5, 2);
  const erased = await eraseFully({ erase, waitFor: async (id) => unsettled.delete(id) });
  expect(erased).toEqual(ok({ deleted: 5, unsettled: [], more: false }));
});
