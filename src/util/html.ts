import type { Root } from "hast";
import { fromParse5 } from "hast-util-from-parse5";
import { defaultTreeAdapter, parse } from "parse5";
import { LIMITS } from "./limits.ts";

/** Parses a page as a browser does. It throws a RangeError for one that is nested too deep. */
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
