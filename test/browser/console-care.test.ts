// The console must never show what is no longer so, nor act on something other than what its user meant.

import { expect } from "vitest";
import { call, clerk, flow, status } from "../support/index.ts";
import { conversation, member, press, test } from "./browser.ts";

const main = (page) => () => page.getByRole("main").innerText();

test("a task that is erased leaves the screen, in the Inbox and in Tasks", async ({
  open,
  admin,
  world,
}) => {
  await admin.configure(clerk(world.model(["Noted."])));
  const task = await admin.run("clerk", "My secret.", { "troika-user": "gone" });
  await admin.ok("POST", `/v1/tasks/${task.id}/takeover`);
  const pages = [await open(admin), await open(admin)];
  await pages[0].goto(`/console#/inbox/${task.id}`);
  await pages[1].goto(`/console#/tasks/${task.id}`);
  for (const page of pages) await expect.poll(conversation(page)).toContain("My secret.");
  await admin.ok("DELETE", "/v1/users/gone");
  for (const page of pages) {
    await page.getByRole("alert").waitFor();
    await expect.poll(main(page)).not.toMatch(/My secret|Hand back|Delete/);
  }
});

test("a user is found despite a space, a capital or a visitor's name, and an unknown id cannot be erased", async ({
  page,
  admin,
  world,
}) => {
  const visitors = { daily: { tokens: 1e9 } };
  await admin.configure({ ...clerk(world.model(["Hello."]), {}, { visitors: true }), visitors });
  await admin.run("clerk", "I am Bob.", { "troika-user": "bob" });
  const { token } = await admin.ok("POST", "/v1/visitors");
  const { user } = await admin.ok(
    "POST",
    "/v1/tasks?wait=10",
    { agent: "clerk", input: "I visit." },
    { authorization: `Bearer ${token}` },
  );
  async function find(name) {
    await page.getByRole("link", { name: "Users" }).click();
    await page.getByLabel("User's id").fill(name);
    await press(page, "Open");
  }
  await find("bob ");
  await page.getByRole("link", { name: "I am Bob." }).waitFor();

  await find("Bob");
  await page.getByText("Nothing is known of this id.").waitFor();
  expect(await page.getByRole("button", { name: "Erase…" }).count()).toBe(0);
  await page.getByRole("link", { name: "bob", exact: true }).waitFor();

  const name = `Visitor ${user.slice(8, 12)}`;
  await find(name);
  await page.getByRole("link", { name }).click();
  await page.getByRole("link", { name: "I visit." }).waitFor();
});

test("an edited approval says what changed, and an unfinished erasure what is left", async ({
  page,
  admin,
  world,
}) => {
  const pay = world.service(status(500), { effect: "write", approval: "staff" });
  await admin.configure(
    clerk(world.model([call("pay", { amount: 90, to: "A" }), "Done."]), { pay }),
  );
  const task = await admin.run("clerk", "Pay.", { "troika-user": "dot" });
  await page.goto(`/console#/inbox/${task.id}`);
  await press(page, "Reject…");
  await page.getByLabel(/may repeat it to the customer/).waitFor();
  await press(page, "Back");
  await press(page, "Edit…");
  await page.getByLabel("Arguments, as JSON").fill('{ "to": "A", "amount": 9 }');
  await press(page, "Approve as edited");
  await expect
    .poll(conversation(page))
    .toContain("approved pay, with changes (amount from 90 to 9)");
  await page.getByRole("button", { name: "It happened…" }).waitFor();

  await page.goto("/console#/users?id=dot");
  await press(page, "Erase…");
  await press(page, "Erase");
  await page
    .getByRole("dialog")
    .getByRole("link", { name: task.id.slice(0, 8) })
    .waitFor();
  await page.goto("/console#/audit");
  const latest = page.getByRole("row").nth(1);
  expect(await latest.innerText()).toContain("still stored");
  expect(await latest.getByRole("link", { name: task.id.slice(0, 8) }).count()).toBe(1);
  await page.getByText("approve, approval, pay, with changes").waitFor();

  const [ask] = (await admin.ok("GET", `/v1/tasks/${task.id}`)).asks;
  await admin.ok("POST", `/v1/tasks/${task.id}/asks/${ask.id}?wait=5`, { decision: "failed" });
});

