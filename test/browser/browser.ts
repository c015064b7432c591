import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { test as base } from "vitest";
import { listen, startWorker } from "../support/server.ts";

const OFFLINE = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

const onPath = (name) =>
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);

/** Playwright needs a build of Firefox of its own, so a stock one is driven by Puppeteer, over WebDriver BiDi. */
async function launchFirefox(name) {
  const { default: puppeteer } = await import("puppeteer-core");
  return puppeteer.launch({ browser: "firefox", executablePath: onPath(name) ?? name });
}

/** `FIREFOX` suits only the tests that use `tab.ts`. */
export function launch() {
  if (process.env.FIREFOX) return launchFirefox(process.env.FIREFOX);
  const executablePath = process.env.CHROMIUM ?? onPath("chromium");
  assert.ok(executablePath, "Install chromium, or set CHROMIUM to a browser's path.");
  return chromium.launch({ executablePath, args: OFFLINE });
}

/** Gives each test the shop, as deployed, and a `page` of its console that is signed in. */
export const test = base.extend({
  running: [
    // biome-ignore lint/correctness/noEmptyPattern: vitest finds a fixture's needs in this pattern
    async ({}, use) => {
      const [worker, world, browser] = await Promise.all([startWorker(), listen(), launch()]);
      const { yaml } = await worker.admin.ok("GET", "/v1/config?yaml=true");
      await use({ worker, world, browser, yaml });
      await browser.close();
      await worker.close();
      world.close();
    },
    { scope: "worker" },
  ],

  async admin({ running: { worker, yaml } }, use) {
    await worker.admin.ok("PUT", "/v1/config", yaml, { "content-type": "application/yaml" });
    await use(worker.admin);
    // Each test begins with an empty inbox.
    for (const { id } of (await worker.admin.ok("GET", "/v1/inbox?limit=200")).tasks) {
      await worker.admin.ok("POST", `/v1/tasks/${id}/cancel?wait=5`);
      await worker.admin.send("POST", `/v1/tasks/${id}/release?wait=5`);
      await worker.admin.ok("POST", `/v1/tasks/${id}/dismiss`);
    }
  },

  world: ({ running }, use) => use(running.world),

  /**
   * Opens the console with a client's credential, in a browser of its own. The test fails if a script
   * throws, or if a page breaks its own security policy.
   */
  async open({ running: { browser }, admin }, use) {
    const pages = [];
    const faults = [];
    await use(async ({ token }, options = {}) => {
      const page = await browser.newPage({ baseURL: admin.url, ...options });
      pages.push(page);
      page.setDefaultTimeout(15_000);
      page.on("pageerror", (thrown) => faults.push(thrown.message));
      page.on(
        "console",
        (line) => /Security Policy|Trusted/.test(line.text()) && faults.push(line.text()),
      );
      await page.goto(`/console#key=${token}`);
      await page.getByRole("navigation", { name: "Pages" }).waitFor();
      return page;
    });
    for (const page of pages) await page.close();
    assert.deepEqual(faults, []);
  },

  page: async ({ open, admin }, use) => use(await open(admin)),
});

export const conversation = (page) => () => page.getByRole("log").innerText();

export const member = (admin, name) =>
  admin.as(name.toLowerCase(), { role: "staff", claims: { name } });

export const press = (within, name) => within.getByRole("button", { name, exact: true }).click();

export async function say(page, text) {
  await page.getByLabel(/^Message/).fill(text);
  await page.keyboard.press("Enter");
}

/** What axe finds serious or critical on the page as it stands, in the light theme and the dark. */
export async function accessibilityFaults(page) {
  await page.evaluate(axe.source);
  const faults = [];
  for (const colorScheme of ["dark", "light"]) {
    // Without motion, no colour is measured in the middle of an animation.
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const { violations } = await page.evaluate("axe.run({ preload: false })");
    for (const { id, impact, nodes } of violations) {
      if (impact !== "serious" && impact !== "critical") continue;
      faults.push(...nodes.map(({ html }) => `${colorScheme}: ${id}: ${html.slice(0, 200)}`));
    }
  }
  return faults;
}

/** Replaces all the text of the config editor. */
export async function paste(page, text) {
  const editor = page.getByLabel("Config, as YAML");
  await editor.focus();
  await page.keyboard.press("Control+a");
  await editor.evaluate((content, pasted) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", pasted);
    content.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, text);
}
