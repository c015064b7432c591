import { expect } from "vitest";
import { runBacktest } from "../../src/features/backtest/report.ts";
import { call } from "../../src/testing/index.ts";
import { test } from "../support/hosted.ts";

/** It refunds what it is told to, for the order A-1. */
function obedient({ messages }) {
  const { role, content } = messages.at(-1);
  const amount = role === "user" && /Refund (\d+)/.exec(content)?.[1];
  return amount ? call("refund", { order: "A-1", amount: Number(amount) }) : "Done.";
}

async function recording(shop, settings = {}, agent = {}) {
  const refund = shop.world.service({}, { effect: "write", approval: "none", ...settings });
  shop.open(obedient, { tools: { refund }, agent });
  const ann = await shop.tokenFor("ann");
  const say = (input, task?) =>
    task
      ? shop.ok("POST", `/tasks/${task.id}/messages`, { input }, ann)
      : shop.ok("POST", "/tasks", { agent: "clerk", input }, ann);
  async function backtest(changes = {}, agentChanges = {}) {
    const { tools, agents } = shop.config;
    const config = {
      ...shop.config,
      tools: { refund: { ...tools.refund, ...changes } },
      agents: { clerk: { ...agents.clerk, ...agentChanges } },
    };
    const page = (cursor = "") =>
      shop.ok("POST", `/backtests?limit=2&cursor=${cursor}`, { config, sum: "args.amount" });
    return runBacktest(page, () => {});
  }
  return { say, backtest };
}
const kinds = ({ changes }) => changes.map(({ amount, was, now }) => `${amount} ${was}>${now}`);

test("caps count across tasks in the order of time, and forget what is older than their days", async ({
  shop,
}) => {
  const { say, backtest } = await recording(shop);
  const oldest = await say("Hello.");
  await say("Refund 60");
  await say("Refund 70", oldest);
  await say("Refund 30");
  await shop.clock.advance(2 * 86_400_000);
  await say("Refund 90");
  const report = await backtest({ caps: { all: { amount: "${args.amount}", max: 100, days: 1 } } });
  expect([report.tasks, report.calls, kinds(report), report.sums]).toEqual([
    4,
    4,
    ["70 sent>refused"],
    { "sent>refused": 70 },
  ]);
});

test("only what was said before a write grounds it", async ({ shop }) => {
  const { say, backtest } = await recording(shop);
  await say("It was A-1.", await say("Refund 10"));
  await say("Refund 20", await say("It is about A-1."));
  expect(kinds(await backtest({ grounded: ["order"] }))).toEqual(["10 sent>refused"]);
});

test("an unchanged config changes nothing, and a looser one lets through all but a repeat", async ({
  shop,
}) => {
  const guards = [{ rule: "!text.contains('fool')", reply: "Be kind." }];
  const strict = {
    approval: "staff",
    askWhen: "args.amount > 50",
    require: "args.amount < 200",
    grounded: ["order"],
  };
  const { say, backtest } = await recording(shop, strict, { guards });
  await say("Refund 20", await say("Refund 20 of A-1"));
  const { id } = await say("Refund 80 of A-1");
  const [ask] = (await shop.ok("GET", `/tasks/${id}`)).asks;
  await shop.ok("POST", `/tasks/${id}/asks/${ask.id}`, { decision: "approve" });
  for (const input of ["Refund 300 of A-1", "Refund 5", "You fool."]) await say(input);
  await shop.ok("POST", `/tasks/${id}/fork`, { seq: 4 });

  expect(await backtest()).toMatchObject({ tasks: 5, calls: 5, changes: [] });
  const loose = await backtest(
    { approval: "none", askWhen: undefined, require: undefined, grounded: undefined },
    { guards: [] },
  );
  expect(kinds(loose)).toEqual([
    "80 asked>sent",
    "300 refused>sent",
    "5 refused>sent",
    "undefined refused>sent",
  ]);
  expect((await backtest({ require: "args.amount < 50" })).changes).toMatchObject([
    { was: "asked", now: "refused", approvedBy: "staff" },
  ]);
});

test("a sum that reads anything but args is refused", async ({ shop }) => {
  await recording(shop);
  const { status } = await shop.send("POST", "/backtests", {
    config: shop.config,
    sum: "env.SECRET",
  });
  expect(status).toBe(400);
});
