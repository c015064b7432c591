// Runs 200 tasks under the real `wrangler dev`, through 10 kills of it and its workerd with SIGKILL.
// Each pays a service that takes no notice of keys. Staff settle a doubt from the service's books.
// Every fourth task is a graph that then fails, and must pay the money back, so kills find some of them unwinding.
// Few may run at once, so the kills also find most tasks asleep in a Gate's queue.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { call, clerk, flow, seeded } from "../src/testing/index.ts";
import { listen } from "../test/support/server.ts";
import { killableServer } from "./killed-server.ts";

const TASKS = 200;
const KILLS = 10;
const RUNNING_TASKS = 4;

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
const repayments: string[] = [];
const repay = world.service(
  ({ body }) => {
    repayments.push(body.order);
    return sleep(random() * 1500, { repaid: true });
  },
  { effect: "write", approval: "none" },
);
const input = { order: "${input}" };
const graphs = flow({
  pay: { tool: "pay", input, undo: { tool: "repay", input }, next: "refuse" },
  refuse: { fail: "Sold out." },
});

await using server = await killableServer();
try {
  await server.admin().configure({
    ...clerk(main, { pay, repay }),
    graphs,
    runningTasks: RUNNING_TASKS,
  });
  const ids: string[] = [];
  for (let kill = 0; kill < KILLS; kill++) {
    const starts = Array.from({ length: TASKS / KILLS }, (_, n) =>
      server
        .admin()
        .start((ids.length + n) % 4 === 0 ? "flow" : "clerk", `order-${ids.length + n}`),
    );
    ids.push(...(await Promise.all(starts)).map(({ id }) => id));
    await sleep(random() * 1500);
    await server.restart();
  }

  const admin = server.admin();

  const queued = (await server.listed(TASKS)).filter(({ status }) => status === "queued").length;
  assert.ok(queued > TASKS / 2, `Only ${queued} tasks were queued after the last kill.`);
  await server.untilAllRest(TASKS);
  const doubts = { pay: 0, repay: 0 };
  for (const id of ids) {
    let task = await admin.rest({ id });
    for (let [ask] = task.asks; ask; [ask] = task.asks) {
      const books = ask.tool === "pay" ? payments : repayments;
      task = await admin.answer(task, books.includes(ask.args.order) ? "happened" : "retry");
      doubts[ask.tool]++;
    }
    if (task.output === "Paid." || task.reason?.code === "refused") continue;
    const { events } = await admin.ok("GET", `/v1/tasks/${id}/events`);
    assert.fail(
      `A task is ${task.status}:\n${events.map((event) => JSON.stringify(event)).join("\n")}`,
    );
  }
  assert.deepEqual([payments.length, new Set(payments).size], [TASKS, TASKS]);
  assert.deepEqual([repayments.length, new Set(repayments).size], [TASKS / 4, TASKS / 4]);
  assert.ok(doubts.repay > 0, "No kill fell within an undo.");
  console.log(
    `${TASKS} tasks ended through ${KILLS} kills, with one payment each. ${queued} were queued after the last kill, ${doubts.pay} payments and ${doubts.repay} undos were in doubt, and ${main.requests.length - 1.5 * TASKS} model calls were made again.`,
  );
} finally {
  world.close();
}
