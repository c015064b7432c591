// The time of a round, beside the floor and three peers.
import assert from "node:assert/strict";
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { aiSdk, langGraph } from "./peers.ts";
import { configFor, provider, TOOL } from "./provider.ts";
import { medians } from "./timing.ts";
import { workerd } from "./workerd.ts";

export default async function rounds() {
  await using model = await provider();
  await using worker = await workerd({}, { withThink: true });
  using folder = mkdtempDisposableSync(join(tmpdir(), "troika-"));
  await worker.configure(configFor(model));
  const runtimes = {
    floor: (input) => worker.ok("POST", "/floor", { origin: model.origin, input, tool: TOOL }),
    Troika: async (input) => (await worker.run("clerk", input)).output,
    Think: (input) => worker.ok("POST", "/think", { origin: model.origin, input, tool: TOOL }),
    "AI SDK": aiSdk(model),
    LangGraph: langGraph(model, folder.path),
  };

  for (const [count, laps] of [
    [200, 7],
    [20, 41],
  ]) {
    const entrants = Object.entries(runtimes).map(([name, run]) => [
      name,
      async () => assert.equal(await run(`rounds=${count}`), "Done."),
    ]);
    const taken = await medians(Object.fromEntries(entrants), laps);
    const times = Object.entries(taken).map(
      ([name, ms]) => `${name} ${(ms / count).toFixed(2)} ms`,
    );
    console.log(`${count} rounds: ${times.join(", ")}`);
    console.log(
      `  Troika takes ${(taken.Troika / taken.floor).toFixed(2)} times the floor, and is ${(taken.LangGraph / taken.Troika).toFixed(2)} times as fast as LangGraph and ${(taken.Think / taken.Troika).toFixed(2)} times as fast as Think`,
    );
  }
}
