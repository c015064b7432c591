// Tells which searches ask the same thing, and which ask for one customer's record.

import { digest } from "../../util/text.ts";

/** These words shape an English question, and say nothing of its topic. */
const FILLERS = new Set(
  "a an the i my me you your we our it is are do does can could how what to of for in on about and there any please have offer".split(
    " ",
  ),
);

const RECORD_MARKS = [
  /\S@\S+\.\w/,
  /#\s?\d{3}|\d{6}/,
  /\b(order|invoice|ticket|booking|parcel|package|shipment|tracking|reservation)s?\W+((number|no|id|status|of|for)\W+){0,3}[a-z]*-?\d{3}/i,
  /^\W*(where|status)\b.*\b[a-z]{1,3}-\d{4}/i,
];

/** No article could answer a search for an order's number or for a customer's address. */
export const isLookUp = (query: string): boolean => RECORD_MARKS.some((mark) => mark.test(query));

function keywordsOf(query: string): Set<string> {
  const plain = query
    .toLowerCase()
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "");
  const words = plain.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const keywords = words.filter((word) => !FILLERS.has(word));
  return new Set((keywords.length > 0 ? keywords : words).map(stemOf));
}

const stemOf = (word: string): string =>
  word.replace(/(?<=.{3})(ing|ed|e?s|e)$/, "").replace(/(\p{L})\1$/u, "$1");

/** Searches with the same keywords, in any order, case or number, have the same topic. */
export const topicOf = (query: string): string => digest([...keywordsOf(query)].sort().join(" "));

/** An agent that finds nothing tries again in other words, most of which stay the same. */
export function isRewording(first: string, second: string): boolean {
  const [one, other] = [keywordsOf(first), keywordsOf(second)];
  const shared = [...one].filter((word) => other.has(word));
  return 2 * shared.length >= Math.min(one.size, other.size);
}
