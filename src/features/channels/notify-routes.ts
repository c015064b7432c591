import type { Context } from "hono";
import { html } from "hono/html";
import { z } from "zod";
import { summarySchema } from "../../api/task.ts";
import { retrying, taskOf } from "../../durable/stubs.ts";
import type { App } from "../../http/api.ts";
import { route } from "../../http/api.ts";
import { ADMIN } from "../../http/auth.ts";
import { readBytes } from "../../http/body.ts";
import { reject } from "../../http/errors.ts";
import { requireUserRate, taskIn } from "../../http/tasks.ts";
import { isRefusal, NO_TASK } from "../../task/access.ts";
import { notifierOf } from "./config.ts";
import { isAddress } from "./email/address.ts";
import { taskIdOfToken } from "./token.ts";

export function notifyRoutes(app: App): void {
  route(app, {
    on: "POST /v1/tasks/{id}/notify",
    summary:
      "Has staff's replies mailed to the task's user while they are away, once they have confirmed the address",
    body: z.strictObject({
      email: z.string().trim().toLowerCase().refine(isAddress, "must be an email address"),
    }),
    answer: summarySchema,
    async handle(request) {
      const { pinned, config } = await request.deployment.current(request.env);
      const name = notifierOf(config) ?? reject("conflict", "No email channel has notify: true.");
      await requireUserRate(request);
      const asked = { email: request.body.email, name, config: pinned };
      return retrying(() => taskIn(request).change("requestNotify", request.caller, asked));
    },
  });
}

/** A mail scanner opens every link, so opening this one changes nothing. Its page has a button. */
export function linkRoutes(app: App): void {
  route(app, {
    on: "GET /v1/notify/{token}",
    summary: "Shows the page on which an address is confirmed, or its mails are stopped",
    isOpen: true,
    async handle({ c, env, params: { token = "" } }) {
      const id = taskIdOfToken(token);
      const found = id
        ? await retrying(() => taskOf(env, id).query("subscriptionOf", ADMIN, { token }))
        : NO_TASK;
      if (isRefusal(found)) return pageFor(c, "gone");
      return pageFor(c, found.isConfirmed ? "confirmed" : "asked");
    },
  });

  route(app, {
    on: "POST /v1/notify/{token}",
    summary: "Confirms an address or, with the form field action=stop, stops its mails",
    isOpen: true,
    async handle({ c, env, params: { token = "" } }) {
      const id = taskIdOfToken(token);
      const form = new URLSearchParams(Buffer.from(await readBytes(c)).toString());
      const action = form.get("action") === "stop" ? "stop" : "confirm";
      const refusal = id
        ? await retrying(() => taskOf(env, id).perform("followLink", ADMIN, { token, action }))
        : NO_TASK;
      if (refusal) return pageFor(c, "gone");
      return pageFor(c, action === "stop" ? "stopped" : "confirmed");
    },
  });
}

const PAGES = {
  asked: {
    text: "Shall we send the replies in your chat to this address?",
    action: "confirm",
    button: "Yes, send them",
  },
  confirmed: {
    text: "Replies that come while you are away will be sent to this address.",
    action: "stop",
    button: "Stop these mails",
  },
  stopped: { text: "You will get no more mail about this chat." },
  gone: { text: "This link no longer works. You can ask again in the chat." },
};

const HEADERS = {
  "content-security-policy":
    "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'",
  "referrer-policy": "no-referrer",
  "cache-control": "no-store",
};

async function pageFor(c: Context, name: keyof typeof PAGES): Promise<Response> {
  const page = PAGES[name];
  const form =
    "action" in page &&
    html`<form method="post"><input type="hidden" name="action" value="${page.action}"><button>${page.button}</button></form>`;
  const body = await html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Replies by email</title>
<style>:root { color-scheme: light dark; font: 1.1rem/1.5 system-ui } main { max-width: 28rem; margin: 15vh auto; padding: 1rem } button { font: inherit; padding: .5rem 1rem }</style>
<main><h1>Replies by email</h1><p>${page.text}</p>${form}</main>
</html>`;
  return c.html(body, name === "gone" ? 404 : 200, HEADERS);
}
