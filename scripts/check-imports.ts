// Fails if a layer imports from one above it, or if the engine imports from Cloudflare or Hono.

import { globSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";

const LAYERS = ["run", "harness", "loop", "graph", "task", "durable", "http", "index.ts"];
const PLATFORM = /^(cloudflare:|@cloudflare\/|hono|@hono\/)/;

const layerOf = (file: string): number => LAYERS.indexOf(file.split(sep)[1] ?? "");

const files = globSync("src/**/*.ts");
const faults = files.flatMap((file) => {
  if (layerOf(file) < 0) return [`${file} is in no layer`];
  const imports = readFileSync(file, "utf8").matchAll(/(?:from|import|module) ?\(?"([^"\n]+)"/g);
  return [...imports].flatMap(([, target = ""]) => {
    const isWrong = target.startsWith(".")
      ? layerOf(join(dirname(file), target)) > layerOf(file)
      : PLATFORM.test(target) && layerOf(file) < LAYERS.indexOf("durable");
    return isWrong ? `${file} may not import ${target}` : [];
  });
});

console.log(faults.join("\n") || `Imports point down in all ${files.length} files.`);
process.exit(faults.length > 0 ? 1 : 0);
