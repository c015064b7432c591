import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { folder } from "../support/cli.ts";
import { wranglerDev } from "../support/dev.ts";

const fromTemplate = (file) =>
  readFileSync(`cli/template/${file}.txt`, "utf8").replace(
    "troika-agents",
    resolve("src/index.ts"),
  );

test("wrangler dev gives a faulty config's issues with their lines, and recovers when it is mended", async () => {
  const cwd = folder({
    "wrangler.toml": readFileSync("cli/template/wrangler.toml.txt", "utf8").replace("{name}", "x"),
    "worker.ts": fromTemplate("worker.ts"),
    "tools.ts": fromTemplate("tools.ts"),
    "troika.yaml": "agents:\n  clerk:\n    instructions: Help.\n    model: mian\n",
  });
  symlinkSync(resolve("node_modules"), join(cwd, "node_modules"));
  await using dev = await wranglerDev({ cwd });
  const issue = 'line 4: agents.clerk.model: no model "mian"';

  const refused = await fetch(`${dev.url}/health`);
  expect([refused.status, (await refused.json()).error.message]).toEqual([
    503,
    expect.stringContaining(issue),
  ]);
  await expect.poll(dev.output).toContain(issue);

  writeFileSync(join(cwd, "troika.yaml"), "system: Be brief.\n");
  await expect.poll(async () => (await fetch(`${dev.url}/health`)).status).toBe(200);
});
