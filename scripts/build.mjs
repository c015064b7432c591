// Writes what the package ships to dist/: the library, its test kit, their types, the command line and the schema.

import { execFileSync } from "node:child_process";
import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import "./build-console.mjs";

for (const file of readdirSync("dist")) if (file.startsWith("chunk-")) rmSync(`dist/${file}`);

// A `require` would not work from within an ES module, so the file that has one is shipped as it is.
copyFileSync("src/expr/re2.cjs", "dist/re2.cjs");
const shared = {
  bundle: true,
  format: "esm",
  packages: "external",
  external: ["*/re2.cjs", "#durable-object"],
  target: "es2024",
};
// For any other platform, esbuild would fill in NODE_ENV, which is for the user's wrangler to do.
await build({
  ...shared,
  entryPoints: { index: "src/index.ts", testing: "src/testing/public/index.ts" },
  outdir: "dist",
  // In one file, the libraries of a module that is loaded late would be imported at the start.
  splitting: true,
  chunkNames: "chunk-[hash]",
  platform: "neutral",
});
await build({
  ...shared,
  entryPoints: { cli: "cli/main.ts" },
  outdir: "dist",
  splitting: true,
  chunkNames: "chunk-cli-[hash]",
  platform: "node",
});

rmSync("dist/types", { recursive: true, force: true });
execFileSync(
  process.execPath,
  ["node_modules/typescript/bin/tsc", "-p", "scripts/tsconfig.types.json"],
  { stdio: "inherit" },
);

// No exported type names a feature, so the keys that features add to the config's type must be imported.
const entry = "dist/types/index.d.ts";
const imports = readdirSync("src/features", { recursive: true })
  .filter((file) => file.endsWith("/index.ts"))
  .map((file) => `import "./features/${file}";\n`);
writeFileSync(entry, imports.join("") + readFileSync(entry, "utf8"));

// An install from git runs this on the installer's Node, which may not read TypeScript.
await build({ ...shared, entryPoints: ["scripts/schema.ts"], outfile: "dist/schema.mjs" });
const { schema } = await import("../dist/schema.mjs");
writeFileSync("dist/schema.json", `${JSON.stringify(schema, null, 2)}\n`);
rmSync("dist/schema.mjs");
