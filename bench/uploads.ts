// The most memory that ten uploads of 8 MiB hold at once, from their requests to their model calls.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { clerk } from "../src/testing/index.ts";
import { listen } from "../test/support/server.ts";
import { workerd } from "./workerd.ts";

const UPLOADS = 10;

export default async function uploads() {
  const world = await listen();
  await using worker = await workerd();
  const inspect = await worker.inspector();
  // The model answers only once it has all ten, so every task is at work together.
  const all = Promise.withResolvers();
  const script = (_request, n) =>
    (n === UPLOADS - 1 && all.resolve()) || all.promise.then(() => "Seen.");
  await worker.configure(clerk(world.model(script, { accepts: ["image"] }), {}, { files: true }));
  async function heldMb() {
    await worker.ok("POST", "/collect");
    const { usedSize, backingStorageSize = 0 } = await inspect("Runtime.getHeapUsage");
    return (usedSize + backingStorageSize) / 1e6;
  }

  const before = await heldMb();
  const sent = Array.from({ length: UPLOADS }, () => {
    const files = [
      { name: "a.png", type: "image/png", data: randomBytes(8 * 2 ** 20).toString("base64") },
    ];
    return worker.ok("POST", "/v1/tasks?wait=60", { agent: "clerk", input: "See.", files });
  });
  const ended = Promise.all(sent);
  let tasks;
  let most = before;
  for (; !tasks; tasks = await Promise.race([ended, sleep(10)]))
    most = Math.max(most, await heldMb());
  world.close();
  assert.ok(tasks.every(({ status }) => status === "done"));
  console.log(`At most ${most.toFixed(0)} MB, of which ${before.toFixed(0)} were held before`);
}
