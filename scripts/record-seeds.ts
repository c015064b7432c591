// Writes what each seed does to a file of its own, for compare-commits.ts.
// Usage: node scripts/record-seeds.ts FOLDER COUNT

import { mkdirSync, writeFileSync } from "node:fs";
import { recordOf } from "../test/simulator/record.ts";

const [folder = "", count = 0] = process.argv.slice(2);
mkdirSync(folder, { recursive: true });
for (let seed = 0; seed < Number(count); seed++) {
  writeFileSync(`${folder}/${seed}`, (await recordOf(seed)).join("\n"));
}
