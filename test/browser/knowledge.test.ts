import { expect } from "vitest";
import { call, clerk } from "../support/index.ts";
import { accessibilityFaults, press, say, test } from "./browser.ts";

test("in the shop's widget, a question about returns gets a link to its article", async ({
  page,
}) => {
  await page.goto("/");
  await page.getByRole("button", { name: /^Open the chat/ }).click();
  await say(page, "Can I return an item?");
  const source = page
    .getByRole("list", { name: "Sources" })
    .getByRole("link", { name: "1 Returns" });
  const [article] = await Promise.all([page.waitForEvent("popup"), source.click()]);
  expect(await article.getByRole("main").innerText()).toContain("within 30 days");
  expect(await accessibilityFaults(page)).toEqual([]);
});

test("an unanswered search becomes an article, which is then found, and is not overwritten unseen", async ({
  page,
  admin,
}) => {
  await admin.run("clerk", "Giftwrap <b>ribbons</b>?", { "troika-user": "ann" });
  await page.getByRole("link", { name: "Knowledge" }).click();
  // Other tests share this deployment, and their searches are listed too.
  const miss = page.locator(".line", { hasText: "Giftwrap" });
  await miss.getByRole("link", { name: "Write an article" }).click();
  expect(await page.getByLabel("Title").inputValue()).toBe("Giftwrap <b>ribbons</b>?");
  await page.getByLabel("Id", { exact: true }).fill("gifts/wrap?");
  await page.getByLabel(/^Text/).fill("We wrap for free.");
  await page.reload();
  await press(page, "Save");
  await page.getByRole("button", { name: "Remove…" }).waitFor();
  await page.getByRole("region", { name: "As the agent reads it" }).getByText("We wrap").waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);

  await page.getByLabel(/^Text/).fill("Mine.");
  await admin.ok("POST", "/v1/knowledge/help/documents", {
    documents: [{ id: "gifts/wrap?", title: "Ribbons", text: "Theirs." }],
  });
  await press(page, "Save");
  await page.getByText("Somebody has changed this article").waitFor();
  await press(page, "Discard changes");

  await page.getByRole("link", { name: "Back to the search" }).click();
  await page.getByLabel("Try a search").fill("ribbon");
  await press(page, "Search");
  await page
    .getByRole("region", { name: "Search results" })
    .getByRole("link", { name: "Ribbons" })
    .click();
  await press(page, "Remove…");
  await press(page, "Remove");
  await page.getByRole("link", { name: /gifts/ }).waitFor({ state: "detached" });
});

test("staff see and remove what is remembered, beside a chat", async ({ page, admin, world }) => {
  const main = world.model([call("remember", { fact: "Likes oolong" }), "Noted."]);
  await admin.configure(clerk(main, {}, { tools: ["remember"], memory: "user" }));
  const task = await admin.run("clerk", "I like oolong.", { "troika-user": "a/b" });
  await page.goto(`/console#/inbox/${task.id}`);
  await page.getByText("Remembered: 1 fact").click();
  await press(page, "Forget Likes oolong");
  await press(page, "Forget");
  await page.getByText("Remembered").waitFor({ state: "detached" });
  expect((await admin.ok("GET", "/v1/users/a%2Fb/memory")).facts).toEqual([]);
});
