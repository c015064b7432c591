// Outcomes and backtests stay right where features meet.

import { expect } from "vitest";
import { runBacktest } from "../../src/features/backtest/report.ts";
import { call } from "../../src/testing/index.ts";
import { test } from "../support/hosted.ts";

const refunding = ({ messages }) =>
  messages.at(-1).role === "user"
    ? call("refund", { amount: Number(messages.at(-1).content) })
    : "Done.";
const begin = async (shop, input, agent = "clerk") =>
  shop.ok("POST", "/tasks", { agent, input }, await shop.tokenFor("ann"));
const backtest = (shop, refund?) =>
  runBacktest(
    () =>
      shop.ok("POST", "/backtests", {
        sum: "args.amount",
        config: refund
          ? { ...shop.config, tools: { refund: { ...shop.config.tools.refund, ...refund } } }
          : shop.config,
      }),
    () => {},
  );
const caps = { all: { amount: "${args.amount}", max: 100 } };

test("the same config changes nothing, though staff edited a call down", async ({ shop }) => {
  const refund = shop.world.service({}, { effect: "write", caps });
  shop.open(refunding, { tools: { refund } });
  await shop.decide(await begin(shop, "90"), "approve", { amount: 10 });
  await shop.decide(await begin(shop, "50"), "approve");
  expect(refund.calls.length).toBe(2);
  expect((await backtest(shop)).changes).toEqual([]);
});

test("a new rule is tried on the arguments that were sent", async ({ shop }) => {
  const refund = shop.world.service({}, { effect: "write" });
  shop.open(refunding, { tools: { refund } });
  await shop.decide(await begin(shop, "50"), "approve", { amount: 5000 });
  expect((await backtest(shop, { require: "args.amount <= 200" })).sums).toEqual({
    "asked>refused": 5000,
  });
});

test("dropping a permission shows the calls that it refused", async ({ shop }) => {
  const refund = shop.world.service(
    {},
    { effect: "write", approval: "none", permissions: ["refunds"] },
  );
  const graphs = {
    g: { public: true, start: "r", nodes: { r: { tool: "refund", input: { amount: 5 } } } },
  };
  shop.open(refunding, { tools: { refund }, graphs });
  await begin(shop, "50", "g");
  const report = await backtest(shop, { permissions: [] });
  expect([report.calls, report.changes]).toMatchObject([1, [{ was: "refused", now: "sent" }]]);
});

test("the same config changes nothing, though two approvals were open at once under a cap", async ({
  shop,
}) => {
  const refund = shop.world.service({}, { effect: "write", caps });
  shop.open(refunding, { tools: { refund } });
  const [a, b] = [await begin(shop, "60"), await begin(shop, "60")];
  for (const task of [b, a])
    if ((await shop.view(task)).asks.length) await shop.decide(task, "approve");
  expect((await backtest(shop)).changes).toEqual([]);
});

test("the same config changes nothing, though a call was rejected after a later one took the cap", async ({
  shop,
}) => {
  const refund = shop.world.service({}, { effect: "write", caps, askWhen: "args.amount > 55" });
  shop.open(refunding, { tools: { refund } });
  const a = await begin(shop, "60");
  await begin(shop, "50");
  await shop.decide(a, "reject");
  expect((await backtest(shop)).changes).toEqual([]);
});

test("the same config changes nothing, though an undo took a call back", async ({ shop }) => {
  const write = { effect: "write", approval: "none" };
  const tools = {
    refund: shop.world.service({}, { ...write, caps }),
    unpay: shop.world.service({}, write),
    ship: shop.world.service(() => new Response("No.", { status: 400 }), write),
  };
  const nodes = {
    pay: {
      tool: "refund",
      input: { amount: 90 },
      undo: { tool: "unpay", input: {} },
      next: "ship",
    },
    ship: { tool: "ship", input: {} },
  };
  shop.open(refunding, { tools, graphs: { g: { public: true, start: "pay", nodes } } });
  await begin(shop, "x", "g");
  await begin(shop, "50");
  expect((await backtest(shop)).changes).toEqual([]);
});

