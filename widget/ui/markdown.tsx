// Draws Markdown from plain data. No markup is ever made from text, and no image is loaded.

import { type ComponentChildren, h, type VNode } from "preact";
import { useMemo } from "preact/hooks";
import { catching } from "../../src/util/json.ts";
import { parse } from "../markdown/load.ts";
import type { Piece } from "../markdown/tree.ts";

/** The parser's time can grow with the square of a text's length, so a longer one is shown as it is. */
const LONGEST_PARSED = 30_000;

const TAGS = "p h3 blockquote b i del code pre ol ul li thead tbody tr th td br hr".split(" ");

function piecesOf(text: string): Piece[] | undefined {
  const parsed = catching(() => (text.length <= LONGEST_PARSED ? parse?.(text) : undefined));
  return parsed.ok ? parsed.value : undefined;
}

export function Markdown({ text }: { text: string }): VNode {
  const content = useMemo(() => piecesOf(text)?.map(draw), [text, parse]);
  return (
    <div class="bubble markdown" dir="auto">
      {content ?? <p class="plain">{text}</p>}
    </div>
  );
}

/** A text without its marks, for a preview. */
export const plainTextOf = (text: string): string => piecesOf(text)?.map(wordsIn).join("") ?? text;

function wordsIn(piece: Piece): string {
  if (typeof piece === "string") return piece;
  const isInline = ["a", "b", "i", "del", "code"].includes(piece.tag);
  return piece.children.map(wordsIn).join("") + (isInline ? "" : " ");
}

/** A link, if the address is one that can run nothing, and otherwise only its text. A relative one is the page's. */
export function Link({ href, children }: { href?: string; children: ComponentChildren }): VNode {
  const url = href ? catching(() => new URL(href, document.baseURI)) : undefined;
  if (!url?.ok || !/^(https?|mailto|tel):$/.test(url.value.protocol)) {
    return <span>{children}</span>;
  }
  return (
    <a href={url.value.href} title={url.value.href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

function draw(piece: Piece): ComponentChildren {
  if (typeof piece === "string") return piece;
  const { tag, href, start } = piece;
  const children = piece.children.map(draw);
  if (tag === "a") return <Link href={href}>{children}</Link>;
  if (tag !== "table") return TAGS.includes(tag) ? h(tag, { start }, ...children) : children;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: A keyboard must be able to scroll it.
    <div class="table" tabIndex={0}>
      <table>{children}</table>
    </div>
  );
}
