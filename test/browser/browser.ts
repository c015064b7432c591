import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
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

export function launch() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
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
  },

  world: ({ running }, use) => use(running.world),

  /** The test fails if a script throws, or if the page breaks its own security policy. */
  async page({ running: { browser }, admin }, use) {
    const page = await browser.newPage({ baseURL: admin.url });
    const faults = [];
    page.on("pageerror", (thrown) => faults.push(thrown.message));
    page.on(
      "console",
      (line) => /Security Policy|Trusted/.test(line.text()) && faults.push(line.text()),
    );
    await page.goto(`/console#key=${admin.token}`);
    await page.getByRole("navigation", { name: "Pages" }).waitFor();
    await use(page);
    await page.close();
    assert.deepEqual(faults, []);
  },
});

export const press = (within, name) => within.getByRole("button", { name, exact: true }).click();

export async function say(page, text) {
  await page.getByLabel("Message").fill(text);
  await page.keyboard.press("Enter");
}
