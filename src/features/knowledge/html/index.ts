// Turns HTML into Markdown. This folder and its libraries are loaded when the first HTML arrives.

import type { Element } from "hast";
import { type Handle, toMdast } from "hast-util-to-mdast";
import type { Nodes } from "mdast";
import { type Options, toMarkdown } from "mdast-util-to-markdown";
import { parseHtml } from "../../../util/html.ts";
import { contentOf } from "./content.ts";
import { simplify } from "./simplify.ts";
import { tableOf } from "./table.ts";
import { labelPanels } from "./tabs.ts";
import { attributeOf, childrenOf, elementsIn, wordsIn } from "./tree.ts";

export interface Page {
  title: string;
  markdown: string;
}

/** A model reads the result, so only what would change its structure is escaped. */
const WRITING: Options = {
  bullet: "-",
  handlers: {
    text: ({ value }) => value.replace(/<(?=[a-z!/?])|^(?=#+\s|```|~~~|[-=]{2,}$)/gim, "\\$&"),
    break: () => "\n",
    delete: (node, _parent, state, info) => `~~${state.containerPhrasing(node, info)}~~`,
    strong: (node, _parent, state, info) => `**${state.containerPhrasing(node, info).trim()}**`,
    link(node, _parent, state, info) {
      const words = state.containerPhrasing(node, info);
      return words === node.url ? words : `[${words}](${node.url})`;
    },
  },
};

const write = (tree: Nodes): string => toMarkdown(tree, WRITING).trim();

const table: Handle = (state, node) => {
  const inside = (each: Element): string =>
    write({ type: "root", children: state.toFlow(state.all(each)) });
  const captions = childrenOf(node).filter(({ tagName }) => tagName === "caption");
  const lines = [...captions.map((each) => `**${inside(each)}**`), tableOf(node, inside)];
  return lines.map((value) => ({ type: "paragraph", children: [{ type: "html", value }] }));
};

/** Reads a page, or a part of one. It throws a RangeError for HTML that is past a limit. */
export function readPage(html: string, address?: string): Page {
  const page = parseHtml(html);
  const all = elementsIn(page);
  const first = (name: string): Element | undefined => all.find(({ tagName }) => tagName === name);
  const head = first("head");
  const title = head && childrenOf(head).find(({ tagName }) => tagName === "title");
  const base = first("base");
  const origin = base ? URL.parse(attributeOf(base, "href"), address)?.href : undefined;

  const content = contentOf(page);
  labelPanels(content);
  simplify(content, origin ?? (address && URL.canParse(address) ? address : undefined));
  return {
    title: [title, first("h1")].map((each) => each && wordsIn(each)).find(Boolean) ?? "",
    markdown: write(toMdast({ type: "root", children: content.children }, { handlers: { table } })),
  };
}
