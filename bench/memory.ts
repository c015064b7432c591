// The heap that a task holds while it waits for its model in round 200.
import { setTimeout as sleep } from "node:timers/promises";
import { configFor, provider } from "./provider.ts";
import { workerd } from "./workerd.ts";

const TASKS = 10;

export default async function memory() {
  await using model = await provider();
  await using worker = await workerd();
  const inspect = await worker.inspector();
  await worker.configure(configFor(model));
  async function heapWith(tasks) {
    const { hanging } = await model.stats();
    for (let n = hanging; n < tasks; n++) await worker.start("clerk", "rounds=200 hang");
    while ((await model.stats()).hanging < tasks) await sleep(100);
    await worker.ok("POST", "/collect");
    const { usedSize, backingStorageSize = 0 } = await inspect("Runtime.getHeapUsage");
    return usedSize + backingStorageSize;
  }
  const before = await heapWith(2);
  console.log(`${(((await heapWith(2 + TASKS)) - before) / TASKS / 1e6).toFixed(2)} MB a task`);
}
