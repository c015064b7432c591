// Shows that the simulators can fail: puts each bug in a copy of the source, one at a time.
// Usage: npm run test:bugs -- [TEXT]. With a text, it plants only the bugs whose names contain it.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempDisposableSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { BUGS as CUSTOMER_BUGS } from "../test/customers/bugs.ts";
import { BUGS } from "../test/simulator/bugs.ts";

const SEEDS = ["0", "600"];
const isWanted = ([bug]) => bug.includes(process.argv[2] ?? "");

for (const [bug, [file, right, wrong, mix = "general"]] of Object.entries(BUGS).filter(isWanted)) {
  const lines = runWith({ bug, file, right, wrong }, ["scripts/simulate.ts", ...SEEDS, mix]);
  report(bug, lines.length > 1 && `${lines.at(-1)} ${lines[0]}`);
}

for (const [bug, [file, right, wrong, promise]] of Object.entries(CUSTOMER_BUGS).filter(isWanted)) {
  const command = ["scripts/simulate-customers.ts", ...SEEDS, promise];
  const lines = runWith({ bug, file, right, wrong }, command);
  const complaint = lines.find((line) => line.startsWith(`${promise}:`));
  report(bug, complaint);
}

/** Runs a script in a copy of the source that has the bug, and returns the lines that it printed. */
function runWith({ bug, file, right, wrong }, command: string[]): string[] {
  using copy = mkdtempDisposableSync(join(tmpdir(), "troika-"));
  for (const part of ["src", "test", "scripts", "shims", "package.json"])
    cpSync(part, join(copy.path, part), { recursive: true });
  for (const part of ["node_modules", "dist"]) symlinkSync(resolve(part), join(copy.path, part));
  const text = readFileSync(join("src", file), "utf8");
  assert.ok(text.includes(right), `${file} has changed, so this bug cannot be put in: ${bug}`);
  writeFileSync(join(copy.path, "src", file), text.replace(right, wrong));

  const { stdout } = spawnSync(process.execPath, command, { cwd: copy.path, encoding: "utf8" });
  return stdout.trim().split("\n");
}

function report(bug: string, evidence: string | false | undefined): void {
  console.log(`${bug}\n  ${evidence || "NOT CAUGHT"}`);
  if (!evidence) process.exitCode = 1;
}
