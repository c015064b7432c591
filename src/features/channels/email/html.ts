import { type Handle, toMdast } from "hast-util-to-mdast";
import { type Options, toMarkdown } from "mdast-util-to-markdown";
import { parseHtml } from "../../../util/html.ts";
import { LIMITS } from "../../../util/limits.ts";

/** Mail uses tables for layout, so each cell is read as a block of its own. */
const asBlocks: Handle = (state, node) => state.toFlow(state.all(node));
const nothing: Handle = () => undefined;

const READING = {
  handlers: {
    ...Object.fromEntries(
      ["table", "thead", "tbody", "tfoot", "tr", "td", "th", "pre"].map((tag) => [tag, asBlocks]),
    ),
    img: nothing,
    title: nothing,
  },
  nodeHandlers: { comment: () => undefined },
};

const words: NonNullable<Options["handlers"]>["strong"] = (node, _parent, state, info) =>
  state.containerPhrasing(node, info);

/** The result is plain text, as the text part of the same mail would have been. A quote's lines begin with ">". */
const WRITING: Options = {
  bullet: "-",
  handlers: {
    text: ({ value }) => value,
    break: () => "\n",
    strong: words,
    emphasis: words,
    delete: (node, _parent, state, info) => `~~${state.containerPhrasing(node, info)}~~`,
    thematicBreak: () => "_".repeat(32),
    link(node, _parent, state, info) {
      const text = state.containerPhrasing(node, info);
      return text && /^https?:/.test(node.url) && !node.url.includes(text)
        ? `${text} <${node.url}>`
        : text;
    },
  },
};

export function textOfHtml(html: string): string {
  const withoutImages = html.replace(/\bdata:[^"')\s]+/g, "");
  if (withoutImages.length > 2 * LIMITS.requestBytes)
    throw new RangeError("its HTML is over 2 MiB");
  // HTML cannot show the space with which the mark of a signature ends.
  return toMarkdown(toMdast(parseHtml(withoutImages), READING), WRITING).replace(
    /^--\s?$/gm,
    "-- ",
  );
}
