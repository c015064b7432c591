// Programs are written against these. A change to a snapshot that takes something away is a break.
import { readFileSync } from "node:fs";
import { build } from "esbuild";
import { expect } from "vitest";
import { programFor } from "../../cli/program.ts";
import { schema } from "../../scripts/schema.ts";
import { test } from "../support/chats.ts";

/** A line for each value, so that a diff says where a change is. */
function lines(value, path = "") {
  const isLeaf =
    typeof value !== "object" ||
    value === null ||
    Object.values(value).every((each) => typeof each !== "object");
  return isLeaf
    ? `${path} ${JSON.stringify(value)}\n`
    : Object.entries(value)
        .map(([key, each]) => lines(each, `${path}${path && "."}${key}`))
        .join("");
}

/**
 * Matches a snapshot. A list that has only grown keeps its line, and gains one for each new item. So
 * does a list of the config's required keys that has only shrunk, since that too breaks no program.
 */
async function expectSurface(value, name) {
  const known = readFileSync(`test/workerd/surface/${name}.txt`, "utf8");
  const lists = new Map(
    [...known.matchAll(/^(\S*) (\[.*\])$/gm)].map(([, path, list]) => [path, JSON.parse(list)]),
  );
  const text = lines(value).replace(/^(\S*) (\[.*\])$/gm, (line, path, list) => {
    const [before, now] = [lists.get(path), JSON.parse(list)];
    const isDemand = name === "config" && path.endsWith(".required");
    if (isDemand && before && now.every((item) => before.includes(item))) {
      const dropped = before.filter((item) => !now.includes(item));
      const eased = dropped.map((item) => `\n${path} no longer ${JSON.stringify(item)}`);
      return `${path} ${JSON.stringify(before)}${eased.join("")}`;
    }
    if (!before?.every((item) => now.includes(item))) return line;
    const added = now.filter((item) => !before.includes(item));
    const gained = added.map((item) => `\n${path} + ${JSON.stringify(item)}`);
    return `${path} ${JSON.stringify(before)}${gained.join("")}`;
  });
  await expect(text).toMatchFileSnapshot(`surface/${name}.txt`);
}

test("the OpenAPI document", async ({ shop: { admin } }) => {
  await expectSurface(await admin.ok("GET", "/openapi.json"), "openapi");
});

test("the config's schema", async () => {
  await expectSurface(schema, "config");
});

test("the exports", async () => {
  const { metafile } = await build({
    entryPoints: ["src/index.ts"],
    format: "esm",
    write: false,
    metafile: true,
  });
  const values = Object.values(metafile.outputs)[0].exports;
  const index = readFileSync("src/index.ts", "utf8");
  const listed = [...index.matchAll(/^export type \{(.*)\}/gm)].flatMap(([, names]) =>
    names.match(/\w+/g),
  );
  const named = [...index.matchAll(/^export interface (\w+)|^export \{.*|^ {2}type \w+/gm)].flatMap(
    ([line, whole]) => whole ?? [...line.matchAll(/type (\w+)/g)].map(([, name]) => name),
  );
  const types = [...listed, ...named];
  const { exports, bin } = JSON.parse(readFileSync("package.json", "utf8"));
  await expectSurface({ values, types: types.sort(), exports, bin }, "exports");
});

test("the commands and their flags", async () => {
  const flags = (await programFor()).commands.map((command) => [
    command.name(),
    command.helpInformation().match(/(?<=^ {2})--[\w-]+/gm),
  ]);
  await expectSurface(Object.fromEntries(flags), "commands");
});
