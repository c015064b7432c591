import type { Storage } from "../../util/platform.ts";

/** A long text is stored in pieces that overlap, so a value of up to `OVERLAP` characters lies whole in one. */
const PIECE = 8000;
const OVERLAP = 2000;
/** Separates the texts of one entry, so that no value is found across two of them. */
const SEPARATOR = "\u001F";
const ROWS_PER_READ = 20;

const IN_WORD = /[\w-]/;

/** Whether a text has a value in the same case, with no ASCII letter, digit, `_` or `-` on either side. */
export function hasWhole(text: string, value: string): boolean {
  for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + 1)) {
    if (!IN_WORD.test(text.charAt(at - 1)) && !IN_WORD.test(text.charAt(at + value.length)))
      return true;
  }
  return false;
}

/** A text that has a value whole has all of that value's terms. */
const termsOf = (text: string): string[] => [...new Set(text.match(/[\w-]+|[^\0-\x7F]/gu))];

export const joinTexts = (texts: Iterable<string>): string => [...texts].join(SEPARATOR);

/** Finds the texts in which a value stands whole, without reading the others. */
export class LiteralIndex {
  readonly #exec: Storage["exec"];

  constructor({ exec }: Storage) {
    this.#exec = exec;
    exec(`CREATE VIRTUAL TABLE IF NOT EXISTS literals USING fts5(terms, text UNINDEXED, origin UNINDEXED,
      tokenize = "ascii tokenchars '_-'", detail = none)`);
  }

  /** `origin` is a number by which the caller knows where the text came from. */
  add(text: string, origin: number): void {
    for (let from = 0; from === 0 || from + OVERLAP < text.length; from += PIECE - OVERLAP) {
      // A cut may fall inside a word, so nothing that touches one may count as whole.
      const [before, after] = [from > 0, from + PIECE < text.length].map((isCut) =>
        isCut ? "_" : "",
      );
      const piece = `${before}${text.slice(from, from + PIECE)}${after}`.toWellFormed();
      this.#exec(
        "INSERT INTO literals VALUES (?, ?, ?)",
        termsOf(piece).join(" "),
        JSON.stringify(piece),
        origin,
      );
    }
  }

  /** The origins of the texts that have a value whole, latest first. */
  *originsOf(value: string): Generator<number> {
    if (value.length > OVERLAP - 2 || value.includes(SEPARATOR)) return;
    const match = termsOf(value)
      .map((term) => `"${term}"`)
      .join(" ");
    // A value that is all punctuation has no term to look up.
    const source = match ? "literals(?1) WHERE" : "literals WHERE ?1 = '' AND";
    const query = `SELECT rowid, text, origin FROM ${source} rowid < ?2 ORDER BY rowid DESC LIMIT ${ROWS_PER_READ}`;
    for (let before = Number.MAX_SAFE_INTEGER; before > 0; ) {
      const rows = this.#exec<{ rowid: number; text: string; origin: number }>(
        query,
        match,
        before,
      );
      for (const { text, origin } of rows) if (hasWhole(JSON.parse(text), value)) yield origin;
      before = rows[ROWS_PER_READ - 1]?.rowid ?? 0;
    }
  }
}
