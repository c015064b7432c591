import { readFileSync } from "node:fs";

/** The fenced blocks of a page that are marked with exactly this language. */
export const blocksIn = (page, language) =>
  [...readFileSync(page, "utf8").matchAll(/^```(.*)\n([\s\S]*?)^```/gm)]
    .filter(([, marked]) => marked === language)
    .map(([, , text]) => text);
