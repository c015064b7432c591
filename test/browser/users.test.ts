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
    .toMatch(/user\.erased\s+<kim>\?[\s\S]*Exported the data of <kim>\?[\s\S]*user\.blocked/);
  expect(await accessibilityFaults(page)).toEqual([]);
});

test("the audit log says who acted for a user, and what a deploy overrode", async ({ page }) => {
  const at = "2026-01-01T00:00:00.000Z";
  const entries = [
    { at, action: "memory.forgotten", by: "ann", actedBy: "sam", user: "ann" },
    {
      at,
      action: "knowledge.changed",
      by: "admin",
      base: "help",
      change: "removed",
      document: "a",
    },
    { at, action: "config.changed", by: "deploy", overrode: ["system", "tools.pay.askWhen"] },
  ];
  await page.route("**/v1/audit", (route) => route.fulfill({ json: { entries, cursor: null } }));
  await page.getByRole("link", { name: "Audit" }).click();
  await page.getByRole("cell", { name: "sam acting for ann" }).waitFor();
  await page.getByText("Removed the article a from help").waitFor();
  await page.getByText("It overrode live changes to system, tools.pay.askWhen").waitFor();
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
