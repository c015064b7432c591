// The shop's own pages: its storefront, its sign-in, and the help articles that the chat links to.

import { Hono } from "hono";
import { html } from "hono/html";
import openingHours from "./help/opening-hours.md";
import payment from "./help/payment.md";
import returns from "./help/returns.md";
import shipping from "./help/shipping.md";
import warranty from "./help/warranty.md";
import { signInRoutes } from "./sign-in.ts";
import storefront from "./storefront.html";

const ARTICLES = { "opening-hours": openingHours, payment, returns, shipping, warranty };

export const site = new Hono().get("/", (c) => c.html(storefront));

signInRoutes(site);

for (const [name, file] of Object.entries(ARTICLES)) {
  site.get(`/help/${name}`, (c) => {
    const [matter = "", ...blocks] = file.trim().split(/\r?\n\r?\n/);
    const title = /title: (.*)/.exec(matter)?.[1];
    const body = blocks.map((block) =>
      block.startsWith("## ") ? html`<h2>${block.slice(3)}</h2>` : html`<p>${block}</p>`,
    );
    return c.html(html`<!doctype html>
      <html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
      <title>${title}</title>
      <body style="max-width: 36em; margin: 2em auto; padding: 0 1em; background: #faf6ef; font: 16px / 1.5 system-ui">
      <a href="/">Kettle &amp; Co</a><main><h1>${title}</h1>${body}</main>`);
  });
}
