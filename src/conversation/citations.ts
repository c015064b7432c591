// Finds where a text cites its sources by number. The widget uses this too, so it imports only a type.

import type { Citation } from "./message.ts";

const ITEM = "\\^?\\d{1,6}(?: ?[-–~～] ?\\d{1,6})?";

/** Code is matched first, so that its brackets are passed over. OpenAI's models may add lines to a number, as in 【1†L1-L4】. */
const MARKS = new RegExp(
  `\`\`\`[^]*?(?:\`\`\`|$)|\`[^\`\\n]*\`|[[【［](${ITEM}(?: ?[,，、;] ?${ITEM}){0,20})(?:†[^\\]】\\n]{0,100})?[\\]】］]`,
  "g",
);

const LONGEST_RANGE = 20;

/** One pair of brackets that cites, with its place in the text. */
export interface CitationMark {
  from: number;
  to: number;
  numbers: number[];
}

/** `isSource` says whether a search gave that number. */
export function citationsIn(text: string, isSource: (number: number) => boolean): CitationMark[] {
  return Array.from(text.matchAll(MARKS)).flatMap(({ index: from, 0: whole, 1: list }) => {
    const to = from + whole.length;
    const [before, after] = [text.slice(Math.max(0, from - 10), from), text.slice(to, to + 3)];
    // Such as the options of a menu, each at the start of its line, and `items[1].id`.
    const isLabel =
      /(\n|^)\s*([-*]\s+)?$/.test(from > 10 ? `.${before}` : before) &&
      /^:? *[\p{L}\p{N}*]/u.test(after);
    const isIndex = /\w$/.test(before) && /^(\.[a-z_]| ?=)/.test(after);
    const items = list && !isLabel && !isIndex ? list.split(/[,，、;]/).map(numbersOf) : [];
    // Sources are numbered from 1, and a range that runs past them is about something else, such as days.
    const isOther = items.some(
      (item) => item.length === 0 || item.includes(0) || (item.length > 1 && !item.every(isSource)),
    );
    const numbers = isOther ? [] : items.flat().filter(isSource);
    return numbers.length > 0 ? { from, to, numbers } : [];
  });
}

function numbersOf(item: string): number[] {
  const [first = 0, last = first] = (item.match(/\d+/g) ?? []).map(Number);
  return last - first < LONGEST_RANGE
    ? Array.from({ length: last - first + 1 }, (_, index) => first + index)
    : [];
}

/** A source keeps its number through a task, so a message might cite only 7 and 12. This numbers its own from 1. */
export function numberedFromOne(
  text: string,
  sources: Citation[],
): { text: string; sources: Citation[] } {
  const numbers = new Map(sources.map(({ source }, index) => [source, index + 1]));
  let shown = "";
  let reached = 0;
  for (const { from, to, numbers: cited } of citationsIn(text, (number) => numbers.has(number))) {
    shown += `${text.slice(reached, from)}[${cited.map((number) => numbers.get(number)).join(", ")}]`;
    reached = to;
  }
  return {
    text: shown + text.slice(reached),
    sources: sources.map((each, index) => ({ ...each, source: index + 1 })),
  };
}
