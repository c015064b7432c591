import { globSync, readFileSync } from "node:fs";

export const PAGES = ["README.md", ...globSync("docs/**/*.md")];

/** A page's fenced blocks. A block's mark may name the file that it is, or the one that it is added to. */
export const blocksOf = (page) =>
  [...readFileSync(page, "utf8").matchAll(/^```(.*)\n([\s\S]*?)^```/gm)].map(([, mark, text]) => ({
    mark,
    text,
    language: mark.split(" ")[0],
    file: / file=(\S+)/.exec(mark)?.[1],
    appendTo: / append=(\S+)/.exec(mark)?.[1],
  }));

/** The texts of the blocks that have exactly this mark. */
export const blocksIn = (page, wanted) =>
  blocksOf(page).flatMap(({ mark, text }) => (mark === wanted ? text : []));

/** The pages that the manual's index lists as guides. */
export const GUIDES = [
  .../## Guides(.*?)## /s
    .exec(readFileSync("docs/README.md", "utf8"))[1]
    .matchAll(/\(([\w-]+\.md)\)/g),
].map(([, name]) => `docs/${name}`);
