import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { blocksIn } from "../support/docs.ts";
import { ADMIN_KEY, startWorker } from "../support/server.ts";

test("the README's commands answer a ticket, and finish a refund after an approval", async () => {
  const worker = await startWorker();
  const cwd = mkdtempSync(join(tmpdir(), "troika-"));
  onTestFinished(() => worker.close().finally(() => rmSync(cwd, { recursive: true })));
  writeFileSync(join(cwd, ".dev.vars"), `TROIKA_ADMIN_KEY=${ADMIN_KEY}\n`);

  const script = blocksIn("README.md", "sh").filter((block) => block.includes("api "));
  const env = { ...process.env, TROIKA_URL: worker.url };
  const { stdout } = await promisify(execFile)("bash", ["-ec", script.join("")], { cwd, env });

  expect(stdout).toMatch(/A-1002.*\n.*refunded \$39\.00/);
});
