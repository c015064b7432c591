// Shows whether a change to the engine changes what it does. The same seeds are played on a commit and
// on the working tree, and must give the same journals, the same views and the same requests.
// Usage: npm run simulate:compare -- COMMIT [COUNT]

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempDisposableSync, readFileSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const [commit = "HEAD", count = "500"] = process.argv.slice(2);
using copy = mkdtempDisposableSync(join(tmpdir(), "troika-"));
const archive = execFileSync("git", ["archive", commit], { maxBuffer: Infinity });
execFileSync("tar", ["-x", "-C", copy.path], { input: archive });
for (const shared of ["node_modules", "dist"])
  symlinkSync(resolve(shared), join(copy.path, shared));

async function record(cwd: string, name: string): Promise<string> {
  const folder = join(copy.path, name);
  const args = ["scripts/record-seeds.ts", folder, count];
  const [code] = await once(spawn(process.execPath, args, { cwd, stdio: "inherit" }), "exit");
  if (code !== 0) throw new Error(`The seeds could not be played in ${cwd}.`);
  return folder;
}

const folders = await Promise.all([record(copy.path, "before"), record(".", "after")]);
let different = 0;
for (let seed = 0; seed < Number(count); seed++) {
  const [before = [], after = []] = folders.map((folder) =>
    readFileSync(join(folder, `${seed}`), "utf8").split("\n"),
  );
  const at = [...before, undefined].findIndex((line, index) => line !== after[index]);
  if (at < 0) continue;
  different++;
  console.log(`Seed ${seed}:\n- ${before[at]?.slice(0, 500)}\n+ ${after[at]?.slice(0, 500)}`);
}
console.log(`${different} of ${count} seeds differ from ${commit}.`);
process.exitCode = different > 0 ? 1 : 0;
