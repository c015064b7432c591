// Drives the widget with only what Playwright and Puppeteer have in common, so that a test can run in
// Chromium or in Firefox.

import assert from "node:assert/strict";
import { expect } from "vitest";
import { test as base } from "./browser.ts";
import { startLink } from "./link.ts";

/** Runs in the page, and gives it `skip`, which brings every timeout nearer. */
function installClock() {
  const { setTimeout: set, clearTimeout: clear } = window;
  const timers = new Map();
  window.clearTimeout = (id) => timers.delete(id) && clear(id);
  window.setTimeout = (work, ms = 0) => {
    const id = set(() => timers.delete(id) && work(), ms);
    timers.set(id, { work, ms });
    return id;
  };
  window.skip = (ms) => {
    for (const [id, timer] of [...timers]) {
      timer.ms -= ms;
      if (timer.ms <= 0 && timers.delete(id)) timer.work();
    }
  };
}

/** Runs in the page. Firefox gives a driver each failed request as an error too, so the page keeps its own list. */
function recordFaults() {
  window.faults = [];
  addEventListener("error", ({ message }) => window.faults.push(message));
  addEventListener("unhandledrejection", ({ reason }) => window.faults.push(String(reason)));
}

/** Runs in the page. Its user is the window's name, which belongs to one tab. */
function installSignIn(tokenUrl, user) {
  window.name = user;
  window.troikaSettings = {
    async getToken() {
      if (window.name === "broken") throw new Error("The session store is down.");
      return (await fetch(`${tokenUrl}?user=${window.name}`)).text();
    },
  };
}

function tabOf(page, link) {
  const read = (selector, property) =>
    page.evaluate(
      ([selector, property]) =>
        document.querySelector("troika-chat")?.shadowRoot.querySelector(selector)?.[property] ?? "",
      [selector, property],
    );
  const boxOf = (selector) =>
    page.evaluate((selector) => {
      const element = document.querySelector("troika-chat")?.shadowRoot.querySelector(selector);
      const isStill = element?.closest(".panel")?.getAnimations().length !== 1;
      return (isStill && element?.getBoundingClientRect().toJSON()) || null;
    }, selector);

  async function click(selector) {
    await page.bringToFront();
    await expect.poll(() => boxOf(selector)).not.toBeNull();
    const { x, y, width, height } = await boxOf(selector);
    await page.mouse.click(x + width / 2, y + height / 2);
  }
  async function type(text) {
    await click("textarea");
    await page.keyboard.type(text);
  }
  const text = () => read(".panel", "innerText");
  return {
    page,
    boxOf,
    type,
    text,
    draft: () => read("textarea", "value"),
    press: (label) => click(`button[aria-label^="${label}"]:enabled`),
    async say(words) {
      await type(words);
      await page.keyboard.press("Enter");
    },
    /** Changes the page's user, with no page load and no word to the widget. */
    become: (name) => page.evaluate((name) => void Object.assign(window, { name }), name),
    refresh: () => page.evaluate(() => window.troika.refresh()),
    /** The panel's text, two seconds later. Time stands still while a sound request is on its way. */
    async textLater() {
      if (!link.isBusy()) await page.evaluate(() => window.skip(2000));
      return text();
    },
  };
}

export const test = base.extend({
  /** A shop's page, which reaches the Worker over `link`. `visit` opens a tab of it, each in the same browser. */
  async shop({ running: { browser }, admin, world }, use) {
    const context = await (browser.newContext?.() ?? browser.createBrowserContext());
    const link = await startLink(admin.url);
    const pages = [];
    const tokenUrl = world.mount(async (request) => {
      const user = new URL(request.url).searchParams.get("user");
      if (user === "expired") return new Response("<h1>Please sign in</h1>", { status: 401 });
      return new Response(user && (await admin.as(user)).token);
    });

    /** With a `user`, even an empty one, the page has a `getToken`. */
    async function visit({ user, style = "" } = {}) {
      const signIn = user === undefined ? "" : `(${installSignIn})("${tokenUrl}", "${user}")`;
      const html = `<!doctype html><html lang="en"><title>Shop</title><style>${style}</style>
        <h1>Shop</h1><script>(${recordFaults})(); (${installClock})(); ${signIn}</script>
        <script src="${link.url}/widget.js" data-agent="clerk"></script>`;
      const page = await context.newPage();
      pages.push(page);
      await page.goto(
        world.mount(() => new Response(html, { headers: { "content-type": "text/html" } })),
      );
      return tabOf(page, link);
    }
    async function open(options) {
      const tab = await visit(options);
      await tab.press("Open the chat");
      return tab;
    }
    const visitors = { daily: { tokens: 1e9 }, perHour: 1000 };
    const configure = (config) => admin.configure({ visitors, ...config, cors: [world.origin] });
    await use({ link, visit, open, configure });
    const faults = await Promise.all(pages.map((page) => page.evaluate(() => window.faults)));
    await context.close();
    link.close();
    assert.deepEqual(faults.flat(), []);
  },
});
