// Installs the peers that the benchmarks race. LangGraph's SQLite may have to be compiled.

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

if (!existsSync("bench/node_modules/.package-lock.json")) {
  // It must be built for this Node, which may not be the one that npm is set up for.
  const home = dirname(dirname(process.execPath));
  const headers = existsSync(join(home, "include/node")) ? { npm_config_nodedir: home } : {};
  execFileSync("npm", ["ci", "--no-audit", "--no-fund"], {
    cwd: "bench",
    stdio: "inherit",
    env: { ...process.env, ...headers },
  });
}
