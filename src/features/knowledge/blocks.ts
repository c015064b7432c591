// Reads a document as the headings, paragraphs, tables and code that a reader of it would see.

import type { Links, Token } from "marked";
import { lazy } from "../../util/lazy.ts";
import { memo } from "../../util/memo.ts";
import { withoutGeneratorSyntax } from "./generator-syntax.ts";

export const FORMATS = ["markdown", "html", "text"] as const;
export type Format = (typeof FORMATS)[number];

export type Block =
  | { type: "heading"; text: string; depth: number }
  | { type: "prose" | "table" | "code"; text: string };

const MOST_INDENTS = 8;

const loadMarked = lazy(() => import("marked"));
const loadHtml = lazy(() => import("./html/index.ts"));

/** A block that begins with one of these is read as HTML. Any other tag may be a placeholder. */
const HTML_BLOCK =
  /^\s*<\/?(a|article|aside|blockquote|br|center|d[dlt]|details|div|figcaption|figure|h[1-6r]|iframe|img|[ou]l|p|picture|pre|script|section|span|style|summary|table|video)[\s/>]/;
const CODE_OR_COMMENT =
  /(```[\s\S]*?```|`[^`\n]+`|\\<)|<!--(?:(?!<!--)[\s\S])*?-->|<(script|style)\b[^<>]*>[^<]*<\/\2>|(?<=\]\()data:[^)\s]+(?=\))/g;
/** The attributes by which an opening tag hides its element. */
const HIDING = String.raw`(?=[^<>]*\shidden[\s=>]|[^<>]*(?:display\s*:\s*none|visibility\s*:\s*hidden))[^<>]*>`;
const CODE_OR_HIDDEN_SPAN = new RegExp(
  String.raw`(\x60[^\x60\n]+\x60)|<span\b${HIDING}(?:(?!<span\b)[\s\S])*?</span>`,
  "gi",
);
const HIDDEN_BLOCK = new RegExp(String.raw`<(div|section|p)\b${HIDING}`, "i");

const CODE_OR_REFERENCE = /```[\s\S]*?```|`[^`\n]+`|\[([^[\]]+)\](?:\[([^[\]]*)\])?(?![(:])/g;

/** `address` is where the document is published, against which the links in HTML are resolved. */
export async function blocksOf(
  written: string,
  format: Format,
  address?: string,
): Promise<Block[]> {
  const text = written.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  if (format === "text")
    return text.split(/\n[^\S\n]*\n/).map((each) => ({ type: "prose", text: each }));
  const { Lexer } = await loadMarked();
  const fromHtml = async (html: string): Promise<Block[]> => {
    const { markdown } = (await loadHtml()).readPage(html, address);
    return new Lexer().blockTokens(markdown).flatMap((token) => blockOf(token, {}));
  };
  if (format === "html") return fromHtml(text);

  const lexer = new Lexer();
  const blocks: Block[][] = [];
  // What is indented inside a component is its content, and not code.
  const hasComponents = /^[ \t]*<\/[A-Z]/m.test(text);
  const tokensOf = (markdown: string, depth = 0): Token[] =>
    lexer.blockTokens(markdown).flatMap((token) => {
      const isIndented = token.type === "code" && token.codeBlockStyle === "indented";
      return hasComponents && isIndented && depth < MOST_INDENTS
        ? tokensOf(token.text, depth + 1)
        : token;
    });
  const tokens = tokensOf(withoutGeneratorSyntax(text));
  for (const { token, isHtml } of withElementsJoined(tokens)) {
    blocks.push(
      isHtml ? await fromHtml(`<article>${token.raw}`) : blockOf(token, lexer.tokens.links),
    );
  }
  return blocks.flat();
}

/**
 * Markdown ends a block of HTML at an empty line. That would part a table's cells from their rows, and
 * a hidden element from the text that it hides.
 */
function withElementsJoined(tokens: Token[]): { token: Token; isHtml: boolean }[] {
  const joined: { token: Token; isHtml: boolean }[] = [];
  const lastEndOf = memo(8, (tag) => tokens.findLastIndex(({ raw }) => raw.includes(`</${tag}>`)));
  let open: { token: Token; tag: string; depth: number } | undefined;
  for (const [index, token] of tokens.entries()) {
    const { raw } = token;
    const isHtml = token.type === "html" && HTML_BLOCK.test(raw);
    const tag = isHtml && (raw.includes("<table") ? "table" : HIDDEN_BLOCK.exec(raw)?.[1]);
    if (open) open.token.raw += raw;
    else joined.push({ token, isHtml });
    if (tag) open ??= { token, tag, depth: 0 };
    if (!open) continue;
    open.depth += raw.split(`<${open.tag}`).length - raw.split(`</${open.tag}>`).length;
    if (open.depth <= 0 || index >= lastEndOf(open.tag)) open = undefined;
  }
  return joined;
}

function blockOf(token: Token, links: Links): Block[] {
  const { type, raw } = token;
  if (type === "code") return [{ type, text: raw }];
  // A link's definition is shown where the link is, and a footnote's is shown as it stands.
  if (type === "space" || type === "hr" || (type === "def" && !raw.includes("[^"))) return [];
  const text = withLinks(
    (type === "heading" ? token.text : raw)
      .replace(CODE_OR_COMMENT, "$1")
      .replace(CODE_OR_HIDDEN_SPAN, "$1"),
    links,
  ).trim();
  if (!text) return [];
  if (type === "heading") return [{ type, text, depth: token.depth }];
  return [{ type: type === "table" ? "table" : "prose", text }];
}

/** A link's address is put beside its words, since its definition may fall in another passage. */
function withLinks(text: string, links: Links): string {
  return text.replace(CODE_OR_REFERENCE, (found, words?: string, name?: string) => {
    const key = (name || words)?.toLowerCase();
    const href = key && !key.startsWith("^") && links[key]?.href;
    return href ? `[${words}](${href})` : found;
  });
}