const rate = async (shop, task, rating) =>
  shop.ok(
    "POST",
    `/tasks/${task.id}/feedback`,
    { messageId: (await shop.messagesOf(task)).at(-1).id, rating },
    await shop.tokenFor("ann"),
  );

test("a follow-up that nobody answers does not wipe out a thumb down", async ({ shop }) => {
  shop.open(() => "Anything else?", {
    agent: { followUp: { afterSeconds: 600, input: "Check in." } },
  });
  const task = await begin(shop, "Help.");
  await rate(shop, task, "down");
  expect((await shop.view(task)).outcome).toBe("unresolved");
  await shop.clock.advance(3_600_000);
  expect((await shop.view(task)).outcome).toBe("unresolved");
});

const followUp = { afterSeconds: 600, input: "Check in." };
const down = () => new Response("No.", { status: 400 });

test.for(["answered", "resolved"])(
  "a follow-up that fails leaves a chat %s",
  async (outcome, { shop }) => {
    const judge = shop.world.model(['{"topic":"returns","resolved":true,"reason":"Yes."}']);
    const review = { model: "judge", afterSeconds: 60, topics: { returns: "R." } };
    shop.open(["Hi.", down], {
      agent: { followUp },
      ...(outcome === "resolved" && { models: { judge }, review }),
    });
    const task = await begin(shop, "Help.");
    await shop.clock.advance(620_000);
    expect(await shop.view(task)).toMatchObject({ status: "failed", outcome });
    expect((await shop.ok("GET", "/outcomes")).total.outcomes[outcome]).toBe(1);
  },
);

test("a follow-up that fails after its user has answered it is unresolved", async ({ shop }) => {
  shop.open(["Hi.", call("ask_user", { question: "Which order?" }), down], {
    agent: { followUp, tools: ["ask_user"] },
  });
  const task = await begin(shop, "Help.");
  await shop.clock.advance(620_000);
  await shop.decide(task, "reply", "A-1", await shop.tokenFor("ann"));
  expect(await shop.view(task)).toMatchObject({ status: "failed", outcome: "unresolved" });
});

test("counts match the list through a review, a fork, a takeover, a rating, an erasure and retention", async ({
  shop,
}) => {
  const judge = shop.world.model(() => '{"topic":"returns","resolved":true,"reason":"Yes."}');
  const main = shop.world.model(() => "Hi.");
  shop.open([], {
    models: { main, judge },
    review: { model: "judge", afterSeconds: 60, topics: { returns: "R." } },
    retentionDays: 2,
  });
  const [a, b, c] = [await begin(shop, "a"), await begin(shop, "b"), await begin(shop, "c")];
  await shop.ok("POST", `/tasks/${a.id}/fork`, { seq: 1 });
  await shop.ok("POST", `/tasks/${b.id}/takeover`);
  await shop.ok("POST", `/tasks/${b.id}/release`);
  await rate(shop, c, "down");
  await shop.clock.advance(600_000);
  const counts = async () => (await shop.ok("GET", "/outcomes")).total.outcomes;
  const right = { open: 0, staff: 1, unresolved: 1, resolved: 1, answered: 0 };
  expect(await counts()).toEqual(right);
  await shop.ok("DELETE", `/tasks/${a.id}`);
  await shop.clock.advance(4 * 86_400_000);
  expect([await counts(), await shop.tasks()]).toEqual([right, []]);
});

test("a task that is taken over is open", async ({ shop }) => {
  shop.open(() => "Hi.");
  const task = await begin(shop, "a");
  await shop.ok("POST", `/tasks/${task.id}/takeover`);
  expect([await shop.inbox(), (await shop.view(task)).outcome]).toEqual([[task.id], "open"]);
});

test("a scheduled run is no conversation", async ({ shop }) => {
  shop.open(() => "Hi.", {
    schedules: { nightly: { agent: "clerk", cron: "0 * * * *", input: "Report." } },
  });
  await shop.ok("GET", "/schedules");
  await shop.clock.advance(5 * 3_600_000);
  expect((await shop.ok("GET", "/outcomes")).total.conversations).toBe(0);
});
