// Fails if a layer imports from one above it, or if the engine imports from Cloudflare or Hono.
// It also fails if another layer imports the test rig, which needs Node and must stay out of the Worker.

import { globSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";

const LAYERS = [
  "run",
  "harness",
  "loop",
  "graph",
  "task",
  "testing",
  "durable",
  "http",
  "index.ts",
];
const PLATFORM = /^(cloudflare:|@cloudflare\/|hono|@hono\/)/;

const layerOf = (file: string): number => LAYERS.indexOf(file.split(sep)[1] ?? "");

function mayImport(layer: number, target: number): boolean {
  return target === LAYERS.indexOf("testing") ? layer === target : target <= layer;
}

const files = globSync("src/**/*.ts");
const faults = files.flatMap((file) => {
  if (layerOf(file) < 0) return [`${file} is in no layer`];
  const imports = readFileSync(file, "utf8").matchAll(/(?:from|import|module) ?\(?"([^"\n]+)"/g);
  return [...imports].flatMap(([, target = ""]) => {
    const isWrong = target.startsWith(".")
      ? !mayImport(layerOf(file), layerOf(join(dirname(file), target)))
      : PLATFORM.test(target) && layerOf(file) < LAYERS.indexOf("durable");
    return isWrong ? `${file} may not import ${target}` : [];
  });
});

console.log(faults.join("\n") || `Imports point down in all ${files.length} files.`);
process.exit(faults.length > 0 ? 1 : 0);
