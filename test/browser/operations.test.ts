import { expect } from "vitest";
import { status } from "../support/index.ts";
import { press, test } from "./browser.ts";

test("the editor marks an issue, saves a change, and rolls it back", async ({ page, admin }) => {
  const before = await admin.ok("GET", "/v1/config?yaml=true");
  await page.getByRole("link", { name: "Config" }).click();
  const editor = page.getByLabel("Config, as YAML");
  await editor.fill(before.yaml.replace("model: main", "model: mian"));
  await expect
    .poll(() => page.locator(".mark").allTextContents())
    .toEqual([expect.stringMatching(/mian.*Did you mean "main"/)]);
  expect(await page.getByRole("button", { name: "Save" }).isDisabled()).toBe(true);

  await editor.fill(before.yaml.replace("Kettle & Co", "Pot & Co"));
  await press(page, "Save");
  const system = async () => (await admin.ok("GET", "/v1/config")).config.system;
  await expect.poll(system).toContain("Pot & Co");

  await page.locator(`[aria-current=false]:has(code:text-is("${before.version}"))`).click();
  await expect
    .poll(() => page.getByRole("dialog").innerText())
    .toMatch(/-system.*Pot.*\n\+system.*Kettle/);
  await press(page, "Roll back");
  await expect.poll(() => editor.inputValue()).toBe(before.yaml);
});

test("the editor does not overwrite a change that somebody made meanwhile", async ({
  page,
  admin,
}) => {
  await page.getByRole("link", { name: "Config" }).click();
  await page.getByLabel("Config, as YAML").fill("system: Mine.");
  await admin.configure({ system: "Theirs." });
  await press(page, "Save");
  await page.getByText("The config has changed.").waitFor();
  expect(await page.getByLabel("Config, as YAML").inputValue()).toBe("system: Mine.");
});

test("statistics set a canary beside its baseline", async ({ page, admin, world }) => {
  await admin.configure({
    models: { steady: world.model(["Fine."]), candidate: world.model([status(400)]) },
    routes: { strong: { split: { steady: 70, candidate: 30 } } },
    agents: { tried: { model: "strong", public: true } },
  });
  for (let n = 0; n < 12; n++) await admin.run("tried", "Hi.", { "troika-user": `u${n}` });
  await page.goto("/console#/stats?by=model&agent=tried");
  const row = page
    .getByRole("table", { name: "Comparison" })
    .getByRole("row", { name: /^Completed/ });
  await expect.poll(() => row.innerText()).toMatch(/100%\s+0%\s+100% less/);
  expect(await page.getByRole("figure").locator("circle").count()).toBeGreaterThan(1);
});
