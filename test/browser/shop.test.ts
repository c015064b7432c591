import { expect } from "vitest";
import { accessibilityFaults, conversation, press, say, test } from "./browser.ts";

test("a ticket is answered in Chat, and its task shows its prompts and its path", async ({
  page,
}) => {
  await page.getByLabel("Agent").selectOption("support");
  await page.getByLabel("Act as user").fill("ann");
  await say(page, "Where is my order A-1002?");
  await expect.poll(conversation(page)).toContain("A-1002 (teapot, $24.50) is shipped");

  await page.getByRole("link", { name: "Inspect" }).click();
  await page
    .getByRole("button", { name: /^round model/ })
    .first()
    .click();
  await expect
    .poll(() => page.getByRole("region", { name: "Prompt" }).innerText())
    .toContain("You are the classifier");

  await press(page, "Graph");
  await expect.poll(() => page.locator("[data-node=draft]").textContent()).toContain("1×");
  expect(await page.locator("[data-node=review]").textContent()).not.toContain("×");
});

test("a refund is approved in the Inbox, and the cap refuses it in a fork from before it", async ({
  page,
  admin,
}) => {
  const task = await admin.run("support", "Please refund order B-2001.", { "troika-user": "bob" });
  await page.keyboard.press("Escape");
  await page.keyboard.press("2");
  await page.getByRole("link", { name: /B-2001/ }).click();
  const card = page.getByRole("article").filter({ hasText: "89 USD for the" });
  await press(card, "Approve");
  await card.waitFor({ state: "detached" });
  expect((await admin.rest(task)).output).toContain("refunded $89.00");

  await page.getByRole("link", { name: "Tasks" }).click();
  await page.getByLabel("Search").fill(task.traceId);
  await expect.poll(() => page.getByRole("listitem").count()).toBe(1);
  await page.getByRole("listitem").click();
  await press(page, "Replay…");
  await press(page, "On its own config");
  await page.getByText("Every step is the same.").waitFor();
  await page.keyboard.press("Escape");

  await page.getByRole("button", { name: /^refund node/ }).click();
  await press(page, "Fork from here…");
  await press(page, "Fork");
  await page.getByRole("link", { name: /forked from/ }).waitFor();
  await page.getByText("No customer asks for this.").waitFor();
  await page.getByText("refund was refused. That order is already refunded.").waitFor();
  await press(page, "Cancel");
  await expect.poll(conversation(page)).toContain("Cancelled");
  expect((await admin.rest(task)).status).toBe("done");
});

test("staff write the reply to a complaint", async ({ page, admin }) => {
  const task = await admin.run("support", "This is unacceptable.", { "troika-user": "ann" });
  await page.getByRole("link", { name: /Inbox/ }).click();
  await page.getByRole("link", { name: /unacceptable/ }).click();
  const card = page.getByRole("article");
  await card.getByLabel("Your reply").fill("We are sorry.");
  await press(card, "Reply");
  await card.waitFor({ state: "detached" });
  expect((await admin.rest(task)).output).toBe("We are sorry.");
});

test("an edit that breaks a rule leaves the ask open, and a rejection shows on the next card", async ({
  page,
  admin,
}) => {
  const task = await admin.run("support", "Refund order A-1002.", { "troika-user": "ann" });
  await page.goto(`/console#/inbox/${task.id}`);
  const card = page.getByRole("article");
  await press(card, "Edit…");
  await card.getByLabel("Arguments, as JSON").fill('{ "order": "A-1001" }');
  await press(card, "Approve as edited");
  await expect.poll(() => card.getByRole("alert").innerText()).toContain("Look the order up");

  await press(card, "Back");
  await press(card, "Reject…");
  await card.getByRole("textbox").fill("It was used.");
  await press(card, "Reject");
  await card.getByText("Write the reply to this ticket.").waitFor();
  expect(await card.innerText()).toMatch(/refund\s+Staff did not approve.*It was used\./);
});

test("a task's path shows what was undone, and a schedule can be run from the Graphs page", async ({
  page,
  admin,
}) => {
  const task = await admin.run("exchange", { order: "C-3001", product: "kettle" });
  await admin.ok("POST", `/v1/tasks/${task.id}/cancel?wait=20`);
  await page.goto(`/console#/graphs/exchange?task=${task.id}`);
  await expect.poll(() => page.locator("[data-node=hold]").textContent()).toContain("undone");
  await press(page, "Run now: weekly");
  await press(page, "Run");
  await page.getByRole("link", { name: /^Last: just now/ }).waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
});
