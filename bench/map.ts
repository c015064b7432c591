// A `map` of tool calls, at two sizes.
import assert from "node:assert/strict";
import { configFor, provider } from "./provider.ts";
import { medians } from "./timing.ts";
import { workerd } from "./workerd.ts";

export default async function map() {
  await using service = await provider();
  await using worker = await workerd();
  const each = { map: "${input}", do: { tool: "look", input: { page: "${item}" } } };
  await worker.configure({
    ...configFor(service),
    graphs: { flow: { start: "each", nodes: { each } } },
  });
  const mapOver = (length) => async () => {
    assert.equal((await worker.run("flow", [...Array(length).keys()])).output?.length, length);
  };
  const { small, large } = await medians({ small: mapOver(100), large: mapOver(1000) });
  console.log(
    `100 items: ${small.toFixed(0)} ms. 1,000: ${large.toFixed(0)} ms, ${(large / small).toFixed(1)} times as long`,
  );
}
