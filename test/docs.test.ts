import { existsSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { GENERATED } from "../scripts/reference/index.ts";
import { parseYaml } from "../src/config/read.ts";
import { blocksIn, PAGES } from "./support/docs.ts";
import { Rig } from "./support/index.ts";

const examples = PAGES.flatMap((page) =>
  blocksIn(page, "yaml").map((text, index) => ({ page, index, text })),
);

test.for(examples)("example $index of $page is a valid config", ({ text }) => {
  const parsed = parseYaml(text);
  expect(parsed).toMatchObject({ ok: true });
  expect(new Rig().issuesIn(parsed.value)).toEqual([]);
});

const anchorsIn = (page) =>
  [...readFileSync(page, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test.for(PAGES)("every link in %s leads somewhere", (page) => {
  const links = [...readFileSync(page, "utf8").matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)];
  const dead = links.filter(([, to, anchor]) => {
    const file = to ? join(dirname(page), to) : page;
    return !existsSync(file) || (anchor && !anchorsIn(file).includes(anchor));
  });
  expect(dead.map(([link]) => link)).toEqual([]);
});

test("the React in the manual is quoted from the example that a browser runs", () => {
  const bare = (text) => text.replace(/^ +/gm, "");
  const example = bare(readFileSync("examples/react/chat.tsx", "utf8"));
  const quotes = blocksIn("docs/frontends.md", "tsx");
  expect(quotes).toHaveLength(2);
  for (const quote of quotes) expect(example).toContain(bare(quote));
});

test.for(Object.keys(GENERATED))("%s is what the schemas give now", (page) => {
  expect(readFileSync(page, "utf8"), "Run npm run docs.").toBe(GENERATED[page]());
});

test("the index lists every page that is for users", () => {
  const index = readFileSync("docs/README.md", "utf8");
  const unlisted = PAGES.filter((page) => !index.includes(`(${relative("docs", page)})`));
  expect(unlisted.sort()).toEqual([
    "README.md",
    "docs/README.md",
    "docs/architecture.md",
    "docs/contributing.md",
  ]);
});
