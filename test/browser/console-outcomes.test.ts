import { expect } from "vitest";
import { parse } from "yaml";
import { call, clerk } from "../support/index.ts";
import { accessibilityFaults, member, paste, press, test } from "./browser.ts";

const region = (page, name) => page.getByRole("region", { name, exact: true });

test("staff begin at the Overview, whose figures lead to the conversations and name what a model judged", async ({
  open,
  admin,
  world,
}) => {
  const config = clerk(world.model(["On Friday."]));
  const cheap = world.model([
    JSON.stringify({ topic: "parcels", resolved: true, reason: "<b>Told</b> the day." }),
  ]);
  const review = { model: "cheap", afterSeconds: 0.1, topics: { parcels: "Where an order is." } };
  await admin.configure({ ...config, models: { ...config.models, cheap }, review });
  await admin.run("clerk", "Where is my samovar?", { "troika-user": "pat" });
  await expect
    .poll(async () => (await admin.ok("GET", "/v1/tasks?topic=parcels")).tasks)
    .toHaveLength(1);
  await admin.configure(config);
  await admin.run("clerk", "And my kettle?", { "troika-user": "pat" });

  const page = await open(await member(admin, "Lee"));
  await region(page, "Resolved by the agent").getByText("A model judged 1 of them.").waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  await page
    .getByRole("row", { name: /^parcels/ })
    .getByRole("link", { name: "100%" })
    .click();
  const rows = page.getByRole("list", { name: "Tasks" }).getByRole("link");
  await expect.poll(() => rows.allInnerTexts()).toEqual([expect.stringContaining("samovar")]);
  expect(await page.getByLabel("Topic").inputValue()).toBe("parcels");
  await page.getByRole("button", { name: /^Began from/ }).waitFor();
  await rows.click();
  await region(page, "Outcome").getByText("parcels, resolved: <b>Told</b> the day.").waitFor();

  await page.getByRole("link", { name: "Overview" }).click();
  await region(page, "Outcomes")
    .getByRole("link", { name: /^Answered/ })
    .click();
  await page.getByText("And my kettle?").waitFor();
  expect(await page.getByText("samovar").count()).toBe(0);
});

test("the Overview says what to do when it has no topics, or no conversations", async ({
  page,
  admin,
  world,
}) => {
  await admin.configure(clerk(world.model(["Hello."])));
  await admin.run("clerk");
  const answer = await admin.ok("GET", "/v1/outcomes?by=topic");
  let json = { ...answer, groups: [{ ...answer.total, name: "(none)" }] };
  await page.route("**/v1/outcomes?*", (route) => route.fulfill({ json }));
  await page.getByRole("link", { name: "Overview" }).click();
  await page.getByText("Add review to the config").waitFor();
  json = { ...answer, total: { ...answer.total, conversations: 0 } };
  await page.getByLabel("Period").selectOption("1");
  await page.getByText("No conversation began in this period").waitFor();
});

/** Pays 40, 70 and 1,200, of which staff approve the last. Then it has a rule of at most 50 reviewed. */
async function reviewStricterRule(page, admin, world, name) {
  const tools = {
    [name]: world.service({}, { effect: "write", approval: "staff", askWhen: "args.amount > 100" }),
  };
  const amounts = [40, 70, 1200];
  const main = world.model([...amounts.map((amount) => call(name, { amount, fee: 2 })), "Done."]);
  await admin.configure(clerk(main, tools));
  const task = await admin.answer(await admin.run("clerk"), "approve");
  const { config } = await admin.ok("GET", "/v1/config");
  config.tools[name].require = [{ rule: "args.amount <= 50", message: "Too much." }];
  await page.getByRole("link", { name: "Config" }).click();
  await paste(page, JSON.stringify(config));
  await press(page, "Save…");
  return task;
}

test("before a save, the review says which calls would have been refused, and what they were worth", async ({
  page,
  admin,
  world,
}) => {
  const task = await reviewStricterRule(page, admin, world, "repay");
  await page
    .getByText(
      "2 calls of repay in the last 30 days would have been refused, worth 1,270; staff had approved 1.",
    )
    .click();
  expect(await accessibilityFaults(page)).toEqual([]);

  await page.getByLabel("The worth of a call").fill("args.fee +");
  await press(page, "Run again");
  await region(page, "Backtest").getByRole("alert").waitFor();
  await page.getByLabel("The worth of a call").fill("args.fee");
  await press(page, "Run again");
  await page.getByText(/calls of repay.*worth 4;/).click();
  await page
    .getByRole("link", { name: task.id.slice(0, 8) })
    .first()
    .click();
  await page.getByRole("complementary").waitFor();
});

test("a slow backtest shows its progress, can be stopped, and does not hold up a save", async ({
  page,
  admin,
  world,
}) => {
  await page.route("**/v1/backtests?*", (route) => {
    const isFirst = !route.request().url().includes("cursor");
    if (isFirst) route.fulfill({ json: { tasks: 50, calls: 0, found: [], cursor: "next" } });
  });
  await reviewStricterRule(page, admin, world, "credit");
  await page.getByText("50 conversations so far").waitFor();
  await press(page, "Stop");
  await page.getByText("Stopped after 50 conversations.").waitFor();
  await press(page, "Run again");
  await page.getByText("50 conversations so far").waitFor();
  await press(page, "Save them");
  await expect
    .poll(async () => (await admin.ok("GET", "/v1/config")).config.tools.credit.require)
    .toHaveLength(1);
});

test("a task is saved as a test", async ({ page, admin }) => {
  const task = await admin.run("clerk", "When do you open?");
  await page.goto(`/console#/tasks/${task.id}`);
  await press(page, "Save as a test…");
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Download")]);
  const file = (await (await download.createReadStream()).toArray()).join("");
  expect(parse(file)).toEqual({ cases: [await admin.ok("GET", `/v1/tasks/${task.id}/case`)] });
  await page.getByText(`npx troika eval ${download.suggestedFilename()}`).waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
});
