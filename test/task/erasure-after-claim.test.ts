import { expect } from "vitest";
import { test } from "../support/hosted.ts";

test("erasing a visitor leaves a chat that they took into their account in the lists and the counts", async ({
  shop,
}) => {
  shop.open(["Hello."], { agent: { tools: ["hand_off"] } });
  const visitor = await shop.ok("POST", "/visitors", {});
  const { id } = await shop.ok("POST", "/tasks", { agent: "clerk", input: "Hi." }, visitor.token);
  const ann = await shop.tokenFor("ann");
  await shop.ok("POST", `/tasks/${id}/claim`, { visitorToken: visitor.token }, ann);

  expect(await shop.ok("DELETE", `/users/${visitor.user}`)).toMatchObject({ deleted: 0 });
  await shop.ok("POST", `/tasks/${id}/escalate`, {}, ann);

  expect((await shop.ok("GET", "/tasks", undefined, ann)).tasks).toMatchObject([{ id }]);
  expect(await shop.inbox()).toEqual([id]);
  expect((await shop.ok("GET", "/outcomes")).total.conversations).toBe(1);
});
