import { LIMITS } from "./limits.ts";
import type { Storage } from "./platform.ts";

export const TEXTS_TABLE = "texts (name TEXT, piece INTEGER, text TEXT, PRIMARY KEY (name, piece))";

/** Stores named texts of any size, each in pieces that fit a database row. */
export class Texts {
  readonly #exec: Storage["exec"];

  constructor({ exec }: Storage) {
    this.#exec = exec;
  }

  get(name: string): string | undefined {
    const query = "SELECT text FROM texts WHERE name = ? ORDER BY piece";
    const pieces = this.#exec<{ text: string }>(query, name);
    return pieces.length > 0 ? pieces.map((piece) => piece.text).join("") : undefined;
  }

  /** Reads a text one piece at a time, so that a large one is never in memory whole. */
  *pieces(name: string): Generator<string> {
    const query = "SELECT text FROM texts WHERE name = ? AND piece = ?";
    for (let piece = 0; ; piece++) {
      const [row] = this.#exec<{ text: string }>(query, name, piece);
      if (!row) return;
      yield row.text;
    }
  }

  /** Does nothing if the name is taken, since a name stands for its content. */
  add(name: string, text: string): void {
    for (let piece = 0, from = 0; from < text.length; piece++) {
      const wouldSplitCharacter = (text.codePointAt(from + LIMITS.rowChars - 1) ?? 0) > 0xffff;
      const to = from + LIMITS.rowChars + (wouldSplitCharacter ? 1 : 0);
      this.#exec("INSERT OR IGNORE INTO texts VALUES (?, ?, ?)", name, piece, text.slice(from, to));
      from = to;
    }
  }

  delete(name: string): void {
    this.#exec("DELETE FROM texts WHERE name = ?", name);
  }

  replace(name: string, text: string): void {
    this.delete(name);
    this.add(name, text);
  }
}
