// The CPU that a new project needs to start, by `wrangler check startup`. If BASE_REVISION names a git
// revision, that is built too, and the two take turns.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { median } from "./timing.ts";

const LAPS = 9;
const WRANGLER = resolve("node_modules/wrangler/bin/wrangler.js");

const node = (cwd, ...args) =>
  execFileSync(process.execPath, args, {
    cwd,
    encoding: "utf8",
    env: { ...process.env, NO_COLOR: "1", WRANGLER_SEND_METRICS: "false" },
  });

/** Unpacks a revision, and installs the dependencies that it had. */
function checkOut(revision, folder) {
  mkdirSync(folder);
  execFileSync("git", ["archive", "--output", `${folder}.tar`, revision]);
  execFileSync("tar", ["-xf", `${folder}.tar`], { cwd: folder });
  execFileSync("npm", ["ci", "--ignore-scripts", "--no-audit", "--prefer-offline"], {
    cwd: folder,
  });
  return folder;
}

/** Builds the package at `root`, and bundles the project that its `troika init` writes. */
function bundleTemplate(root, project) {
  node(root, "scripts/build.mjs");
  mkdirSync(join(project, "node_modules"), { recursive: true });
  symlinkSync(root, join(project, "node_modules/troika-agents"));
  node(project, join(root, "dist/cli.js"), "init");
  node(project, WRANGLER, "deploy", "--dry-run", "--outfile", "worker.bundle");
  return project;
}

function startMs(project) {
  const report = node(project, WRANGLER, "check", "startup", "--worker", "worker.bundle");
  const [, active] = /Active: ([\d.]+) ms/.exec(report) ?? assert.fail(report);
  return Number(active);
}

export default async function startup() {
  const revision = process.env.BASE_REVISION;
  const folder = mkdtempSync(join(tmpdir(), "troika-startup-"));
  try {
    const roots = [resolve(), ...(revision ? [checkOut(revision, join(folder, "base"))] : [])];
    const projects = roots.map((root, index) => bundleTemplate(root, join(folder, `p${index}`)));
    const laps = Array.from({ length: LAPS }, () => projects.map(startMs));
    const [now, base] = projects.map((_project, index) => median(laps.map((lap) => lap[index])));
    console.log(`The template starts in ${now.toFixed(0)} ms`);
    if (base)
      console.log(`${revision}: ${base.toFixed(0)} ms. The ratio is ${(now / base).toFixed(2)}`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
