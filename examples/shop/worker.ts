import { troika } from "troika-agents";
import { shopPlugin } from "./plugin.ts";
import { STAND_IN_HOST, standIn } from "./stand-in.ts";
import storefront from "./storefront.html";
import config from "./troika.yaml";

export { Shop } from "./shop.ts";

export const { app, Task, Tenant, Gate } = troika({
  config,
  plugins: [shopPlugin],
  fetch: (request) =>
    new URL(request.url).host === STAND_IN_HOST ? standIn(request) : fetch(request),
});

export default {
  fetch: (request, env, context) =>
    new URL(request.url).pathname === "/"
      ? new Response(storefront, { headers: { "content-type": "text/html; charset=utf-8" } })
      : app.fetch(request, env, context),
} satisfies ExportedHandler<Record<string, unknown>>;
