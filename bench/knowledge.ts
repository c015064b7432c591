// A search among 50,000 embedded passages over one among 5,000, and the most memory that the isolate holds meanwhile.
import { setTimeout as sleep } from "node:timers/promises";
import { seeded } from "../src/testing/index.ts";
import { listen } from "../test/support/server.ts";
import { medians } from "./timing.ts";
import { workerd } from "./workerd.ts";

const SIZES = { small: 5000, large: 50_000 };
const DIMENSIONS = 384;
const VOCABULARY = 30_000;
const BATCH = 1000;

export default async function knowledge() {
  const random = seeded(1);
  // As in a language, a word's frequency falls with its rank.
  const words = (length) =>
    Array.from({ length }, () => `w${Math.floor(VOCABULARY ** random())}`).join(" ");
  const vector = () => Array.from({ length: DIMENSIONS }, () => Math.round(200 * random()) - 100);
  const world = await listen();
  const baseUrl = world.mount(async (request) =>
    Response.json({ data: (await request.json()).input.map(() => ({ embedding: vector() })) }),
  );
  await using worker = await workerd();
  const base = { description: "Passages.", embedding: "embedder" };
  await worker.configure({
    models: { embedder: { baseUrl, model: "random" } },
    knowledge: { small: base, large: base },
  });
  for (const [name, size] of Object.entries(SIZES)) {
    const path = `/v1/knowledge/${name}/documents`;
    for (let first = 0; first < size; first += BATCH) {
      const documents = Array.from({ length: BATCH }, (_, n) => ({
        id: `${first + n}`,
        title: "",
        text: words(80),
        format: "text",
      }));
      await worker.ok("POST", path, { documents });
    }
    while ((await worker.ok("GET", path)).pending > 0) await sleep(500);
  }

  const search = (name) => () =>
    worker.ok("POST", `/v1/knowledge/${name}/search`, { query: words(8) });
  const { small, large } = await medians({ small: search("small"), large: search("large") }, 41);
  const inspect = await worker.inspector();
  await worker.ok("POST", "/collect");
  // Nothing is collected after the search, so this counts all that it made.
  await search("large")();
  const { usedSize, backingStorageSize = 0 } = await inspect("Runtime.getHeapUsage");
  const megabytes = ((usedSize + backingStorageSize) / 1e6).toFixed(0);
  console.log(
    `${(large / small).toFixed(1)} times (${large.toFixed(0)} and ${small.toFixed(0)} ms), in an isolate of ${megabytes} MB`,
  );
  world.close();
}
