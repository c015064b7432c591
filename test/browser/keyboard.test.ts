import { expect } from "vitest";
import { say, test } from "./browser.ts";

const hasFocus = (locator) => locator.evaluate((element) => element === document.activeElement);

/** Reloads the Chat page, and holds its message box back until `meanwhile` has run. */
async function loadSlowly(page, meanwhile) {
  const held = Promise.withResolvers();
  await page.route("**/v1/agents", (route) => held.promise.then(() => route.continue()));
  await page.reload();
  await page.getByRole("navigation", { name: "Pages" }).waitFor();
  await meanwhile();
  held.resolve();
  await page.getByLabel("Message").waitFor();
}

test("a shortcut works as soon as the console is drawn", async ({ page }) => {
  await page.addInitScript(() => {
    new MutationObserver((_, observer) => {
      if (!document.querySelector("nav")) return;
      observer.disconnect();
      document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "2", bubbles: true }));
    }).observe(document, { childList: true, subtree: true });
  });
  await page.reload();
  await page.getByRole("heading", { name: "Inbox" }).waitFor();
  expect(page.url()).toMatch(/#\/inbox$/);
});

test("Escape frees the shortcuts though the message box loads after it", async ({ page }) => {
  await loadSlowly(page, () => page.keyboard.press("Escape"));
  await page.keyboard.press("2");
  await page.getByRole("heading", { name: "Inbox" }).waitFor();

  await page.keyboard.press("1");
  await expect.poll(() => hasFocus(page.getByLabel("Message"))).toBe(true);
  expect(await page.getByLabel("Message").inputValue()).toBe("");
});

test("the message box leaves the focus where Tab put it, and takes it after a click", async ({
  page,
}) => {
  await loadSlowly(page, () => page.keyboard.press("Tab"));
  expect(await hasFocus(page.getByRole("link", { name: "Troika" }))).toBe(true);

  await page.getByRole("link", { name: /Inbox/ }).click();
  await page.getByRole("heading", { name: "Inbox" }).waitFor();
  await page.getByRole("link", { name: "Chat", exact: true }).click();
  await expect.poll(() => hasFocus(page.getByLabel("Message"))).toBe(true);
});

test("the arrow keys move through the agents without losing the focus", async ({ page }) => {
  const agents = page.getByLabel("Agent");
  await agents.press("ArrowDown");
  await page.getByText(`Try ${await agents.inputValue()}`).waitFor();
  expect(await hasFocus(agents)).toBe(true);
});

test("the focus follows a first message into its chat, and returns for a new one", async ({
  page,
}) => {
  await say(page, "Hello.");
  await page.getByRole("link", { name: "New chat" }).waitFor();
  expect(await hasFocus(page.getByLabel("Message"))).toBe(true);

  await page.keyboard.press("Escape");
  await page.getByRole("link", { name: "New chat" }).press("Enter");
  await page.getByLabel("Agent").waitFor();
  expect(await hasFocus(page.getByLabel("Message"))).toBe(true);
});
