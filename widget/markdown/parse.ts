// The widget's second script, which only an open panel needs. It turns Markdown into plain data.

import { characterEntitiesHtml4 } from "character-entities-html4";
import { Lexer, type MarkedToken, type Token, Tokenizer, type Tokens } from "marked";
import type { Parse, Piece } from "./tree.ts";

const FULL_WIDTH_PUNCTUATION = /[\u3000-\u303F\uFF00-\uFF65\u2018-\u201D\u2026]/;

/** GitHub's rules, as they must be for Chinese, which has no spaces and writes a range as 3~5. */
class ChatTokenizer extends Tokenizer {
  override del(...args: Parameters<Tokenizer["del"]>): Tokens.Del | undefined {
    return args[0].startsWith("~~") ? super.del(...args) : undefined;
  }

  override url(source: string): Tokens.Link | undefined {
    const link = super.url(source);
    const end = link?.raw.search(FULL_WIDTH_PUNCTUATION) ?? -1;
    return end < 0 ? link : super.url(source.slice(0, end));
  }

  /** Bold text that begins or ends with punctuation would need a space beside it, as in **注意：**请. */
  override emStrong(
    ...args: Parameters<Tokenizer["emStrong"]>
  ): Tokens.Em | Tokens.Strong | undefined {
    const [raw, text] = /^\*\*(?!\s)([^*\n]+)(?<!\s)\*\*(?!\*)/.exec(args[0]) ?? [];
    if (!raw || !text || !FULL_WIDTH_PUNCTUATION.test(text)) return super.emStrong(...args);
    return { type: "strong", raw, text, tokens: this.lexer.inlineTokens(text) };
  }
}

export const parse: Parse = (text) =>
  piecesOf(new Lexer({ gfm: true, breaks: true, tokenizer: new ChatTokenizer() }).lex(text));

const piecesOf = (tokens: Token[] = []): Piece[] =>
  tokens.flatMap((token) => pieceOf(token as MarkedToken));

const element = (tag: string, children: Piece[] = []): Piece => ({ tag, children });

const TAGS = {
  paragraph: "p",
  heading: "h3",
  blockquote: "blockquote",
  strong: "b",
  em: "i",
  del: "del",
};

function pieceOf(token: MarkedToken): Piece | Piece[] {
  switch (token.type) {
    case "paragraph":
    case "heading":
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return element(TAGS[token.type], piecesOf(token.tokens));
    case "text":
      return token.tokens ? piecesOf(token.tokens) : decoded(token.raw);
    case "escape":
      return token.text;
    case "codespan":
      return element("code", [token.text]);
    case "code":
      return element("pre", [token.text]);
    case "link":
      return { tag: "a", href: decoded(token.href), children: piecesOf(token.tokens) };
    case "image":
      return { tag: "a", href: decoded(token.href), children: [token.text || token.href] };
    case "list": {
      const children = token.items.map((item) => element("li", piecesOf(item.tokens)));
      return token.ordered
        ? { tag: "ol", start: Number(token.start), children }
        : element("ul", children);
    }
    case "table":
      return element("table", [
        element("thead", [rowOf(token.header)]),
        element("tbody", token.rows.map(rowOf)),
      ]);
    case "br":
    case "hr":
      return element(token.type);
    case "html":
      // A table's cell has no other way to break a line.
      return /^<br ?\/?>$/i.test(token.raw) ? element("br") : token.raw;
    case "space":
    case "def":
      return [];
    default:
      return token.raw;
  }
}

const rowOf = (cells: Tokens.TableCell[]): Piece =>
  element(
    "tr",
    cells.map((cell) => element(cell.header ? "th" : "td", piecesOf(cell.tokens))),
  );

const NAMED = new Map(Object.entries({ ...characterEntitiesHtml4, apos: "'" }));
const LAST_CODE_POINT = 0x10ffff;

/** Reads references such as `&amp;` and `&#165;`. An unknown one stays as it is. */
function decoded(text: string): string {
  return text.replace(/&(#?)(\w+);/g, (whole, isNumber: string, name: string) => {
    if (!isNumber) return NAMED.get(name) ?? whole;
    const code = Number(name.replace(/^x/i, "0x"));
    return code > 0 && code <= LAST_CODE_POINT ? String.fromCodePoint(code) : whole;
  });
}
