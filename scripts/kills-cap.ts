// Races 200 chats for one cap under the real `wrangler dev`, through 10 kills. The service declines one
// payment in five, which gives its amount back. Staff settle a doubt from the service's books.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { call, clerk, seeded, status } from "../src/testing/index.ts";
import { listen } from "../test/support/server.ts";
import { killableServer } from "./killed-server.ts";

const CHATS = 200;
const KILLS = 10;
/** The cap has room for this many payments of 0.1, so it fills in the last rounds. */
const ROOM = 130;

const random = seeded(1);
const world = await listen();
const paid = new Set<string>();
let payments = 0;
const main = world.model(async ({ prompt, results }) => {
  await sleep(random() * 1000);
  return results.length > 0 ? "Done." : call("pay", { order: /order-\d+/.exec(prompt)?.[0] });
});
const pay = world.service(
  ({ body }) => {
    if (random() < 0.2) return status(402);
    paid.add(body.order);
    payments++;
    return sleep(random() * 500, { paid: true });
  },
  { effect: "write", approval: "none", caps: { all: { amount: 0.1, max: ROOM / 10 } } },
);

await using server = await killableServer();
try {
  await server.admin().configure(clerk(main, { pay }));
  const ids: string[] = [];
  for (let kill = 0; kill < KILLS; kill++) {
    const starts = Array.from({ length: CHATS / KILLS }, (_, n) =>
      server.admin().start("clerk", `order-${ids.length + n}`),
    );
    ids.push(...(await Promise.all(starts)).map(({ id }) => id));
    await sleep(random() * 1500);
    await server.restart();
  }
  await server.untilAllRest(CHATS);

  const admin = server.admin();
  let doubts = 0;
  for (const id of ids) {
    let task = await admin.rest({ id });
    for (; task.asks[0]; doubts++)
      task = await admin.answer(task, paid.has(task.asks[0].args.order) ? "happened" : "failed");
    assert.equal(task.status, "done");
  }
  const raced = payments;
  assert.ok(raced <= ROOM, `${raced} payments passed a cap of ${ROOM}.`);

  // Whatever was taken and not paid must have been given back, so further chats fill the cap exactly.
  for (let more = 0; more < 2 * (ROOM - raced) + 10; more++)
    await admin.run("clerk", `order-${CHATS + more}`);
  assert.deepEqual([payments, paid.size], [ROOM, ROOM]);
  console.log(
    `${CHATS} chats raced for ${ROOM} payments through ${KILLS} kills, and made ${raced}. ${doubts} were in doubt. Further chats then filled the cap exactly.`,
  );
} finally {
  world.close();
}
