import { etag } from "hono/etag";
import { widget, widgetMarkdown } from "#console";
import type { App } from "../api.ts";

/** The second has no version in its name, so a page that was loaded before a deploy still finds it. */
const SCRIPTS = { "/widget.js": widget, "/widget-markdown.js": widgetMarkdown };

export function widgetRoutes(app: App): void {
  for (const [path, script] of Object.entries(SCRIPTS)) {
    app.get(path, etag(), (c) =>
      c.body(script.text, 200, {
        "content-type": "text/javascript; charset=utf-8",
        "x-content-type-options": "nosniff",
        // Pages of any origin load it, even those that isolate themselves from others.
        "access-control-allow-origin": "*",
        "cross-origin-resource-policy": "cross-origin",
        "cache-control": "public, max-age=300",
        etag: script.etag,
      }),
    );
  }
}
