import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { resolve } from "node:path";
import { run } from "./cli.ts";

let building: Promise<string> | undefined;

/**
 * The folder that has the shop, bundled as for a deploy. Bundling is most of a Worker's start, so
 * each process does it once.
 */
export function shopBuild() {
  building ??= build();
  return building;
}

async function build() {
  const folder = resolve("node_modules/.cache/shop", process.env.VITEST_POOL_ID ?? "script");
  rmSync(folder, { recursive: true, force: true });
  const args = ["node_modules/wrangler/bin/wrangler.js", "deploy", "--dry-run", "--outdir", folder];
  const { code, err } = await run(process.execPath, args, { env: { NODE_ENV: "production" } });
  assert.equal(code, 0, err);
  return folder;
}
