// The `yaml` library keeps comments, but prints spaces and line breaks in its own way. These functions
// keep an edit from touching every line of a file.

import { diffArrays } from "diff";
import type { ToStringOptions } from "yaml";

/** A diff costs the square of its size, so past this many changed lines the library's layout stays. */
const MOST_CHANGED_LINES = 2000;

/** The options that print most nearly as a text is written. */
export const styleOf = (text: string): ToStringOptions => ({
  lineWidth: 0,
  indent: /^\w.*:.*\n( +)[\w#]/m.exec(text)?.[1]?.length ?? 2,
  indentSeq: !/^( *)\w.*:\n\1- /m.test(text),
});

/**
 * `printed` is how the library prints `written`, and `edited` is how it prints that after an edit.
 * This puts back the lines that only the printing changed. The caller must check what the result means.
 */
export function keepLayout(written: string, printed: string, edited: string): string {
  const options = { maxEditLength: MOST_CHANGED_LINES };
  const parts = diffArrays(printed.split("\n"), written.split("\n"), options) ?? [];
  let result = `\n${edited}`;
  const putBack = (from: string[], to: string[]): void => {
    result = result.replace(`\n${from.join("\n")}\n`, () => `\n${to.join("\n")}\n`);
  };
  for (const [index, { removed, value: from }] of parts.entries()) {
    const next = parts[index + 1];
    if (!removed || !next?.added) continue;
    if (from.length !== next.value.length) putBack(from, next.value);
    else for (const [at, line] of next.value.entries()) putBack(from.slice(at, at + 1), [line]);
  }
  return result.slice(1);
}
