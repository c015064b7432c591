// Times a `map` of tool calls in workerd at two sizes, taking turns. Usage: node bench/map.ts
import assert from "node:assert/strict";
import { listen, startWorker } from "../test/support/server.ts";
import { flow } from "../test/support/world.ts";
import { medians } from "./timing.ts";

const [worker, world] = await Promise.all([startWorker(), listen()]);
const each = { map: "${input}", do: { tool: "echo", input: { item: "${item}" } } };
await worker.admin.configure({
  tools: { echo: world.service(({ body }) => body) },
  graphs: flow({ each }),
});

const mapOver = (length) => async () => {
  const task = await worker.admin.run(
    "flow",
    Array.from({ length }, (_, n) => n),
  );
  assert.equal(task.output?.length, length);
};
const { small, large } = await medians({ small: mapOver(100), large: mapOver(1000) });
console.log(
  `100 items: ${small.toFixed(0)} ms. 1,000: ${large.toFixed(0)} ms, ${(large / small).toFixed(1)} times as long.`,
);
await worker.close();
world.close();
