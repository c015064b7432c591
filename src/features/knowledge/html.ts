// This file and its parser are loaded when the first HTML document arrives.

import { compile, convert, type FormatCallback } from "html-to-text";

const NOT_CONTENT = [
  ...[
    "nav",
    "footer",
    "aside",
    "script",
    "style",
    "noscript",
    "template",
    "svg",
    "button",
    "select",
    "img",
    "title",
  ],
  ...["[role=navigation]", "[role=banner]", "[role=contentinfo]", "[hidden]", "[aria-hidden=true]"],
  "body > header",
];

const heading: FormatCallback = (element, walk, builder) => {
  builder.openBlock({ leadingLineBreaks: 2 });
  walk(element.children, builder);
  const marks = "#".repeat(Number(element.name?.slice(1)));
  builder.closeBlock({
    trailingLineBreaks: 2,
    blockTransform: (text) => `${marks} ${text.replaceAll("\n", " ")}`,
  });
};

/** Wraps what another formatter writes in a fence, so that it is kept whole. */
const fenced =
  (name: string): FormatCallback =>
  (element, walk, builder, options) => {
    builder.openBlock({ leadingLineBreaks: 2 });
    builder.options.formatters?.[name]?.(element, walk, builder, options);
    builder.closeBlock({ trailingLineBreaks: 2, blockTransform: (text) => `~~~~\n${text}\n~~~~` });
  };

const convertWithin = (
  selectors: string[],
  returnDomByDefault: boolean,
): ((html: string) => string) =>
  compile({
    wordwrap: false,
    baseElements: { selectors, returnDomByDefault },
    limits: { maxDepth: 200 },
    formatters: { marked: heading, code: fenced("pre"), rows: fenced("dataTable") },
    selectors: [
      ...NOT_CONTENT.map((selector) => ({ selector, format: "skip" })),
      ...[1, 2, 3, 4, 5, 6].map((level) => ({ selector: `h${level}`, format: "marked" })),
      { selector: "a", options: { ignoreHref: true } },
      { selector: "pre", format: "code" },
      {
        selector: "table",
        format: "rows",
        options: { uppercaseHeaderCells: false, maxColumnWidth: 500 },
      },
    ],
  });

const mainOf = convertWithin(["main", "[role=main]"], false);
const wholeOf = convertWithin([], true);

/** A page's content, without its menus and scripts, with its headings marked as in Markdown. */
export const markdownOf = (html: string): string => mainOf(html) || wholeOf(html);

const firstText = (selector: string, html: string): string =>
  convert(html, {
    wordwrap: false,
    baseElements: { selectors: [selector], returnDomByDefault: false },
    limits: { maxBaseElements: 1, maxDepth: 200 },
    selectors: [
      { selector: "h1", options: { uppercase: false } },
      { selector: "a", options: { ignoreHref: true } },
    ],
  });

export const titleOf = (html: string): string => firstText("title", html) || firstText("h1", html);
