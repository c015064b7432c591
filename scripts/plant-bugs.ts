// Shows that the simulator can fail: puts each of these bugs in a copy of the source, one at a time.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempDisposableSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const BUGS: Record<string, [file: string, right: string, wrong: string]> = {
  "a write that a crash interrupted is taken not to have happened": [
    "harness/tool/state.ts",
    '{ verdict: "unknown", error: "A restart',
    '{ verdict: "busy", error: "A restart',
  ],
  "a call leaves before its start is stored": [
    "task/driver/driver.ts",
    "this.#commit();\n        this.#attempts.launch();",
    "this.#attempts.launch();\n        this.#commit();",
  ],
  "a budget forgets what other branches have reserved": [
    "run/budget.ts",
    "return crowded ? { wait: true } : { share };",
    "return { share };",
  ],
  "a tool node is not checked for permissions": [
    "harness/tool/authorisation.ts",
    "if (missing) return",
    "if (missing && spec.position !== undefined) return",
  ],
  "a task that rests sets no alarm for its retry": [
    "task/driver/driver.ts",
    "Math.min(this.#workAt, this.#outbox.dueAt)",
    "this.#outbox.dueAt",
  ],
  "an edit loses the earlier messages that a compaction had summarised with it": [
    "harness/context/transcript.ts",
    "dropped.slice(0, Math.max(0, lastInput))",
    "dropped.slice(0, 0 * lastInput)",
  ],
  "a graph forgets what the user answered": [
    "task/journal/transcribe.ts",
    "if (!isAgentsTurn) memory",
    "if (!isAgentsTurn && !message.path) memory",
  ],
  "a user's events have staff's note on an answer": [
    "task/views/events.ts",
    "decision: event.decision,",
    "decision: event.decision, note: event.note,",
  ],
  "a user's cancel lifts a pause": [
    "task/journal/timeline.ts",
    "state.paused &&= Boolean(event.keepsPause);",
    "state.paused = false;",
  ],
  "a decision takes effect while an answer is being written": [
    "run/decide.ts",
    "each.isSuspended && !each.stop",
    "false",
  ],
};

for (const [bug, [file, right, wrong]] of Object.entries(BUGS)) {
  using copy = mkdtempDisposableSync(join(tmpdir(), "troika-"));
  for (const part of ["src", "test", "scripts", "package.json"])
    cpSync(part, join(copy.path, part), { recursive: true });
  symlinkSync(resolve("node_modules"), join(copy.path, "node_modules"));
  const text = readFileSync(join("src", file), "utf8");
  assert.ok(text.includes(right), `${file} has changed, so this bug cannot be put in: ${bug}`);
  writeFileSync(join(copy.path, "src", file), text.replace(right, wrong));

  const { stdout } = spawnSync(process.execPath, ["scripts/simulate.ts", "0", "600"], {
    cwd: copy.path,
    encoding: "utf8",
  });
  const lines = stdout.trim().split("\n");
  console.log(`${bug}\n  ${lines.at(-1)} ${lines.length > 1 ? lines[0] : "NOT CAUGHT"}`);
  if (lines.length === 1) process.exitCode = 1;
}
