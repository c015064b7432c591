// Whether a request has left depends on how far workerd reads its body ahead, which only workerd shows.

import { afterAll, beforeAll, expect, test } from "vitest";
import { clerk } from "../../src/testing/index.ts";
import { listen, startWorker } from "../support/server.ts";

let worker, world;

beforeAll(async () => {
  [worker, world] = await Promise.all([startWorker(), listen()]);
});
afterAll(async () => {
  await worker.close();
  world.close();
});

async function usageWith(model) {
  await worker.admin.configure(clerk(model));
  const task = await worker.admin.run("clerk");
  expect(task.reason.code).toBe("model");
  return task.usage;
}

test("a refused connection costs nothing", async () => {
  const gone = await listen();
  const model = gone.model(["Never."], { retries: 0 });
  gone.close();
  expect(await usageWith(model)).toMatchObject({ modelCalls: 0, inputTokens: 0 });
});

test("a provider that reads a request of known length, and hangs up, is charged", async () => {
  const model = world.model([() => Promise.reject(new Error("Hang up."))], { retries: 0 });
  expect((await usageWith(model)).inputTokens).toBeGreaterThan(0);
  expect(model.requests[0].headers.get("content-length")).toMatch(/^\d+$/);
});
