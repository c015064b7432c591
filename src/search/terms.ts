// The terms by which a text is indexed and searched. No list of languages is needed: a word is also
// known by its pieces, which stay the same when a particle, an article or an ending is attached.

const SCRIPTS = ["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar"];

/** In these scripts the next word, or a particle, follows with no space. For a pattern's `v` mode. */
export const UNSPACED_LETTER = `[[${SCRIPTS.map((each) => `\\p{scx=${each}}`).join("")}]&&[\\p{L}\\p{M}]]`;
export const SPACED_LETTER = `[[\\p{L}\\p{M}]--${UNSPACED_LETTER}]`;

const RUNS = new RegExp(`(${UNSPACED_LETTER}+)|[${SPACED_LETTER}\\p{N}]+`, "gv");

/** Hebrew and Arabic are written with or without these vowel marks. */
const OPTIONAL_MARKS = /[[\p{scx=Hebrew}\p{scx=Arabic}]&&\p{M}]/gv;

/** Whole words come first, so that they are kept if the terms of a long query are cut short. */
export function termsOf(text: string): string[] {
  const plain = text.normalize("NFKC").toLowerCase().replace(OPTIONAL_MARKS, "");
  const words: string[][] = [];
  const pieces: string[][] = [];
  for (const [run, unspaced] of plain.matchAll(RUNS)) {
    const characters = [...run];
    if (unspaced) {
      words.push(characters.length > 1 ? windows(characters, 2) : characters);
      // A Korean noun may be a single syllable, with its particle behind it.
      if (characters.length === 2 && /\p{sc=Hangul}/u.test(run)) words.push([run.slice(0, 1)]);
    } else {
      words.push([run]);
      // An id matches whole or not at all. Plain Latin has few letters, so its pieces are longer.
      if (!/\p{N}/u.test(run)) pieces.push(windows(characters, /^[a-z]+$/.test(run) ? 4 : 3));
    }
  }
  // The digit keeps a piece apart from a word of the same letters, and from the English stemmer.
  return [...words.flat(), ...pieces.flat().map((piece) => `${piece}0`)];
}

const windows = (characters: string[], size: number): string[] =>
  characters.slice(size - 1).map((_, index) => characters.slice(index, index + size).join(""));

const QUERY_TERMS = 400;

/** What a text is indexed as, in an FTS5 column with the `porter` tokenizer. */
export const indexedFormOf = (text: string): string => termsOf(text).join(" ");

/** The terms of a query, each quoted for FTS5. They hold only letters and digits, so none is read as syntax. */
export const quotedTermsOf = (query: string): string[] =>
  [...new Set(termsOf(query))].slice(0, QUERY_TERMS).map((term) => `"${term}"`);