test("undo after a merge leaves a colleague's change alone", async ({ page, admin }) => {
  const put = (yaml) => admin.ok("PUT", "/v1/config", yaml, { "content-type": "application/yaml" });
  await put("system: Be brief.\n\nredact: [email]\n\n");
  await page.getByRole("link", { name: "Config" }).click();
  const editor = page.getByLabel("Config, as YAML");
  await editor.press("Control+End");
  await page.keyboard.type("# Mine.");
  await put("system: Be kind.\n\nredact: [email]\n\n");
  await press(page, "Save…");
  await press(page, "Save them");
  await press(page, "Merge");
  await editor.getByText("Be kind.").waitFor();
  await editor.press("Control+End");
  await page.keyboard.type("!");
  for (let times = 0; times < 3; times++) await page.keyboard.press("Control+z");
  expect(await editor.innerText()).toMatch(/Be kind\..*# Mine\.$/s);
});

test("each new article has a draft of its own, an id is trimmed, and blank text is refused", async ({
  page,
  admin,
}) => {
  await page.getByRole("link", { name: "Knowledge" }).click();
  await page.getByRole("link", { name: "New article" }).click();
  await page.getByLabel("Title").fill("First");
  await page.getByRole("link", { name: /First\s+Not saved/ }).waitFor();
  await page.getByRole("link", { name: "New article" }).click();
  await expect.poll(() => page.getByLabel("Title").inputValue()).toBe("Untitled 2");
  await page.getByRole("link", { name: /First\s+Not saved/ }).click();
  await expect.poll(() => page.getByLabel("Title").inputValue()).toBe("First");

  await page.getByLabel("Id", { exact: true }).fill("first ");
  await page.getByLabel(/^Text/).fill(" \n");
  await press(page, "Save");
  await page.getByText("The text is blank.").waitFor();
  await page.getByLabel(/^Text/).fill("Words.");
  await press(page, "Save");
  await page.getByRole("button", { name: "Remove…" }).waitFor();
  expect((await admin.send("DELETE", "/v1/knowledge/help/documents/first")).status).toBeLessThan(
    300,
  );
  expect(await page.getByText("Not saved yet").count()).toBe(0);
});

test("a blocked token leads back to the form, which takes a whole link", async ({
  page,
  admin,
}) => {
  const [blocked, lou] = [await member(admin, "Barred"), await member(admin, "Lou")];
  await admin.ok("POST", "/v1/users/barred/block");
  await page.goto(`/console#key=${blocked.token}`);
  await page.getByText("This user is blocked.").waitFor();
  await page.getByLabel("Admin key or staff token").fill(` ${admin.url}/console#key=${lou.token}`);
  await press(page, "Sign in");
  await page.getByRole("banner").getByText("Lou").waitFor();
});

test("long details leave room for the conversation and the buttons, on a laptop and a phone", async ({
  open,
  admin,
  world,
}) => {
  const details = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`field${n}`, n]));
  const find = world.service(details);
  const main = world.model([{ ...call("find"), text: "Looking.\n".repeat(40) }]);
  await admin.configure({
    ...clerk(main, { find }, { limits: { modelCalls: 1 }, onLimit: "ask" }),
    graphs: flow({ ask: { human: "Well?", input: details } }),
  });
  const cases = [
    ["clerk", "Continue", { width: 1280, height: 800 }],
    ["flow", "Reply", { width: 375, height: 667 }],
  ];
  for (const [graph, name, viewport] of cases) {
    const task = await admin.run(graph, "Hello.");
    const page = await open(admin, { viewport });
    await page.goto(`/console#/inbox/${task.id}`);
    const card = page.getByRole("article");
    const [button, box] = [
      await card.getByRole("button", { name, exact: true }).boundingBox(),
      await card.boundingBox(),
    ];
    expect(button.y + button.height).toBeLessThan(box.y + box.height);
    expect((await page.locator(".conversation").boundingBox()).height).toBeGreaterThan(100);
  }
});

test("a subgraph's page offers the tasks that ran it", async ({ page, admin }) => {
  const inner = { start: "deep", nodes: { deep: { value: 1 } } };
  await admin.configure({ graphs: { ...flow({ outer: { graph: "inner" } }), inner } });
  const task = await admin.run("flow");
  await page.goto("/console#/graphs/inner");
  await page.getByLabel("Task whose path is drawn").selectOption(task.id);
  await expect
    .poll(() => page.getByLabel("Graph run").locator(":checked").innerText())
    .toContain("outer");
  await page.locator("[data-node=deep]").waitFor();
});

test("a chart says so when it leaves groups out", async ({ page, admin }) => {
  await admin.run("clerk", "Hello.");
  const stats = () => admin.ok("GET", "/v1/stats?by=agent");
  await expect.poll(async () => (await stats()).groups).not.toEqual([]);
  const answer = await stats();
  const groups = [..."abcdefg"].map((name) => ({ ...answer.groups[0], name }));
  await page.route("**/v1/stats?*", (route) => route.fulfill({ json: { ...answer, groups } }));
  await page.getByRole("link", { name: "Stats" }).click();
  await page.getByText("The chart has the 6 busiest of 7 groups.").waitFor();
});
