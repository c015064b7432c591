import type { Storage } from "../util/platform.ts";
import { indexedFormOf, quotedTermsOf } from "./terms.ts";
import { cosine } from "./vectors.ts";

/** An index of passages, in batches. It is a cache: the journal has all that is in it. */
export interface SearchIndex {
  has(batch: string): boolean;
  add(batch: string, passages: { text: string; vector?: Float32Array }[]): void;
  /** The best matches within the batches, by the words of a text or by a vector. */
  search(batches: string[], query: string | Float32Array, count: number): string[];
}

const TABLES = [
  "VIRTUAL TABLE IF NOT EXISTS passages USING fts5(terms, batch UNINDEXED, text UNINDEXED, tokenize = porter)",
  "TABLE IF NOT EXISTS vectors (batch TEXT, text TEXT, vector BLOB)",
  "TABLE IF NOT EXISTS batches (batch TEXT PRIMARY KEY) WITHOUT ROWID",
];

/**
 * Opens the index that `recall` searches. Its tables are made on first use, since most tasks never
 * need them.
 */
export function searchIndexIn(storage: Storage): SearchIndex {
  const within = "batch IN (SELECT value FROM json_each(?))";
  const prepare = (): void => {
    for (const table of TABLES) storage.exec(`CREATE ${table}`);
  };
  return {
    has(batch) {
      prepare();
      return storage.exec("SELECT 1 FROM batches WHERE batch = ?", batch).length > 0;
    },

    add(batch, passages) {
      storage.transaction(() => {
        storage.exec("INSERT OR IGNORE INTO batches VALUES (?)", batch);
        for (const { text, vector } of passages) {
          const blob = vector?.buffer as ArrayBuffer | undefined;
          if (blob) storage.exec("INSERT INTO vectors VALUES (?, ?, ?)", batch, text, blob);
          else
            storage.exec("INSERT INTO passages VALUES (?, ?, ?)", indexedFormOf(text), batch, text);
        }
      });
    },

    search(batches, query, count) {
      prepare();
      const list = JSON.stringify(batches);
      if (typeof query !== "string") {
        return storage
          .exec<{ text: string; vector: ArrayBuffer }>(
            `SELECT * FROM vectors WHERE ${within}`,
            list,
          )
          .map(({ text, vector }) => ({ text, score: cosine(query, new Float32Array(vector)) }))
          .sort((a, b) => b.score - a.score)
          .slice(0, count)
          .map(({ text }) => text);
      }
      const terms = quotedTermsOf(query);
      if (terms.length === 0) return [];
      const anyTerm = terms.join(" OR ");
      const sql = `SELECT text FROM passages WHERE passages MATCH ? AND ${within} ORDER BY rank LIMIT ?`;
      return storage.exec<{ text: string }>(sql, anyTerm, list, count).map(({ text }) => text);
    },
  };
}
