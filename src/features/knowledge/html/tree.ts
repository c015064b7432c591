// Parses a page as a browser does, and gives the small tools with which its tree is read.

import type { Element, ElementContent, Parents, Root } from "hast";
import { fromParse5 } from "hast-util-from-parse5";
import { defaultTreeAdapter, parse } from "parse5";
import { LIMITS } from "../../../util/limits.ts";

export function parseHtml(html: string): Root {
  let depth = 0;
  const treeAdapter = {
    ...defaultTreeAdapter,
    // The parser's time grows with the square of the depth, so it is stopped on its way down.
    onItemPush(): void {
      if (++depth > LIMITS.htmlDepth)
        throw new RangeError(`its HTML is nested more than ${LIMITS.htmlDepth} deep`);
    },
    onItemPop: (): void => void depth--,
  };
  return fromParse5(parse(html, { treeAdapter })) as Root;
}

export const childrenOf = (parent: Parents): Element[] =>
  [...parent.children].filter((child) => child.type === "element");

/** The elements inside a node, in the page's order. */
export function elementsIn(parent: Parents, found: Element[] = []): Element[] {
  for (const child of childrenOf(parent)) {
    found.push(child);
    elementsIn(child, found);
  }
  return found;
}

/** An attribute's value, by its name in the DOM. It is empty if the element lacks it. */
export const attributeOf = (element: Element, name: string): string =>
  [element.properties[name] ?? []].flat().join(" ");

export const hasRole = (element: Element, ...roles: string[]): boolean =>
  roles.includes(attributeOf(element, "role"));

export const isHeading = ({ tagName }: Element): boolean => /^h[1-6]$/.test(tagName);

export function textIn(node: ElementContent): string {
  if (node.type === "element" && node.tagName === "br") return " ";
  if (node.type === "element") return node.children.map(textIn).join("");
  return node.type === "text" ? node.value : "";
}

export const wordsIn = (node: ElementContent): string => textIn(node).replace(/\s+/g, " ").trim();

export const text = (value: string): ElementContent => ({ type: "text", value });

export const element = (tagName: string, children: ElementContent[]): Element => ({
  type: "element",
  tagName,
  properties: {},
  children,
});

/** A line in bold, which names what follows it without beginning a section. */
export const label = (children: ElementContent[]): Element =>
  element("p", [element("strong", children)]);
