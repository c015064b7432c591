// Counts what Cloudflare would bill for the shop's tickets.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { loadArticles } from "../test/support/server.ts";
import { workerd } from "./workerd.ts";

const TICKETS = 1000;
const MODEL_MS = 2000;
const QUESTIONS = [
  "Where is my order?",
  "How long is the warranty?",
  "Is the teapot in stock?",
  "Can I pay by card?",
];
/** One ticket in five, which waits for staff. */
const COMPLAINT = "This is unacceptable.";

/** USD, past the allowances of the paid plan. */
const PRICES = {
  "Worker requests": 0.3e-6,
  "object requests and alarms": 0.15e-6,
  "seconds that objects were busy": 0.128 * 12.5e-6,
  "rows written": 1e-6,
  "rows read": 0.001e-6,
  "MB stored, for a month": 0.2e-3,
};

export default async function cost() {
  await using shop = await workerd({ METERED: true, MODEL_MS });
  const { config } = await shop.ok("GET", "/v1/config");
  await shop.configure({ ...config, userRate: { perMinute: TICKETS } });
  await loadArticles(shop);
  await shop.ok("GET", "/meters");
  let requests = 0;
  await pLimit(40).map(Array(TICKETS).keys(), async (n) => {
    let task = await shop.run("support", QUESTIONS[n % 5] ?? COMPLAINT, {
      "troika-user": n % 5 ? `u${n}` : "ann",
    });
    requests++;
    if (task.status === "waiting") {
      task = await shop.answer(task, "reply", { value: "We are sorry." });
      requests += 2;
    }
    assert.equal(task.status, "done");
  });
  await sleep(2000);

  const meters = Object.values(await shop.ok("GET", "/meters"));
  const sum = (what) => meters.reduce((total, meter) => total + meter[what], 0);
  const counts = [
    requests,
    sum("requests"),
    sum("busyMs") / 1000,
    sum("rowsWritten"),
    sum("rowsRead"),
    sum("bytes") / 1e6,
  ];
  const lines = Object.entries(PRICES).map(([name, price], index) => [
    name,
    counts[index],
    price * counts[index],
  ]);
  for (const [name, count, usd] of lines)
    console.log(`${name}: ${Math.round(count)}, $${usd.toFixed(4)}`);
  console.log(
    `${TICKETS} tickets: $${lines.reduce((total, [, , usd]) => total + usd, 0).toFixed(3)}`,
  );
}
