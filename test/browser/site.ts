import assert from "node:assert/strict";
import { test as base } from "./browser.ts";

export const test = base.extend({
  /**
   * A shop's page on an origin of its own, whose policy allows the widget's script and requests and
   * nothing else. `visit` opens it, each time in the same browser.
   */
  async site({ running: { browser }, admin, world }, use) {
    const context = await browser.newContext();
    context.setDefaultTimeout(15_000);
    const faults = [];
    const policy = [
      "default-src 'none'",
      `script-src ${admin.url}`,
      `connect-src ${admin.url} ${admin.url.replace("http", "ws")}`,
      "require-trusted-types-for 'script'",
    ].join("; ");

    async function visit(attributes = "") {
      const html = `<!doctype html><html lang="en"><title>Shop</title><h1>Shop</h1>
        <script src="${admin.url}/widget.js" data-agent="clerk" ${attributes} async></script>`;
      const headers = {
        "content-type": "text/html; charset=utf-8",
        "content-security-policy": policy,
      };
      const page = await context.newPage();
      page.on("pageerror", (thrown) => faults.push(thrown.message));
      page.on(
        "console",
        (line) => /Security Policy|Trusted/.test(line.text()) && faults.push(line.text()),
      );
      await page.goto(world.mount(() => new Response(html, { headers })));
      return page;
    }
    const visitors = { daily: { tokens: 1e9 }, perHour: 1000 };
    const configure = (config) => admin.configure({ ...config, visitors, cors: [world.origin] });
    await use({ context, visit, configure });
    await context.close();
    assert.deepEqual(faults, []);
  },
});

export async function opened(site, attributes) {
  const page = await site.visit(attributes);
  await page.getByRole("button", { name: /^Open the chat/ }).click();
  return page;
}
