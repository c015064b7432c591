// Cuts a document into passages that can each be read alone.

import { lazy } from "../../util/lazy.ts";

export const FORMATS = ["markdown", "html", "text"] as const;
export type Format = (typeof FORMATS)[number];

/** A passage holds about this much. A table or a block of code is kept whole up to a far larger size. */
const PASSAGE_CHARS = 1500;
const WHOLE_CHARS = 10_000;
const HEADING_CHARS = 200;

const loadMarked = lazy(() => import("marked"));
const loadHtml = lazy(() => import("./html.ts"));

type Block = { text: string; depth?: number; isWhole?: boolean };

/** Each passage lies under one heading, and begins with that and those above it. */
export async function passagesOf(written: string, format: Format): Promise<string[]> {
  const text = written.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const passages: string[] = [];
  let headings: string[] = [];
  let body = "";
  function close(evenIfEmpty = false): void {
    const path = headings.filter(Boolean).join(" > ");
    if (body.trim() || (evenIfEmpty && path)) passages.push(`${path}\n\n${body}`.trim());
    body = "";
  }

  for (const { text: words, depth, isWhole } of await blocksOf(text, format)) {
    if (depth) {
      // A heading with nothing under it would be in no passage, unless a lower one follows.
      close(depth <= headings.length);
      headings = Object.assign(headings.slice(0, depth), {
        [depth - 1]: words.slice(0, HEADING_CHARS),
      });
      continue;
    }
    for (const piece of piecesOf(`${words.trim()}\n\n`, isWhole ? WHOLE_CHARS : PASSAGE_CHARS)) {
      if (body && body.length + piece.length > PASSAGE_CHARS) close();
      body += piece;
    }
  }
  close(true);
  // A document with no text can still be found by its title.
  return passages.length > 0 ? passages.map((each) => each.toWellFormed()) : [""];
}

async function blocksOf(text: string, format: Format): Promise<Block[]> {
  if (format === "text") return text.split(/\n[^\S\n]*\n/).map((each) => ({ text: each }));
  const markdown = format === "html" ? (await loadHtml()).markdownOf(text) : text;
  const { Lexer } = await loadMarked();
  return new Lexer().blockTokens(markdown).flatMap((token): Block | Block[] => {
    if (token.type === "heading") return { text: token.text, depth: token.depth };
    if (token.type === "space" || token.type === "hr") return [];
    return { text: token.raw, isWhole: token.type === "table" || token.type === "code" };
  });
}

/** The places at which a long block is cut, best first: after lines, sentences, and words. */
const BREAKS = [/(?<=\n)/, /(?<=[.!?]\s|[。！？।])/, /(?<=\s)/];

function piecesOf(text: string, most: number, level = 0): string[] {
  if (text.length <= most) return [text];
  const at = BREAKS[level];
  if (!at) return text.match(new RegExp(`[^]{1,${most}}`, "gu")) ?? [];
  return text.split(at).flatMap((piece) => piecesOf(piece, most, level + 1));
}
