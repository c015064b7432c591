// Usage: npm run simulate -- FIRST [COUNT]. For one seed, it prints the whole error.

import { mock } from "node:test";
import { simulate } from "../test/simulator/simulation.ts";

const [first = 0, count = 1] = process.argv.slice(2).map(Number);
let failures = 0;
for (let seed = first; seed < first + count; seed++) {
  // The openai client sets a real timer for each request, which one that never ends would leave.
  mock.timers.enable({ apis: ["setTimeout"] });
  await simulate(seed).catch((thrown: Error) => {
    failures++;
    console.log(count === 1 ? thrown : thrown.message.split("\n", 1)[0]);
  });
  mock.timers.reset();
  if ((seed + 1) % 5000 === 0) console.error(`At seed ${seed + 1}.`);
}
console.log(`${failures} of ${count} seeds failed.`);
process.exitCode = failures > 0 ? 1 : 0;
