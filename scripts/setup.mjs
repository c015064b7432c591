// Makes a fresh clone ready: a Node that is new enough, and the dependencies. It runs on Node 20.

import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = join(dirname(fileURLToPath(import.meta.url)), "..");
const ownNode = join(root, ".node/bin/node");
const link = join(root, "node_modules/.bin/node");
const stamp = join(root, "node_modules/.installed");

const [major, minor] = process.versions.node.split(".").map(Number);
const isTooOld = major < 22 || (major === 22 && minor < 19);

if (isTooOld && !existsSync(ownNode)) {
  console.log(`Node ${process.versions.node} is too old for wrangler. Putting Node 24 in .node …`);
  const create = [
    "create",
    "-y",
    "-q",
    "-p",
    join(root, ".node"),
    "-c",
    "conda-forge",
    "nodejs=24",
  ];
  if (spawnSync("micromamba", create, { stdio: "inherit" }).status !== 0) {
    console.error("That needs micromamba. Install it, or install Node 24 from https://nodejs.org.");
    process.exit(1);
  }
}

const hasOwnNode = existsSync(ownNode);
const lock = createHash("sha256")
  .update(readFileSync(join(root, "package-lock.json")))
  .digest("hex");
if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== lock) {
  const PATH = hasOwnNode ? dirname(ownNode) + delimiter + process.env.PATH : process.env.PATH;
  const options = { cwd: root, stdio: "inherit", env: { ...process.env, PATH } };
  const shell = process.platform === "win32";
  execFileSync("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund"], { ...options, shell });
  writeFileSync(stamp, lock);
}

// npm puts node_modules/.bin first on the PATH, so every script and `npx` then use this Node.
if (hasOwnNode) {
  rmSync(link, { force: true });
  symlinkSync("../../.node/bin/node", link);
}
