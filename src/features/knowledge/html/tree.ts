// The small tools with which a page's tree is read.

import type { Element, ElementContent, Parents } from "hast";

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
