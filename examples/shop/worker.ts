import { troika } from "troika-agents";
import { shopPlugin } from "./plugin.ts";
import { STAND_IN_HOST, standIn } from "./stand-in.ts";
import config from "./troika.yaml";

export { Shop } from "./shop.ts";

export const { app, Task, Tenant, Gate } = troika({
  config,
  plugins: [shopPlugin],
  fetch: (request) =>
    new URL(request.url).host === STAND_IN_HOST ? standIn(request) : fetch(request),
});

export default app;
