// Usage: npm run simulate -- FIRST [COUNT] [MIX]. For one seed, it prints the whole error.

import assert from "node:assert/strict";
import { MIXES } from "../test/simulator/mixes.ts";
import { simulate } from "../test/simulator/simulation.ts";

const [first = 0, count = 1] = process.argv.slice(2, 4).map(Number);
const mix = MIXES[process.argv[4] ?? "general"];
assert.ok(mix && !mix.hasFeatures, "The mixes are general and chats.");
const failed = new Set<number>();
let seed = first;

function report(thrown: Error): void {
  failed.add(seed);
  console.log(count === 1 ? thrown : thrown.message.split("\n", 1)[0]);
}

// Node would otherwise end the run, and not say which seed was to blame.
process.on("unhandledRejection", (cause) =>
  report(new Error(`Seed ${seed}: a rejection was not handled: ${cause}`, { cause })),
);

for (; seed < first + count; seed++) {
  await simulate(seed, mix).catch(report);
  if ((seed + 1) % 5000 === 0) console.error(`At seed ${seed + 1}.`);
}
console.log(`${failed.size} of ${count} seeds failed.`);
process.exitCode = failed.size > 0 ? 1 : 0;
