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

type Writer = NonNullable<NonNullable<Options["handlers"]>["strong"]>;

/** Without `peek`, the library writes a node twice to learn how it begins, so time would double with each level of nesting. */
const inline = (wrap: (text: string, node: { url: string }) => string): Writer => {
  const write: Writer = (node, _parent, state, info) =>
    wrap(state.containerPhrasing(node, info), node);
  return Object.assign(write, { peek: () => "x" });
};

/** The result is plain text, as the text part of the same mail would have been. A quote's lines begin with ">". */
const WRITING: Options = {
  bullet: "-",
  handlers: {
    text: ({ value }) => value,
    break: () => "\n",
    strong: inline((text) => text),
    emphasis: inline((text) => text),
    delete: inline((text) => `~~${text}~~`),
    link: inline((text, { url }) =>
      text && /^https?:/.test(url) && !url.includes(text) ? `${text} <${url}>` : text,
    ),
    thematicBreak: () => "_".repeat(32),
  },
};

export function textOfHtml(html: string): string {
  // A long run of white space says nothing, and the library's time grows with its square.
  const withoutImages = html
    .replace(/\bdata:[\w/+.-]{1,60};base64,[\w+/=]*/g, "")
    .replace(/\s{100,}/g, "\n");
  if (withoutImages.length > 2 * LIMITS.requestBytes)
    throw new RangeError("its HTML is over 2 MiB");
  // HTML cannot show the space with which the mark of a signature ends.
  return toMarkdown(toMdast(parseHtml(withoutImages), READING), WRITING).replace(
    /^--\s?$/gm,
    "-- ",
  );
}
