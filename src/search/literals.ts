// Says whether a value, such as an order's number, stands whole in a text.

import { type Json, wordsIn } from "../util/json.ts";
import { memo } from "../util/memo.ts";

/** Separates the texts of one value, so that nothing is found across two of them. */
export const SEPARATOR = "\u001F";

/** The lengths are bounded, so that a search takes no longer than the text. */
export const EMAIL =
  /(?<![\p{sc=Latin}\d%+-])[\p{sc=Latin}\d][\p{sc=Latin}\w.'%+-]{0,63}@[\p{sc=Latin}\d-]{1,63}(?:\.[\p{sc=Latin}\d-]{1,63}){1,8}/gu;

/** A link runs to the first character that no address has bare. Brackets in it must be paired, as Markdown wants. */
const LINK_REST = /(?:[!#-&*-;=?-Z\\^_a-z~\p{L}\p{N}]|\([\w.,%-]*\))*/uy;
export const LINK = new RegExp(`(?<![a-z\\d])(?:https?://|www\\.)${LINK_REST.source}`, "giu");

/** Drops the punctuation of the sentence around a link, and any Chinese or Japanese that follows it with no space. */
export const trimLink = (link: string): string =>
  link
    .replace(/(?<![/=_-]|\P{ASCII})[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}].*/u, "")
    .replace(/[.,:;!?*_~/]{1,20}$/, "");

/** Case and width make no other value. */
export const fold = (text: string): string => text.normalize("NFKC").toLowerCase();

/** A value as it is looked for. */
export const squeeze = (value: string): string => fold(value).replace(/\s/g, "");

export const LONGEST_VALUE = 1998;

/** Many values are looked for in one text. */
const recentlyFolded = memo(2, fold);

const patternOf = memo(16, (value): RegExp => {
  const characters = Array.from(value, (each) =>
    /[\\^$.*+?()[\]{}|/]/.test(each) ? `\\${each}` : each,
  );
  return new RegExp(characters.join("\\s*"), "gu");
});

/**
 * Whether a text has a value with no ASCII letter, digit, `_` or `-` on either side. Case, width and spaces
 * within the value are ignored. With `mayBePart`, it may also stand between `_` or `-`.
 */
export function hasWhole(given: string, value: string, mayBePart = false): boolean {
  const [text, wanted] = [recentlyFolded(given), squeeze(value)];
  if (wanted === "" || wanted.length > LONGEST_VALUE) return false;
  const inWord = mayBePart ? /[a-z\d]/ : /[\w-]/;
  const pattern = patternOf(wanted);
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const [from, to] = [match.index, match.index + match[0].length];
    const isBounded = !inWord.test(text.charAt(from - 1)) && !inWord.test(text.charAt(to));
    if (isBounded && !cutsAddress(text, from, to) && !cutsLink(text, wanted, to)) return true;
    pattern.lastIndex = from + String.fromCodePoint(text.codePointAt(from) ?? 0).length;
  }
  return false;
}

const LONGEST_ADDRESS = 254;

/** Part of an email address is somebody else's address. Only the whole name before the @ counts, since that is often an account's id. */
function cutsAddress(text: string, from: number, to: number): boolean {
  const offset = Math.max(0, from - LONGEST_ADDRESS);
  const near = text.slice(offset, to + LONGEST_ADDRESS);
  if (!near.includes("@")) return false;
  return near.matchAll(EMAIL).some(({ index, 0: { length } }) => {
    const [start, end] = [offset + index, offset + index + length];
    const isName = from === start && text[to] === "@";
    return !isName && [from, to].some((edge) => start < edge && edge < end);
  });
}

/** The beginning of a link leads somewhere else. */
function cutsLink(text: string, value: string, to: number): boolean {
  if (!/^(https?:|www\.)/.test(value)) return false;
  LINK_REST.lastIndex = to;
  return trimLink(`x${LINK_REST.exec(text)?.[0]}`) !== "x";
}

/** The keys and plain values within some JSON, as one text. */
export const flatten = (value: Json): string => [...wordsIn(value)].join(SEPARATOR);
