// Draws Markdown from its tokens. No markup is ever made from text, and no image is loaded.

import { Lexer, type MarkedToken, type Token, Tokenizer, type Tokens } from "marked";
import { type ComponentChildren, h, type VNode } from "preact";
import { useMemo } from "preact/hooks";
import { catching } from "../../src/util/json.ts";

/** The lexer's time can grow with the square of a text's length, so a longer one is shown as it is. */
const LONGEST_PARSED = 30_000;

/** GitHub's rules, as they must be for Chinese, which has no spaces and writes a range as 3~5. */
class ChatTokenizer extends Tokenizer {
  override del(...args: Parameters<Tokenizer["del"]>): Tokens.Del | undefined {
    return args[0].startsWith("~~") ? super.del(...args) : undefined;
  }

  override url(source: string): Tokens.Link | undefined {
    const link = super.url(source);
    const end = link?.raw.search(/[\u3000-\u303F\uFF00-\uFF65\u2018-\u201D\u2026]/) ?? -1;
    return end < 0 ? link : super.url(source.slice(0, end));
  }
}

export function Markdown({ text }: { text: string }): VNode {
  const content = useMemo(() => {
    const options = { gfm: true, breaks: true, tokenizer: new ChatTokenizer() };
    const parse = (): ComponentChildren => draw(new Lexer(options).lex(text));
    const drawn = text.length <= LONGEST_PARSED ? catching(parse) : undefined;
    return drawn?.ok ? drawn.value : <p class="plain">{text}</p>;
  }, [text]);
  return (
    <div class="bubble markdown" dir="auto">
      {content}
    </div>
  );
}

/** A link, if the address is one that can run nothing, and otherwise only its text. */
export function Link({ href, children }: { href: string; children: ComponentChildren }): VNode {
  if (!/^(https?:\/\/|mailto:|tel:)/i.test(href)) return <span>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

const draw = (tokens: Token[] = []): ComponentChildren =>
  tokens.map((token) => drawOne(token as MarkedToken));

const TAGS = { paragraph: "p", blockquote: "blockquote", strong: "b", em: "i", del: "del" };

function drawOne(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "paragraph":
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return h(TAGS[token.type], null, draw(token.tokens));
    case "heading":
      return <h3>{draw(token.tokens)}</h3>;
    case "text":
      return token.tokens ? draw(token.tokens) : token.text;
    case "escape":
      return token.text;
    case "codespan":
      return <code>{token.text}</code>;
    case "code":
      return <pre>{token.text}</pre>;
    case "link":
      return <Link href={token.href}>{draw(token.tokens)}</Link>;
    case "image":
      return <Link href={token.href}>{token.text || token.href}</Link>;
    case "list": {
      const items = token.items.map((item, index) => <li key={index}>{draw(item.tokens)}</li>);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "table":
      return drawTable(token);
    case "br":
    case "hr":
      return h(token.type, null);
    case "space":
    case "def":
      return null;
    default:
      return token.raw;
  }
}

function drawTable({ header, rows }: Tokens.Table): VNode {
  const row = (cells: Tokens.TableCell[]): VNode => (
    <tr>{cells.map((cell) => h(cell.header ? "th" : "td", null, draw(cell.tokens)))}</tr>
  );
  return (
    <table>
      <thead>{row(header)}</thead>
      <tbody>{rows.map(row)}</tbody>
    </table>
  );
}
