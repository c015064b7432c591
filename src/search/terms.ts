// The terms by which a text is indexed and searched. No list of languages is needed: a word is also
// known by its pieces, which stay the same when a particle, an article or an ending is attached.

const SCRIPTS = ["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar"];

/** In these scripts the next word, or a particle, follows with no space. For a pattern's `v` mode. */
export const UNSPACED_LETTER = `[[${SCRIPTS.map((each) => `\\p{scx=${each}}`).join("")}]&&[\\p{L}\\p{M}]]`;
export const SPACED_LETTER = `[[\\p{L}\\p{M}]--${UNSPACED_LETTER}]`;

const HAN = /\p{sc=Han}/u;
const WORD = `[${SPACED_LETTER}\\p{N}]`;
const RUNS = new RegExp(`(${UNSPACED_LETTER}+)|${WORD}+`, "gv");

/** Such as "KT-200" and "Wi-Fi", which people also write as one word. */
const HYPHENATED = new RegExp(`(?<!${WORD})${WORD}+(?:[\\-\\u2010-\\u2013\\u2212]${WORD}+)+`, "gv");

/**
 * People often leave these marks out: accents, the vowel points of Hebrew and Arabic, and the dot under an Indic letter.
 * Other marks are vowels or consonants, as in Thai, and stay.
 */
const OPTIONAL_MARKS =
  /[[\u0300-\u036F\u0640\u093C\u09BC\u0A3C\u0ABC\u0B3C][[\p{scx=Hebrew}\p{scx=Arabic}]&&\p{M}]]/gv;

/** Unicode does not take these letters apart, but people type them plainly too. */
const PLAIN_LETTERS: Record<string, string> = {
  ł: "l",
  ø: "o",
  đ: "d",
  ð: "d",
  ħ: "h",
  ŧ: "t",
  ı: "i",
  ß: "ss",
  æ: "ae",
  œ: "oe",
  þ: "th",
  ς: "σ",
  ґ: "г",
  ة: "ه",
  ى: "ي",
  ی: "ي",
  ک: "ك",
};
const UNUSUAL_LETTERS = new RegExp(`[${Object.keys(PLAIN_LETTERS).join("")}]`, "g");

const plainOf = (text: string): string =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(OPTIONAL_MARKS, "")
    .replace(UNUSUAL_LETTERS, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .normalize("NFC");

/** Whole words come first, so that they are kept if the terms of a long query are cut short. */
export function termsOf(text: string): string[] {
  const plain = plainOf(text);
  const words = [
    Array.from(plain.matchAll(HYPHENATED), ([word]) => word.replace(/[\p{Pd}\u2212]/gu, "")),
  ];
  const pieces: string[][] = [];
  for (const [run, unspaced] of plain.matchAll(RUNS)) {
    const characters = [...run];
    if (unspaced) {
      words.push(characters.length > 1 ? windows(characters, 2) : characters);
      // A Korean noun may be a single syllable, with its particle behind it.
      if (characters.length === 2 && /\p{sc=Hangul}/u.test(run)) words.push([run.slice(0, 1)]);
      // A Chinese word may be one character.
      pieces.push(characters.filter((each) => HAN.test(each)));
      // Two letters of Thai or its neighbours are less than a word.
      if (!/[\p{sc=Han}\p{sc=Hangul}]/u.test(run)) pieces.push(windows(characters, 4));
    } else {
      words.push([run]);
      // An id matches whole or not at all. Plain Latin has few letters, so its pieces are longer.
      if (!/\p{N}/u.test(run)) pieces.push(windows(characters, /^[a-z]+$/.test(run) ? 4 : 3));
    }
  }
  // The digit keeps a piece apart from a word of the same letters, and from the English stemmer.
  return [...words.flat(), ...pieces.flat().map((piece) => `${piece}0`)].map(withMarksAsLetters);
}

/** SQLite would cut a term at each mark, and takes the characters for private use as letters. */
const withMarksAsLetters = (term: string): string =>
  term.replace(/\p{M}/gu, (mark) => String.fromCodePoint(0xf0000 + (mark.charCodeAt(0) % 0xfffe)));

/** This changes whenever the terms of some text do, so that a stored index is made again. */
export const TERMS_VERSION = 2;

const windows = (characters: string[], size: number): string[] =>
  characters.slice(size - 1).map((_, index) => characters.slice(index, index + size).join(""));

const QUERY_TERMS = 400;

/** What a text is indexed as, in an FTS5 column with the `porter` tokenizer. */
export const indexedFormOf = (text: string): string => termsOf(text).join(" ");

/** The terms of a query, each quoted for FTS5. They hold only letters and digits, so none is read as syntax. */
export function quotedTermsOf(query: string): string[] {
  const terms = [...new Set(termsOf(query))].slice(0, QUERY_TERMS);
  // One Chinese character says less than any other term. FTS5 has no weights, but counts a term as often as it is given.
  const weightier = terms.filter((term) => !/^\p{sc=Han}0$/u.test(term));
  return [...terms, ...(weightier.length < terms.length ? weightier : [])].map(
    (term) => `"${term}"`,
  );
}
