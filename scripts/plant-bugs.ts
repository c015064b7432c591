// Shows that the simulator can fail: puts each bug in a copy of the source, one at a time.
// Usage: npm run test:bugs -- [TEXT]. With a text, it plants only the bugs whose names contain it.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempDisposableSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { BUGS } from "../test/simulator/bugs.ts";

for (const [bug, [file, right, wrong, mix = "general"]] of Object.entries(BUGS)) {
  if (!bug.includes(process.argv[2] ?? "")) continue;
  using copy = mkdtempDisposableSync(join(tmpdir(), "troika-"));
  for (const part of ["src", "test", "scripts", "package.json"])
    cpSync(part, join(copy.path, part), { recursive: true });
  symlinkSync(resolve("node_modules"), join(copy.path, "node_modules"));
  const text = readFileSync(join("src", file), "utf8");
  assert.ok(text.includes(right), `${file} has changed, so this bug cannot be put in: ${bug}`);
  writeFileSync(join(copy.path, "src", file), text.replace(right, wrong));

  const { stdout } = spawnSync(process.execPath, ["scripts/simulate.ts", "0", "600", mix], {
    cwd: copy.path,
    encoding: "utf8",
  });
  const lines = stdout.trim().split("\n");
  console.log(`${bug}\n  ${lines.at(-1)} ${lines.length > 1 ? lines[0] : "NOT CAUGHT"}`);
  if (lines.length === 1) process.exitCode = 1;
}
