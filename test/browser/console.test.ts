import { expect } from "vitest";
import { call, clerk, flow, liveReply, status } from "../support/index.ts";
import { accessibilityFaults, conversation, press, say, test } from "./browser.ts";

test("a wrong key and a user's token are turned away, and a staff token gets in", async ({
  page,
  admin,
}) => {
  const signIn = async (key) => {
    await page.getByLabel("Admin key or staff token").fill(key);
    await press(page, "Sign in");
  };
  expect(page.url()).not.toContain(admin.token);
  await press(page, "Sign out");
  await signIn("wrong");
  await page.getByText("The token is not valid.").waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  await signIn((await admin.as("ann")).token);
  await page.getByText("The console is for staff.").waitFor();
  await signIn((await admin.as("sam", { role: "staff" })).token);
  await expect.poll(() => page.getByRole("banner").innerText()).toContain("sam");
});

test("an answer streams in, and Stop keeps what was shown", async ({ page, admin, world }) => {
  const reply = liveReply();
  await admin.configure(clerk(world.model([reply.response])));
  await page.reload();
  await say(page, "Tell me a story.");
  reply.say("Once upon");
  await expect.poll(conversation(page)).toContain("Once upon");
  await press(page, "Stop");
  await expect.poll(conversation(page)).toMatch(/Once upon\s+Cancelled/);
});

test("markup from a user, a model or a tool stays text", async ({ page, admin, world }) => {
  const markup = "<img src=x onerror=alert(1)><b id=bold>";
  const main = world.model([call("find", { markup }), markup]);
  await admin.configure(clerk(main, { find: world.service({ markup }) }));
  const task = await admin.run("clerk", markup, { "troika-user": markup });
  await page.goto(`/console#/tasks/${task.id}`);
  await page.getByRole("button", { name: /^find/ }).click();
  await expect.poll(() => page.getByRole("complementary").innerText()).toContain(markup);
  expect(await page.locator("main img, #bold").count()).toBe(0);
  const { headers } = await admin.send("GET", "/console");
  expect(headers.get("content-security-policy")).toMatch(/^default-src 'none'(?!.*unsafe)/);
});

test("staff edit a call, settle its outcome, and continue past a limit", async ({
  page,
  admin,
  world,
}) => {
  const pay = world.service(status(500), { effect: "write" });
  const main = world.model([call("pay", { amount: 90 }), "Paid."]);
  await admin.configure(clerk(main, { pay }, { limits: { modelCalls: 1 }, onLimit: "ask" }));
  await page.reload();
  await say(page, "Pay.");
  await press(page, "Edit…");
  await page.getByLabel("Arguments, as JSON").fill("{ amount");
  await press(page, "Approve as edited");
  await page.getByText("That is not valid JSON.").waitFor();
  await page.getByLabel("Arguments, as JSON").fill('{ "amount": 9 }');
  await press(page, "Approve as edited");
  await press(page, "It happened…");
  await press(page, "Record the result");
  await press(page, "Continue");
  await expect.poll(conversation(page)).toContain("Paid.");
  expect(pay.calls.map(({ body }) => body)).toEqual([{ amount: 9 }]);
});

test("a task of 2,000 events draws only the rows in view", async ({ page, admin }) => {
  const map = Array.from({ length: 1000 }, (_, index) => index);
  await admin.configure({ graphs: flow({ each: { map, do: { value: "${item}" } } }) });
  const task = await admin.run("flow");
  expect(task.seq).toBeGreaterThan(2000);
  await page.goto(`/console#/tasks/${task.id}?tab=events`);
  const list = page.getByRole("list", { name: "Events" });
  await list.getByText("task.created").waitFor();
  await list.evaluate(({ parentElement }) => parentElement.scrollTo(0, 1e9));
  await list.getByText("turn.ended").waitFor();
  expect(await list.getByRole("listitem").count()).toBeLessThan(100);
});

test("a list of 10,000 tasks is fetched as it is scrolled", async ({ page, admin }) => {
  const task = await admin.run("clerk", "Hello.");
  await page.route(/\/v1\/tasks\?/, (route) => {
    const from = Number(new URL(route.request().url()).searchParams.get("cursor"));
    const tasks = Array.from({ length: 200 }, (_, n) => ({ ...task, id: `t${from + n}` }));
    return route.fulfill({ json: { tasks, cursor: from < 9800 ? `${from + 200}` : null } });
  });
  await page.goto("/console#/tasks");
  const list = page.getByRole("list", { name: "Tasks" });
  const scrolled = () =>
    list.evaluate(({ parentElement, textContent }) => {
      parentElement.scrollTo(0, 1e9);
      return textContent;
    });
  await expect.poll(scrolled).toContain("t9999");
  expect(await list.getByRole("listitem").count()).toBeLessThan(100);
});

test("a server that cannot be reached is said to be so, until it is back", async ({ page }) => {
  await page.route("**/v1/agents", (route) => route.abort());
  await page.getByRole("link", { name: "Graphs" }).click();
  await page.getByText("The server could not be reached.").waitFor();
  await page.unrouteAll();
  await press(page, "Try again");
  await expect.poll(() => page.locator("[data-node]").count()).toBeGreaterThan(5);
});
