// Fails if a layer imports from one above it, as when the engine imports a feature, if one feature
// imports another, if the engine imports from Cloudflare or Hono, or if
// files import each other's values in a cycle. The test rig needs Node, so no other layer may import it.

import { globSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { cyclesIn } from "../src/expr/checker.ts";

/** From the bottom up. */
const LAYERS = [
  "util",
  "expr",
  "run",
  "search",
  "conversation",
  "api",
  "harness",
  "loop",
  "graph",
  "config",
  "task",
  "gate",
  "tenant",
  "durable",
  "http",
  "features",
  "testing",
  "index.ts",
];
const PLATFORM = /^(cloudflare:|#durable-object|@cloudflare\/|hono|@hono\/)/;

const layerOf = (file: string): number => LAYERS.indexOf(file.split(sep)[1] ?? "");

/** The feature whose folder a file is in. Features meet only through the engine, so any one can be removed. */
const featureOf = (file: string): string | undefined =>
  /^src.features.([\w-]+)[\\/]/.exec(file)?.[1];

/** What a file imports. A `declare module` counts as an import of types. */
function importsOf(file: string): { target: string; isType: boolean }[] {
  const statement =
    /^(import|export|declare module)( type)?\b[^;"]*?(?<=from |import |module )"(.+)"|import\("(.+?)"/gm;
  return Array.from(readFileSync(file, "utf8").matchAll(statement), (match) => {
    const [, keyword, typeOnly, written, dynamic = ""] = match;
    const target = written ?? dynamic;
    return {
      target: target.startsWith(".") ? join(dirname(file), target) : target,
      isType: Boolean(typeOnly) || keyword === "declare module",
    };
  });
}

function mayImport(file: string, target: string): boolean {
  if (!target.startsWith(`src${sep}`)) {
    return !PLATFORM.test(target) || layerOf(file) >= LAYERS.indexOf("durable");
  }
  const isRig = layerOf(target) === LAYERS.indexOf("testing");
  if (featureOf(file) && featureOf(target)) return featureOf(file) === featureOf(target);
  return isRig ? layerOf(file) === layerOf(target) : layerOf(target) <= layerOf(file);
}

const imports = new Map(globSync("src/**/*.ts").map((file) => [file, importsOf(file)]));
const faults = [...imports].flatMap(([file, targets]) => {
  if (layerOf(file) < 0) return [`${file} is in no layer`];
  const wrong = targets.filter(({ target }) => !mayImport(file, target));
  return wrong.map(({ target }) => `${file} may not import ${target}`);
});
const valuesImportedBy = (file: string): string[] =>
  (imports.get(file) ?? []).flatMap(({ target, isType }) => (isType ? [] : target));
for (const cycle of cyclesIn([...imports.keys()], valuesImportedBy)) {
  faults.push(`These import each other: ${cycle.join(" > ")}`);
}

console.log(
  faults.join("\n") || `Imports point down, with no cycle, in all ${imports.size} files.`,
);
process.exit(faults.length > 0 ? 1 : 0);
