// What YAML reads differently from how its writer meant it. Only the text shows these, not the value.

import { isMap, isScalar, isSeq, parseDocument, type Scalar } from "yaml";
import type { Checker } from "../expr/checker.ts";
import { isTooLong } from "../util/numbers.ts";

/** Generated schemas bound an integer at 2⁶³, where rounding does no harm. */
const BOUND = /^(exclusiveM|m)(in|ax)imum$/;

/** `written` is YAML or JSON that is known to parse. */
export function lintSource(written: string, check: Checker): void {
  const text = written.replace(/\r\n?/g, "\n");
  function visit(node: unknown, key: string, here: Checker): void {
    if (isScalar(node) && node.type === "PLAIN") {
      if (!BOUND.test(key)) lintNumber(node, here);
      lintComment(node, text, here);
    }
    for (const [index, item] of isSeq(node) ? node.items.entries() : []) {
      visit(item, key, here.at(index));
    }
    for (const pair of isMap(node) ? node.items : []) {
      if (!isScalar(pair.key)) continue;
      const name = String(pair.key.value);
      lintNumber(pair.key, here.at(name));
      visit(pair.value, name, here.at(name));
    }
  }
  visit(parseDocument(text, { uniqueKeys: false }).contents, "", check);
}

function lintNumber({ value, source = "" }: Scalar, check: Checker): void {
  if (typeof value !== "number") return;
  if (isTooLong(value, source)) {
    check.report(`${source} is too long for a number, and would be rounded. Put it in quotes`);
  } else if (/^(\+\d|-?0[\dxo]|\d+e\d{2,}$)/.test(source)) {
    check.warn(`${source} is read as the number ${value}. If it is text, put it in quotes`);
  }
}

const COMMENT = /[ \t]*(#.*)/y;

/** Outside quotes, a # after a space begins a comment, though it may be meant as part of the text. */
function lintComment({ value, source = "", range }: Scalar, text: string, check: Checker): void {
  COMMENT.lastIndex = range?.[1] ?? text.length;
  const [, comment] = COMMENT.exec(text) ?? [];
  if (!comment || (typeof value !== "string" && source !== "")) return;
  const isExpression = /[=<>&|]/.test(source);
  const isProse = /\p{L}\P{L}*\s\P{L}*\p{L}|\P{ASCII}{4}/u.test(source) && !isExpression;
  if (!isProse && !/^#[^\s#]/.test(comment)) return;
  check.warn(
    `"${comment.slice(0, 40)}" is read as a comment, and left out. Put the text in quotes, with it or without it`,
  );
}
