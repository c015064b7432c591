// Usage: npm run simulate:customers -- FIRST [COUNT] [PROMISE]. For one seed, it prints the whole story.
// With the name of a promise, it stops at the first seed that breaks that promise.

import { ALL_PAIRS, pairsIn } from "../test/customers/features.ts";
import { run, warmUp } from "../test/customers/run.ts";
import { storyOf } from "../test/customers/story.ts";

const [first = 0, count = 1] = process.argv.slice(2, 4).map(Number);
const stopsAt = process.argv[4];
const seedsByComplaint = new Map<string, number[]>();
const pairsApart = new Set(ALL_PAIRS);
const totals = { seeds: 0, failed: 0, tasks: 0, messages: 0, writes: 0 };

await warmUp();
for (let seed = first; seed < first + count; seed++) {
  const sim = await run(seed);
  if (count === 1) console.log(storyOf(sim));
  for (const pair of pairsIn(sim)) pairsApart.delete(pair);
  const complaints = [...sim.broken.keys()];
  for (const what of complaints) {
    // A long run tells of a failure at once, so that it need not be waited out.
    console.error(`Seed ${seed}: ${what}`);
    seedsByComplaint.set(what, [...(seedsByComplaint.get(what) ?? []), seed]);
  }
  totals.seeds++;
  totals.failed += Number(complaints.length > 0);
  totals.tasks += sim.record.all.length;
  totals.messages += sim.record.all.flatMap((task) => task.usersMessages).length;
  totals.writes += sim.writes.length;
  if (stopsAt && complaints.some((what) => what.startsWith(`${stopsAt}:`))) break;
  if (totals.seeds % 1000 === 0) console.error(`At seed ${seed + 1}.`);
}

for (const [what, seeds] of seedsByComplaint) {
  console.log(`${what} (seeds: ${seeds.length}, first: ${seeds.slice(0, 5).join(", ")})`);
}
console.log(
  `There were ${totals.tasks} tasks, ${totals.messages} messages and ${totals.writes} writes.`,
);
console.log(`${pairsApart.size} of ${ALL_PAIRS.length} pairs of features never met in a task.`);
// A short run leaves most pairs apart, and their list would then bury the failures.
if (pairsApart.size <= 40) for (const pair of pairsApart) console.log(`  ${pair}`);
console.log(`${totals.failed} of ${totals.seeds} seeds failed.`);
process.exitCode = totals.failed > 0 ? 1 : 0;
