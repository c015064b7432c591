// Rewrites the elements that Markdown has no form for as ones that it has, so that they keep their meaning.

import type { Element, ElementContent } from "hast";
import { isLayout } from "./table.ts";
import {
  attributeOf,
  childrenOf,
  element,
  elementsIn,
  hasRole,
  isHeading,
  label,
  text,
  textIn,
  wordsIn,
} from "./tree.ts";

const BLOCKS = new Set(["details", "dl", "dd", "dialog", "menu", "search"]);
const TABLE_PARTS = new Set(["caption", "thead", "tbody", "tfoot", "tr", "td", "th"]);
/** Marks of emphasis would only come between a word and a search for it. */
const EMPHASIS = new Set(["b", "strong", "i", "em", "u", "mark"]);

const spaced = (children: ElementContent[]): ElementContent[] => [
  text(" "),
  ...children,
  text(" "),
];

/** Links are made absolute against `address`, since the agent passes them on outside the page. */
export function simplify(parent: Element, address?: string): Element {
  parent.children = parent.children.flatMap((child, index, siblings) => {
    if (child.type === "comment") return [];
    if (child.type === "text" || child.tagName === "pre") return child;
    if (child.tagName === "svg") return nameOf(child) ? spaced([text(nameOf(child))]) : [];
    if (child.tagName === "table" && isLayout(child)) unlay(child);
    const next = siblings[index + 1];
    // The raised half of a fraction is no power, and stands apart from the whole number before it.
    if (child.tagName === "sup" && next && /^[/⁄]$/.test(textIn(next)))
      return text(` ${wordsIn(child)}`);
    const simple = simplified(simplify(child, address), siblings[index - 1], address);
    return isBesideItsLike(child, siblings[index - 1]) ? [text(" "), simple].flat() : simple;
  });
  return parent;
}

function simplified(
  each: Element,
  previous: ElementContent | undefined,
  address?: string,
): ElementContent | ElementContent[] {
  const { tagName, children } = each;
  if (BLOCKS.has(tagName)) return element("div", children);
  // A folded question's heading holds blocks, which would break its line.
  if (isHeading(each)) return element(tagName, inLine(children));
  switch (tagName) {
    case "summary":
    case "dt":
      return elementsIn(each).some(isHeading) ? element("div", children) : label(inLine(children));
    case "a":
      return linkOf(each, address);
    case "img":
      return attributeOf(each, "alt") ? spaced([text(attributeOf(each, "alt"))]) : [];
    case "sup":
    case "sub":
      return scriptOf(each, previous);
    case "select":
      return spaced([text(optionsOf(each).join(", "))]);
    case "math":
      return text(formulaOf(each));
    case "button":
    case "label":
      return spaced(children);
  }
  if (tagName === "li" && !wordsIn(each)) return [];
  if (children.length === 0 && nameOf(each) && !TABLE_PARTS.has(tagName))
    return spaced([text(nameOf(each))]);
  if (EMPHASIS.has(tagName)) return children;
  return tagName.includes("-") || hasRole(each, "tab") ? spaced(children) : each;
}

const inLine = (nodes: ElementContent[]): ElementContent[] =>
  nodes.flatMap((node) =>
    node.type === "element" && /^(div|p|br)$/.test(node.tagName)
      ? spaced(inLine(node.children))
      : node,
  );

/** What an icon stands for, as a tick in a table stands for "Included". */
function nameOf(icon: Element): string {
  if (attributeOf(icon, "ariaHidden") === "true") return "";
  const title = childrenOf(icon).find(({ tagName }) => tagName === "title");
  return attributeOf(icon, "ariaLabel") || (title ? wordsIn(title) : "");
}

/** A style sheet parts such neighbours, as it does an old price and a new one. */
function isBesideItsLike(each: Element, previous: ElementContent | undefined): boolean {
  if (previous?.type !== "element") return false;
  if (each.tagName === "a" && previous.tagName === "a") return true;
  if (!each.properties.className && !previous.properties.className) return false;
  return (
    /[\p{L}\d]$/u.test(textIn(previous)) &&
    /^[\p{L}\p{Sc}\d]/u.test(textIn(each)) &&
    !/^su[bp]$/.test(each.tagName)
  );
}

function linkOf(link: Element, address?: string): ElementContent | ElementContent[] {
  const href = attributeOf(link, "href").trim();
  const words = wordsIn(link);
  if (href.startsWith("#") && !/[\p{L}\d]/u.test(words)) return [];
  if (!words || /^(#|javascript:|data:|$)/i.test(href)) return link.children;
  return { ...link, properties: { href: URL.parse(href, address)?.href ?? href } };
}

/** Written in line, 10 to the power of 3 would read as 103, and a price with a footnote as another price. */
function scriptOf(script: Element, previous: ElementContent | undefined): ElementContent[] {
  const words = wordsIn(script);
  const isRaised = script.tagName === "sup";
  const needsMark = isRaised ? /\d/.test(words) : /\d$/.test(previous ? textIn(previous) : "");
  if (!needsMark) return script.children;
  const mark = isRaised ? "^" : "_";
  return [
    text(/^-?\w+$/.test(words) ? `${mark}${words}` : `${mark}(${words.replace(/^\[|\]$/g, "")})`),
  ];
}

const optionsOf = (select: Element): string[] =>
  elementsIn(select)
    .filter(({ tagName }) => tagName === "option")
    .map(wordsIn);

function formulaOf(math: Element): string {
  const source = elementsIn(math).find(({ tagName }) => tagName === "annotation");
  const parts = elementsIn(math).filter((each) => childrenOf(each).length === 0);
  return attributeOf(math, "alttext") || (source ? [source] : parts).map(wordsIn).join(" ");
}

function unlay(part: Element): void {
  const isCell = part.tagName === "td" || part.tagName === "th";
  part.tagName = "div";
  if (isCell) return;
  for (const child of childrenOf(part)) if (TABLE_PARTS.has(child.tagName)) unlay(child);
}
