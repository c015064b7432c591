import { expect } from "vitest";
import { clerk } from "../../src/testing/index.ts";
import { test } from "../support/chats.ts";
import { client } from "../support/server.ts";

async function visit({ admin, world }) {
  await admin.configure({
    ...clerk(world.model(["Hello."]), {}, { visitors: true }),
    visitors: { daily: { modelCalls: 100 } },
  });
  const { token, user } = await client(admin.url).ok("POST", "/v1/visitors", {});
  const guest = client(admin.url, token);
  return { guest, user, task: await guest.run("clerk") };
}

const statusOf = async (caller, { id }) => (await caller.send("GET", `/v1/tasks/${id}`)).status;

test("an erasure follows a claim, forks included, and never a claim that was refused", async ({
  shop,
}) => {
  const { admin } = shop;
  const [{ guest, user, task }, other] = [await visit(shop), await visit(shop)];
  const fork = await admin.ok("POST", `/v1/tasks/${task.id}/fork?wait=20`, { seq: task.seq });
  await expect
    .poll(async () => (await admin.ok("GET", `/v1/tasks?user=${user}`)).tasks.length)
    .toBe(2);
  const cat = await admin.as("cat");
  const claim = async ({ id }, visitorToken) =>
    (await cat.send("POST", `/v1/tasks/${id}/claim`, { visitorToken })).status;

  expect([
    await claim(task, "junk"),
    await claim(other.task, guest.token),
    await claim(task, guest.token),
  ]).toEqual([403, 404, 200]);
  expect(await admin.ok("DELETE", `/v1/users/${user}`)).toMatchObject({ deleted: 0 });
  expect(await statusOf(cat, task)).toBe(200);
  await admin.ok("DELETE", "/v1/users/cat");
  expect(await Promise.all([task, fork, other.task].map((each) => statusOf(admin, each)))).toEqual([
    404, 404, 200,
  ]);
});

test("a renewed token reaches the visitor's chats, and a revoke ends it too", async ({ shop }) => {
  const { guest, user, task } = await visit(shop);
  const renewed = client(guest.url, (await guest.ok("POST", "/v1/visitors/renew")).token);
  expect(await statusOf(renewed, task)).toBe(200);
  expect((await shop.ann.send("POST", "/v1/visitors/renew")).status).toBe(403);
  await shop.admin.ok("POST", `/v1/users/${user}/revoke`);
  expect(await statusOf(renewed, task)).toBe(401);
});
