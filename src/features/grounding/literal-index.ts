import { fold, hasWhole, LONGEST_VALUE, SEPARATOR, squeeze } from "../../search/literals.ts";
import type { Storage } from "../../util/platform.ts";

/** A long text is stored in pieces that overlap, so a value of up to `OVERLAP` characters lies whole in one. */
const PIECE = 8000;
const OVERLAP = LONGEST_VALUE + 2;
const ROWS_PER_READ = 20;

/** A run of letters and digits is looked up by this many of its first characters, and as many of its last. */
const TERM = 8;

/**
 * A value may be written with spaces anywhere, so every row of neighbouring words is given the terms that it would
 * have as one word. A text that has a value whole then has all of that value's terms. So "GB29 NWBK 6016" gives
 * `gb29`, `nwbk` and `6016`, and also `gb29nwbk` and `nwbk6016`, which are the two ends of "GB29NWBK6016".
 */
function termsOfText(text: string): string[] {
  const terms = new Set(text.match(/[^\0-\x7F]/gu));
  for (const [stretch] of text.matchAll(/[a-z\d][a-z\d\s]*/g)) {
    const words = stretch.split(/\s+/);
    const joined = words.join("");
    const edges = [0];
    for (const { length } of words) edges.push((edges.at(-1) ?? 0) + length);
    for (const [index, edge] of edges.entries()) {
      const shortEnds = edges.slice(index + 1, index + TERM).filter((end) => end < edge + TERM);
      for (const end of [...shortEnds, edge + TERM]) terms.add(joined.slice(edge, end));
      if (edge > TERM) terms.add(joined.slice(edge - TERM, edge));
    }
  }
  return [...terms];
}

const termsOfValue = (value: string): string[] =>
  (squeeze(value).match(/[a-z\d]+|[^\0-\x7F]/gu) ?? []).flatMap((run) => [
    run.slice(0, TERM),
    run.slice(-TERM),
  ]);

/** Finds the texts in which a value stands whole, without reading the others. */
export class LiteralIndex {
  readonly #exec: Storage["exec"];

  constructor({ exec }: Storage) {
    this.#exec = exec;
    exec(`CREATE VIRTUAL TABLE IF NOT EXISTS literals USING fts5(terms, text UNINDEXED, origin UNINDEXED,
      tokenize = ascii, detail = none)`);
  }

  /** `origin` is a text by which the caller knows where this came from. */
  add(given: string, origin: string): void {
    const text = fold(given);
    for (let from = 0; from === 0 || from + OVERLAP < text.length; from += PIECE - OVERLAP) {
      // A cut may fall inside a word, so nothing that touches one may count as whole.
      const [before, after] = [from > 0, from + PIECE < text.length].map((isCut) =>
        isCut ? "0cut0" : "",
      );
      const piece = `${before}${text.slice(from, from + PIECE)}${after}`.toWellFormed();
      this.#exec(
        "INSERT INTO literals VALUES (?, ?, ?)",
        termsOfText(piece).join(" "),
        JSON.stringify(piece),
        origin,
      );
    }
  }

  /** The origins of the texts that have a value whole, in the order in which they were added. */
  *originsOf(value: string, mayBePart: boolean): Generator<string> {
    if (value.length > LONGEST_VALUE || value.includes(SEPARATOR)) return;
    const match = Array.from(new Set(termsOfValue(value)), (term) => `"${term}"`).join(" ");
    // A value that is all punctuation has no term to look up.
    const source = match ? "literals(?1) WHERE" : "literals WHERE ?1 = '' AND";
    const query = `SELECT rowid, text, origin FROM ${source} rowid > ?2 ORDER BY rowid LIMIT ${ROWS_PER_READ}`;
    for (let after: number | undefined = 0; after !== undefined; ) {
      const rows: { rowid: number; text: string; origin: string }[] = this.#exec(
        query,
        match,
        after,
      );
      for (const { text, origin } of rows)
        if (hasWhole(JSON.parse(text), value, mayBePart)) yield origin;
      after = rows[ROWS_PER_READ - 1]?.rowid;
    }
  }
}
