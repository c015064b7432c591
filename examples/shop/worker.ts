import { troika } from "troika-agents";
import { shopPlugin } from "./plugin.ts";
import { site } from "./site.ts";
import { STAND_IN_HOST, standIn } from "./stand-in.ts";
import config from "./troika.yaml";

export { Shop } from "./shop.ts";

export const { app, email, Task, Tenant, Gate } = troika({
  config,
  plugins: [shopPlugin],
  fetch: (request) =>
    new URL(request.url).host === STAND_IN_HOST ? standIn(request) : fetch(request),
});

site.all("*", (c) => app.fetch(c.req.raw, c.env as Record<string, unknown>, c.executionCtx));

export default { fetch: site.fetch, email };
