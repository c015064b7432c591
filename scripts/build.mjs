// Writes what the package ships to dist/: the library, its types, the command line and the schema.

import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import "./build-console.mjs";

const shared = { bundle: true, format: "esm", packages: "external", target: "es2024" };
// For any other platform, esbuild would fill in NODE_ENV, which is for the user's wrangler to do.
await build({
  ...shared,
  entryPoints: ["src/index.ts"],
  outfile: "dist/index.js",
  platform: "neutral",
});
await build({ ...shared, entryPoints: ["cli/main.ts"], outfile: "dist/cli.js", platform: "node" });

rmSync("dist/types", { recursive: true, force: true });
execFileSync(
  process.execPath,
  ["node_modules/typescript/bin/tsc", "-p", "scripts/tsconfig.types.json"],
  { stdio: "inherit" },
);

// An install from git runs this on the installer's Node, which may not read TypeScript.
await build({ ...shared, entryPoints: ["scripts/schema.ts"], outfile: "dist/schema.mjs" });
const { schema } = await import("../dist/schema.mjs");
writeFileSync("dist/schema.json", `${JSON.stringify(schema, null, 2)}\n`);
rmSync("dist/schema.mjs");
