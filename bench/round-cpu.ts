// Compares the CPU time of a round with that of an earlier commit, on the in-memory engine. The agent has
// no rules, caps or guards. Usage: node bench/round-cpu.ts REVISION
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempDisposableSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { cpuMs, median } from "./timing.ts";

const [revision] = process.argv.slice(2);
if (!revision) {
  console.error("Usage: node bench/round-cpu.ts REVISION");
  process.exit(2);
}
const [ROUNDS, WARM_UP_LAPS, LAPS] = [50, 20, 101];

using base = mkdtempDisposableSync(join(tmpdir(), "troika-base-"));
const archive = join(base.path, "source.tar");
execFileSync("git", ["archive", "--output", archive, revision, "src", "shims", "package.json"]);
execFileSync("tar", ["-xf", archive], { cwd: base.path });
symlinkSync(resolve("node_modules"), join(base.path, "node_modules"));
const kits = await Promise.all(
  [resolve(), base.path].map((root) => import(pathToFileURL(join(root, "src/testing/index.ts")))),
);

async function roundMs({ Rig, call, clerk }) {
  const rig = new Rig();
  const main = rig.model((_request, n) =>
    n < ROUNDS ? call(n % 2 ? "save" : "find", { n }) : "Done.",
  );
  const answer = ({ body }) => ({ ...body, text: "lorem ipsum ".repeat(20) });
  const save = rig.service(answer, { effect: "write", approval: "none" });
  const limits = { rounds: ROUNDS + 1, tokens: 1e8 };
  rig.configure(clerk(main, { find: rig.service(answer), save }, { limits }));
  const ms = await cpuMs(async () => assert.equal((await rig.run("clerk")).output, "Done."));
  return ms / ROUNDS;
}

const laps = [];
for (let lap = -WARM_UP_LAPS; lap < LAPS; lap++) {
  const times = [];
  // Each goes first in turn, so that neither always pays for the other's garbage.
  for (const at of lap % 2 ? [0, 1] : [1, 0]) times[at] = await roundMs(kits[at]);
  if (lap >= 0) laps.push(times);
}
const [now, before] = [0, 1].map((at) => median(laps.map((times) => times[at])).toFixed(2));
const ratio = median(laps.map(([own, earlier]) => own / earlier)).toFixed(2);
console.log(`A round takes ${now} ms of CPU, and ${before} ms at ${revision}.`);
console.log(`The median ratio of ${LAPS} pairs of tasks is ${ratio}.`);
