import { etag } from "hono/etag";
import { icon, page, script, style } from "#console";
import type { App } from "../api.ts";
import { redirectRoot } from "../mount.ts";

const FILES = [
  { path: "/console", type: "text/html", ...page },
  { path: "/console/script.js", type: "text/javascript", ...script },
  { path: "/console/style.css", type: "text/css", ...style },
  { path: "/console/icon.svg", type: "image/svg+xml", ...icon },
];

/** Trusted Types, with no policy allowed, leaves a script no way to turn text into markup. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join("; ");

/** The console's files hold no data, so they need no credential. */
export function consoleRoutes(app: App): void {
  redirectRoot(app, "/console");
  // The page names its files by relative paths, so that it works under any prefix.
  app.get("/console/", (c) => c.redirect("../console"));
  for (const file of FILES) {
    app.get(file.path, etag(), (c) =>
      c.body(file.text, 200, {
        "content-type": `${file.type}; charset=utf-8`,
        "content-security-policy": POLICY,
        "x-content-type-options": "nosniff",
        "referrer-policy": "no-referrer",
        "cache-control": "no-cache",
        etag: file.etag,
      }),
    );
  }
}
