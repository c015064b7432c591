import { expect } from "vitest";
import { call } from "../../src/testing/index.ts";
import { test } from "../support/hosted.ts";

const verdict = (topic, resolved) =>
  `Sure: ${JSON.stringify({ topic, resolved, reason: "So it reads." })}`;
const NONE = { open: 0, staff: 0, unresolved: 0, resolved: 0, answered: 0 };

/** Opens a shop whose conversations are reviewed a minute after they go quiet. */
async function reviewing(shop, answer, { script = () => "Hello.", model = {}, ...more } = {}) {
  const cheap = shop.world.model(answer, model);
  const review = { model: "cheap", afterSeconds: 60, topics: { returns: "Sending back." } };
  shop.open(script, { agent: { tools: ["hand_off"] } });
  await shop.ok("PUT", "/config", {
    ...shop.config,
    models: { ...shop.config.models, cheap },
    review,
    ...more,
  });
  const ann = await shop.tokenFor("ann");
  const start = (input) => shop.ok("POST", "/tasks", { agent: "clerk", input }, ann);
  return { cheap, ann, start, view: ({ id }) => shop.ok("GET", `/tasks/${id}`) };
}
const totalOf = async (shop) => (await shop.ok("GET", "/outcomes")).total;

test("a review decides a quiet task, lapses when it goes on, and is counted once", async ({
  shop,
}) => {
  const { cheap, ann, start, view } = await reviewing(shop, (_request, n) =>
    n === 0 ? verdict("Returns", true) : verdict("weather", false),
  );
  const task = await start("My kettle leaks.");
  const { updatedAt, outcome } = await view(task);
  expect(outcome).toBe("answered");
  await shop.clock.advance(60_000);
  expect(await view(task)).toMatchObject({
    outcome: "resolved",
    review: { topic: "returns" },
    updatedAt,
  });
  expect(JSON.stringify(await shop.ok("GET", "/tasks", undefined, ann))).not.toMatch(
    /outcome|review/,
  );
  expect((await shop.send("GET", "/tasks?outcome=resolved", undefined, ann)).status).toBe(403);

  await shop.ok("POST", `/tasks/${task.id}/messages`, { input: "It still does." }, ann);
  expect((await totalOf(shop)).outcomes).toEqual({ ...NONE, answered: 1 });
  await shop.clock.advance(3_600_000);
  expect(await shop.ok("GET", "/outcomes")).toMatchObject({
    groups: [{ name: "other", conversations: 1, reviewed: { unresolved: 1 } }],
  });
  expect(cheap.requests).toHaveLength(2);
});

test("a customer who writes during a review does not wait for it", async ({ shop }) => {
  const { cheap, ann, start, view } = await reviewing(shop, () => new Promise(() => {}));
  const task = await start("Hi.");
  await shop.clock.advance(60_000);
  expect(cheap.requests).toHaveLength(1);
  await shop.ok("POST", `/tasks/${task.id}/messages`, { input: "One more thing." }, ann);
  expect(await view(task)).toMatchObject({ status: "done", turn: 2, outcome: "answered" });
  await shop.ok("DELETE", `/tasks/${task.id}`);
});

test("a reply from staff during a review is delivered at once", async ({ shop }) => {
  const { cheap } = await reviewing(shop, () => new Promise(() => {}));
  await shop.mail(shop.post.letter("bob@customer.example", "Hi."));
  await shop.clock.advance(60_000);
  const [{ id }] = await shop.tasks();
  await shop.ok("POST", `/tasks/${id}/replies`, { text: "Sam here." });
  expect([cheap.requests.length, shop.post.sent.at(-1).text]).toEqual([1, "Sam here."]);
  await shop.ok("DELETE", `/tasks/${id}`);
});

test("a review is tried three times while its model is down, and once if it is garbled", async ({
  shop,
}) => {
  const { cheap, start, view } = await reviewing(shop, ({ prompt }) =>
    prompt.includes("DOWN") ? new Response("", { status: 503 }) : "It went well.",
  );
  const tasks = [await start("DOWN"), await start("Hi.")];
  await shop.clock.advance(86_400_000);
  expect(cheap.requests).toHaveLength(4);
  for (const task of tasks)
    expect(await view(task)).toMatchObject({ status: "done", outcome: "answered" });
});

test("reviews spend the tenant's daily budget, and stop when it is spent", async ({ shop }) => {
  const { cheap, start } = await reviewing(shop, () => verdict("returns", true), {
    daily: { modelCalls: 3 },
  });
  await start("Hi.");
  await start("Hi.");
  await shop.clock.advance(3_600_000);
  expect(cheap.requests).toHaveLength(1);
});

test("a wait for staff is counted, and the counts outlive their tasks", async ({ shop }) => {
  const { start, view } = await reviewing(shop, () => "", {
    script: ({ results }) =>
      results.length ? "Anything else?" : call("hand_off", { reason: "Angry." }),
  });
  const [helped, left] = [await start("A person."), await start("A person.")];
  await shop.clock.advance(600_000);
  const [ask] = (await view(helped)).asks;
  await shop.ok("POST", `/tasks/${helped.id}/asks/${ask.id}`, {
    decision: "reply",
    value: "Here.",
  });
  expect((await shop.tasks("waited=true&topic=(none)")).map(({ id }) => id)).toEqual([helped.id]);
  for (const { id } of [helped, left]) await shop.ok("DELETE", `/tasks/${id}`);
  const { outcomes, staffWait } = await totalOf(shop);
  expect(outcomes).toEqual({ ...NONE, staff: 1, unresolved: 1 });
  expect(staffWait.within.map(({ conversations }) => conversations)).toEqual([0, 0, 1, 1, 1, 1]);
});

test("a search finds the words of a title in any script, and the beginning of a user's id, page by page", async ({
  shop,
}) => {
  const { start } = await reviewing(shop, () => "");
  const maria = await shop.tokenFor("Maria");
  await shop.ok("POST", "/tasks", { agent: "clerk", input: "我的水壶漏水了" }, maria);
  const teapots = [await start("Where is my Teapot?"), await start('Two "teapots" OR none')];
  const titles = async (search) =>
    (await shop.tasks(`search=${encodeURIComponent(search)}`)).map(({ title }) => title);
  for (const search of ["mar", "水壶"]) expect(await titles(search)).toEqual(["我的水壶漏水了"]);
  expect(await titles('teapot "OR')).toEqual([teapots[1].title]);
  const first = await shop.ok("GET", "/tasks?search=teapot&limit=1");
  const second = await shop.ok("GET", `/tasks?search=teapot&limit=1&cursor=${first.cursor}`);
  expect([second.tasks[0].id, first.tasks[0].id, second.cursor]).toEqual([
    ...teapots.map(({ id }) => id),
    null,
  ]);
});
