import { etag } from "hono/etag";
import { widget } from "#console";
import type { App } from "../api.ts";

export function widgetRoutes(app: App): void {
  app.get("/widget.js", etag(), (c) =>
    c.body(widget.text, 200, {
      "content-type": "text/javascript; charset=utf-8",
      "x-content-type-options": "nosniff",
      // Pages of any origin load it, even those that isolate themselves from others.
      "access-control-allow-origin": "*",
      "cross-origin-resource-policy": "cross-origin",
      "cache-control": "public, max-age=300",
      etag: widget.etag,
    }),
  );
}
