import { expect } from "vitest";
import { accessibilityFaults, press, test } from "./browser.ts";

test("a user is blocked, exported and erased from their page, and the audit log says so", async ({
  page,
  admin,
}) => {
  const task = await admin.run("clerk", "When do you open?", { "troika-user": "<kim>?" });
  await page.goto(`/console#/inbox/${task.id}`);
  await page.getByRole("link", { name: "<kim>?" }).click();
  await page.getByRole("link", { name: "When do you open?" }).waitFor();
  await press(page, "Block…");
  await press(page, "Block");
  await page.getByRole("button", { name: "Unblock…" }).waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);

  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Export")]);
  expect((await (await download.createReadStream()).toArray()).join("")).toContain(
    "We open at nine",
  );
  await press(page, "Erase…");
  await press(page, "Erase");
  await page.getByText("There are none.").waitFor();

  await page.getByRole("link", { name: "Audit" }).click();
  await expect
    .poll(() => page.getByRole("table").innerText())
    .toMatch(/user\.erased\s+<kim>\?[\s\S]*user\.blocked/);
  expect(await accessibilityFaults(page)).toEqual([]);
});

test("a colleague's link signs them in as staff", async ({ page }) => {
  await page.getByRole("link", { name: "Users" }).click();
  await page.getByLabel("Their id").fill("lou");
  await page.getByLabel("The name that customers see").fill("Lou");
  await press(page, "Make a link");
  await page.goto(await page.getByLabel("Sign-in link").inputValue());
  await page.getByRole("banner").getByText("Lou").waitFor();
  expect(await page.getByRole("link", { name: "Audit" }).count()).toBe(0);
});
