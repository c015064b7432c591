import { readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { schema } from "../scripts/schema.ts";
import { folder, run } from "./support/cli.ts";
import { blocksOf, PAGES } from "./support/docs.ts";

const template = (file) => readFileSync(`cli/template/${file}.txt`, "utf8");

/** Has tsc check some files, as in a project that `troika init` wrote. */
async function typeErrorsIn(files) {
  const paths = {
    "troika-agents": [resolve("src/index.ts")],
    "troika-agents/testing": [resolve("src/testing/public/index.ts")],
  };
  const compilerOptions = { paths, noUncheckedIndexedAccess: false };
  const cwd = folder({
    "tsconfig.json": { extends: resolve("tsconfig.json"), compilerOptions, include: ["."] },
    "yaml.d.ts": template("yaml.d.ts"),
    ...files,
  });
  symlinkSync(resolve("node_modules"), join(cwd, "node_modules"));
  return (await run(resolve("node_modules/.bin/tsc"), ["-p", cwd])).out;
}

// Each page is a project of its own, which begins with the template's tools.
const manual = PAGES.flatMap((page) => [
  [`${page}/tools.ts`, template("tools.ts")],
  ...blocksOf(page)
    .filter(({ language }) => language === "ts")
    .map(({ file, text }, index) => [`${page}/${file ?? `${index}.ts`}`, text]),
]);

const node = Object.values(schema.definitions).find(({ properties }) => properties?.switch);
const keys = `
  import type { WrittenConfig } from "troika-agents";
  type Node = NonNullable<WrittenConfig["graphs"]>[string]["nodes"][string];
  export const keys: (keyof Node)[] = ${JSON.stringify(Object.keys(node.properties))};`;

// These are one test, since each run of tsc reads all the source.
test("the manual's TypeScript is well typed, and defineConfig refuses slips and knows each node's keys", async () => {
  expect(manual.length).toBeGreaterThan(PAGES.length + 10);
  const config = readFileSync("test/types/config.ts", "utf8");
  const files = { ...Object.fromEntries(manual), "config.ts": config, "keys.ts": keys };
  expect(await typeErrorsIn(files)).toBe("");
});
