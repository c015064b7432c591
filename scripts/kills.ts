// Runs 200 tasks under the real `wrangler dev`, through 10 kills of it and its workerd with SIGKILL.
// Each pays a service that takes no notice of keys. Staff settle a doubt from the service's books.
// Few may run at once, so the kills also find most tasks asleep in a Gate's line.

import assert from "node:assert/strict";
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isAtRest } from "../src/task/status.ts";
import { call, clerk, seeded } from "../src/testing/index.ts";
import { wranglerDev } from "../test/support/dev.ts";
import { client, listen } from "../test/support/server.ts";

const TASKS = 200;
const KILLS = 10;
const RUNNING_TASKS = 4;
const KEY = "kills";

const random = seeded(1);
const world = await listen();
const payments: string[] = [];
const main = world.model(async ({ prompt, results }) => {
  await sleep(random() * 1000);
  return results.length > 0 ? "Paid." : call("pay", { order: /order-\d+/.exec(prompt)?.[0] });
});
const pay = world.service(
  ({ body }) => {
    payments.push(body.order);
    return sleep(random() * 1500, { paid: true });
  },
  { effect: "write", approval: "none" },
);

using storage = mkdtempDisposableSync(join(tmpdir(), "troika-"));
const serve = () =>
  wranglerDev({
    args: [
      "--persist-to",
      storage.path,
      "--var",
      `TROIKA_ADMIN_KEY:${KEY}`,
      "--env-file",
      "/dev/null",
    ],
  });
let dev = await serve();
try {
  await client(dev.url, KEY).configure({ ...clerk(main, { pay }), runningTasks: RUNNING_TASKS });
  const ids: string[] = [];
  for (let kill = 0; kill < KILLS; kill++) {
    const starts = Array.from({ length: TASKS / KILLS }, (_, n) =>
      client(dev.url, KEY).start("clerk", `order-${ids.length + n}`),
    );
    ids.push(...(await Promise.all(starts)).map(({ id }) => id));
    await sleep(random() * 1500);
    await dev.kill();
    dev = await serve();
    // Time for one call to end. A task that five kills in a row all cut off fails as crashLoop.
    await sleep(1500);
  }

  // No task is sent a request until the list shows that all have gone on by themselves.
  const admin = client(dev.url, KEY);
  const listed = async () => (await admin.ok("GET", `/v1/tasks?limit=${TASKS}`)).tasks;
  const queued = (await listed()).filter(({ status }) => status === "queued").length;
  assert.ok(queued > TASKS / 2, `Only ${queued} tasks were queued after the last kill.`);
  const atRest = async () => (await listed()).filter(({ status }) => isAtRest(status)).length;
  for (let waits = 0; (await atRest()) < TASKS; waits++) {
    assert.ok(waits < 240, "Some tasks did not go on by themselves.");
    await sleep(1000);
  }
  let doubts = 0;
  for (const id of ids) {
    let task = await admin.rest({ id });
    const [ask] = task.asks;
    if (ask)
      task = await admin.answer(task, payments.includes(ask.args.order) ? "happened" : "retry");
    if (ask) doubts++;
    if (task.output === "Paid.") continue;
    const { events } = await admin.ok("GET", `/v1/tasks/${id}/events`);
    assert.fail(
      `A task is ${task.status}:\n${events.map((event) => JSON.stringify(event)).join("\n")}`,
    );
  }
  assert.deepEqual([payments.length, new Set(payments).size], [TASKS, TASKS]);
  console.log(
    `${TASKS} tasks ended through ${KILLS} kills, with one payment each. ${queued} were queued after the last kill, ${doubts} writes were in doubt, and ${main.requests.length - 2 * TASKS} model calls were made again.`,
  );
} finally {
  await dev.kill();
  world.close();
}
