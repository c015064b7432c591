import { type Json, wordsIn } from "../../util/json.ts";

const WORD = /[\w-]{5,}(?:(?:\.[\w-]+){0,8}@[\w-]+(?:\.[\w-]+){1,8})?/g;
/** A longer word is taken for encoded data, which would crowd out the real identifiers. */
const LONGEST = 128;

const isIdentifier = (word: string): boolean =>
  word.length <= LONGEST && (word.includes("@") || /\d{5}/.test(word) || hasLetterAndDigit(word));

const hasLetterAndDigit = (word: string): boolean => /\d/.test(word) && /[A-Za-z]/.test(word);

/**
 * The words that a model must not have to guess, in order of first appearance: those of five or more
 * characters with a letter and a digit, long numbers, and email addresses.
 */
export function identifiersIn(value: Json, most: number): string[] {
  const found = new Set<string>();
  for (const text of wordsIn(value)) {
    for (const [word] of text.matchAll(WORD)) {
      if (isIdentifier(word)) found.add(word);
      if (found.size >= most) return [...found];
    }
  }
  return [...found];
}

/** Joins as many distinct words as fit in `maxBytes`, from the first on, with spaces between. */
export function listWithin(words: Iterable<string>, maxBytes: number): string {
  const kept = new Set<string>();
  let bytes = 0;
  for (const word of words) {
    if (kept.has(word)) continue;
    bytes += word.length + 1;
    if (bytes > maxBytes) break;
    kept.add(word);
  }
  return [...kept].join(" ");
}
