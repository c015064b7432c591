import { expect } from "vitest";
import { clerk } from "../support/index.ts";
import { test } from "./tab.ts";

const HOSTILE = `
  * { letter-spacing: 9px !important; font: italic 40px / 3 serif !important; color: red !important;
      text-transform: uppercase !important; direction: rtl !important; --brand: red; --ink: red; }
  :not(:defined) { visibility: hidden; display: none !important; opacity: 0; pointer-events: none; }
  html, body { transform: translateZ(0); }
  html { overflow: hidden; }
  body { height: 3000px; zoom: 2; }`;

const looksOf = async (tab) => ({
  panel: await tab.boxOf(".panel"),
  launcher: await tab.boxOf(".launcher"),
  greeting: await tab.boxOf(".bubble"),
  colours: await tab.page.evaluate(() => {
    const bubble = document.querySelector("troika-chat").shadowRoot.querySelector(".bubble");
    const { color, backgroundColor, visibility } = getComputedStyle(bubble);
    return [color, backgroundColor, visibility];
  }),
});

test("a hostile style sheet changes nothing, and nor does a new body", async ({ shop, world }) => {
  await shop.configure(clerk(world.model(["Good day."]), {}, { visitors: true }));
  const plain = await shop.open();
  await expect.poll(() => plain.boxOf(".panel")).not.toBeNull();
  const usual = await looksOf(plain);
  const tab = await shop.open({ style: HOSTILE });
  await expect.poll(() => looksOf(tab)).toEqual(usual);

  await tab.page.evaluate(() => document.body.replaceWith(document.createElement("body")));
  expect(await looksOf(tab)).toEqual(usual);
  await tab.page.evaluate(() =>
    document.documentElement.replaceChildren(document.head, document.createElement("body")),
  );
  await tab.say("Hi.");
  await expect.poll(tab.text).toContain("Good day.");

  await tab.page.evaluate(() => document.querySelector("troika-chat").toggleAttribute("hidden"));
  expect(await tab.boxOf(".launcher")).toMatchObject({ width: 0 });
});
