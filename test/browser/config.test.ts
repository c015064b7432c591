import { expect } from "vitest";
import { accessibilityFaults, paste, press, test } from "./browser.ts";

const YAML = { "content-type": "application/yaml" };
const SMALL = "# Ours.\nsystem: Be brief.\n\nredact: [email]\n\nconfirmWords: [yes]\n";

const editor = (page) => page.getByLabel("Config, as YAML");
const shown = (page) => async () =>
  (await editor(page).locator(".cm-line").allTextContents()).join("\n");
const live = (admin) => async () => (await admin.ok("GET", "/v1/config?yaml=true")).yaml;

async function save(page) {
  await press(page, "Save…");
  await press(page, "Save them");
}

async function editing(page, admin) {
  const { version } = await admin.ok("PUT", "/v1/config", SMALL, YAML);
  await page.getByRole("link", { name: "Config" }).click();
  await expect.poll(shown(page)).toBe(SMALL);
  return version;
}

test("the editor marks an issue, shows a diff before saving, and rolls a comment back", async ({
  page,
  admin,
}) => {
  const before = await editing(page, admin);
  await paste(page, SMALL.replace("system", "sistem"));
  await expect
    .poll(() => page.locator(".cm-lintRange-error").first().innerText())
    .toContain("sistem");
  await page.getByText('Did you mean "system"?').waitFor();
  expect(await page.getByRole("button", { name: "Save…" }).isDisabled()).toBe(true);
  expect(await accessibilityFaults(page)).toEqual([]);

  await paste(page, SMALL.replace("Ours", "Mine"));
  await press(page, "Save…");
  expect(await page.getByRole("dialog").innerText()).toMatch(/-# Ours.\n\+# Mine./);
  expect(await accessibilityFaults(page)).toEqual([]);
  await press(page, "Save them");
  await expect.poll(live(admin)).toContain("# Mine.");

  await page.locator(`[aria-current=false]:has(code:text-is("${before}"))`).click();
  await expect.poll(() => page.getByRole("dialog").innerText()).toMatch(/-# Mine.\n\+# Ours./);
  await press(page, "Roll back");
  await expect.poll(shown(page)).toBe(SMALL);
});

test("a colleague's comment is merged in, and a conflict must be settled", async ({
  page,
  admin,
}) => {
  await editing(page, admin);
  await paste(page, SMALL.replace("[yes]", "[ok]"));
  const theirs = SMALL.replace("Ours", "Theirs");
  await admin.ok("PUT", "/v1/config", theirs, YAML);
  await save(page);
  await press(page, "Merge");
  await expect.poll(shown(page)).toBe(theirs.replace("[yes]", "[ok]"));

  await admin.ok("PUT", "/v1/config", theirs.replace("[yes]", "[ja]"), YAML);
  await save(page);
  await press(page, "Merge");
  await page.getByText("Keep one side of this conflict.").waitFor();
  expect(await shown(page)()).toMatch(/<{7} yours\n.*ok.*\n={7}\n.*ja/);
  expect(await page.getByRole("button", { name: "Save…" }).isDisabled()).toBe(true);
});

test("an edit outlasts a reload and a slow save, but not signing out", async ({ page, admin }) => {
  await editing(page, admin);
  await paste(page, `${SMALL}# One.`);
  await page.reload();
  await expect.poll(shown(page)).toContain("# One.");

  const saving = Promise.withResolvers();
  await page.route("**/v1/config", (route) => saving.promise.then(() => route.continue()));
  await save(page);
  await page.keyboard.press("Escape");
  await editor(page).press("Control+End");
  // Digits and t are shortcuts elsewhere.
  await page.keyboard.type(" then 2.");
  saving.resolve();
  await expect.poll(live(admin)).toBe(`${SMALL}# One.`);
  await expect
    .poll(() => page.locator(".versions [aria-current=true]").innerText())
    .toContain((await admin.ok("GET", "/v1/config")).version);
  expect(await shown(page)()).toBe(`${SMALL}# One. then 2.`);

  await press(page, "Sign out");
  await page.getByLabel("Admin key or staff token").fill(admin.token);
  await press(page, "Sign in");
  await expect.poll(shown(page)).toBe(`${SMALL}# One.`);
});

test("a save that removes agents names them first, and the oldest version is within reach", async ({
  page,
  admin,
}) => {
  const yaml = await live(admin)();
  for (let n = 0; n < 101; n++) await admin.configure({ system: `Number ${n}.` });
  const { version } = await admin.ok("PUT", "/v1/config", yaml, YAML);
  await page.getByRole("link", { name: "Config" }).click();
  await paste(page, "{}");
  await press(page, "Save…");
  await page.getByText(/This removes clerk, classifier/).waitFor();
  await press(page, "Go back");
  expect(await live(admin)()).toBe(yaml);

  // Other tests have saved to this Worker too, so the number of pages depends on which have run.
  for (let listed = 50; listed < Number.parseInt(version, 10); listed += 50) {
    await press(page, "Show older");
  }
  await page.locator("code", { hasText: /^1-/ }).waitFor();
});

test("the page names what a deploy overrode, and warns of a stored config's issues", async ({
  page,
}) => {
  // No request can store either of these, so the page is given the answers that it would get.
  const version = "2-0a1b2c3d";
  const overrode = ["tools.refund.askWhen", "agents.clerk.instructions"];
  const versions = [{ version, by: "deploy", at: new Date().toISOString(), overrode }];
  await page.route("**/v1/config/versions?*", (route) => route.fulfill({ json: { versions } }));
  await page.route("**/v1/config?yaml=true", (route) =>
    route.fulfill({ json: { version, yaml: "sistem: Be brief.\n" } }),
  );
  await page.getByRole("link", { name: "Config" }).click();
  await page.getByText(`Overrode ${overrode.join(", ")}`).waitFor();
  await page.getByText("This version stays in force.").waitFor();
  await page.locator(".cm-lintRange-warning").waitFor();
  expect(await page.locator(".cm-lintRange-error").count()).toBe(0);
});
