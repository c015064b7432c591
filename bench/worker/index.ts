// The shop, on meters, with the floor beside it.
import { env } from "cloudflare:workers";
import { shopPlugin } from "../../examples/shop/plugin.ts";
import { STAND_IN_HOST, standIn } from "../../examples/shop/stand-in.ts";
import config from "../../examples/shop/troika.yaml";
import { troika } from "../../src/index.ts";
import { metered, readMeters } from "./meter.ts";

export { Shop } from "../../examples/shop/shop.ts";
export { Floor } from "./floor.ts";

// Not through Troika's `fetch` option, which would make a Request for every call of every benchmark.
const outside = fetch;
globalThis.fetch = (url, init) =>
  String(url).includes(STAND_IN_HOST)
    ? scheduler.wait(env.MODEL_MS).then(() => standIn(new Request(url, init)))
    : outside(url, init);

const { app, ...objects } = troika({ config, plugins: [shopPlugin] });
export const Task = metered(objects.Task);
export const Tenant = metered(objects.Tenant);
export const Gate = metered(objects.Gate);

app.get("/meters", (c) => c.json(readMeters()));
app.post("/floor", async (c) =>
  c.json(await c.env.FLOOR.getByName(crypto.randomUUID()).run(await c.req.json())),
);
app.post("/think", (c) => c.env.THINK.fetch(c.req.raw));
app.post("/evict/:id", async (c) => {
  await c.env.TROIKA_TASK.getByName(c.req.param("id"))
    .evict()
    .catch(() => {});
  return c.json({});
});
app.post("/collect", (c) => c.json(gc() ?? {}));

export default app;
