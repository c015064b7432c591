// A reader for each type of file. The larger libraries are loaded by the first file that needs them.

import { blocksOf } from "../../src/features/knowledge/blocks.ts";
import { LIMITS } from "../../src/util/limits.ts";
import { fail } from "../output.ts";
import { readCsv } from "./csv.ts";
import { TOO_LARGE } from "./documents.ts";
import { isDraft, type Matter, splitFrontMatter } from "./front-matter.ts";
import { readPdf } from "./pdf.ts";
import { type Content, type Reader, textOf } from "./source.ts";
import { readWord } from "./word.ts";

export const READERS: Record<string, Reader> = {
  ".md": readMarkdown,
  ".markdown": readMarkdown,
  ".mdx": readMarkdown,
  ".html": readHtml,
  ".htm": readHtml,
  ".txt": (bytes) => ({ text: articleOf(bytes), format: "text" }),
  ".pdf": readPdf,
  ".docx": readWord,
  ".csv": readCsv,
  ".tsv": readCsv,
};

/** These are the ways of Liquid, MDX and MkDocs to put one file's text into another. */
const INCLUDE =
  /\{%-?\s*include\w*\s+"?([^\s"%]+)|^import .* from ['"](.+\.mdx?)['"]|^--8<-- "(.+)"/gm;

/** These files are sent as they are, so one that is too large is refused before it is parsed. */
const articleOf = (bytes: Uint8Array): string =>
  bytes.length > LIMITS.requestBytes ? fail(TOO_LARGE) : textOf(bytes);

async function readMarkdown(bytes: Uint8Array): Promise<Content> {
  const { matter, text } = splitFrontMatter(articleOf(bytes));
  const stated = statedIn(matter);
  const blocks = await blocksOf(text, "markdown");
  const heading = blocks.find((block) => block.type === "heading" && block.depth === 1);
  const included = Array.from(text.matchAll(INCLUDE), (match) => match.slice(1).join(""));
  return {
    ...stated,
    text,
    format: "markdown",
    title: stated.title ?? heading?.text,
    omissions: [...new Set(included)].map((file) => `the text that it includes from ${file}`),
  };
}

async function readHtml(bytes: Uint8Array): Promise<Content> {
  const { readPage } = await import("../../src/features/knowledge/html/index.ts");
  const { matter, text } = splitFrontMatter(articleOf(bytes));
  const stated = statedIn(matter);
  return { ...stated, text, format: "html", title: stated.title ?? readPage(text).title };
}

function statedIn(matter: Matter): Pick<Content, "title" | "url" | "slug" | "isDraft"> {
  const field = (key: string): string | undefined => matter[key]?.toString().trim() || undefined;
  // A permalink with a placeholder can only be filled in by its generator.
  const permalink = field("permalink")?.match(/^\/?([^:{]*)$/)?.[1];
  return {
    title: field("title"),
    url: field("url"),
    slug: permalink === undefined ? field("slug") : `/${permalink}`,
    isDraft: isDraft(matter),
  };
}
