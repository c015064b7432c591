import type { Scores } from "../../search/fuse.ts";
import { cosine, signScorer, signsOf } from "../../search/vectors.ts";
import type { Storage } from "../../util/platform.ts";

/** The signs of this many neighbouring ids are one row, so that a search reads few rows. */
const BLOCK = 256;
/** This many of the likeliest vectors are read whole, and ranked exactly. */
const SHORTLIST = 200;

/**
 * Finds the vectors nearest to a query. It scans their signs, which take a thirty-second of the room, one
 * block at a time, so its memory does not grow with their number. Changes must be made in a transaction.
 */
export class VectorIndex {
  readonly #exec: Storage["exec"];

  constructor({ exec }: Storage) {
    this.#exec = exec;
    exec("CREATE TABLE IF NOT EXISTS vectors (id INTEGER PRIMARY KEY, signs BLOB, vector BLOB)");
    exec("CREATE TABLE IF NOT EXISTS blocks (block INTEGER PRIMARY KEY, ids BLOB, signs BLOB)");
  }

  add(vectors: [id: number, Float32Array][]): void {
    for (const [id, vector] of vectors) {
      const blobs = [signsOf(vector).buffer, vector.buffer] as ArrayBuffer[];
      this.#exec("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", id, ...blobs);
    }
    this.#packBlocksOf(vectors.map(([id]) => id));
  }

  remove(ids: number[]): void {
    const query = "DELETE FROM vectors WHERE id = ? RETURNING id";
    this.#packBlocksOf(ids.filter((id) => this.#exec(query, id).length > 0));
  }

  clear(): void {
    for (const table of ["vectors", "blocks"]) this.#exec(`DELETE FROM ${table}`);
  }

  /** The cosines of the nearest vectors, and of those in `also`. */
  search(query: Float32Array, also: Iterable<number>): Scores {
    const scores: Scores = new Map();
    for (const id of new Set([...this.#shortlist(query), ...also])) {
      const [row] = this.#exec<{ vector: ArrayBuffer }>(
        "SELECT vector FROM vectors WHERE id = ?",
        id,
      );
      if (row) scores.set(id, cosine(query, new Float32Array(row.vector)));
    }
    return scores;
  }

  #shortlist(query: Float32Array): number[] {
    const scoreAt = signScorer(query);
    let best: { id: number; score: number }[] = [];
    let least = -Infinity;
    const trim = (): void => {
      best = best.sort((one, other) => other.score - one.score).slice(0, SHORTLIST);
      least = best[SHORTLIST - 1]?.score ?? least;
    };
    for (const { ids, signs } of this.#blocks()) {
      const bytes = signs.length / ids.length;
      for (let index = 0; index < ids.length; index++) {
        const score = scoreAt(signs, index * bytes);
        if (score > least) best.push({ id: ids[index] ?? 0, score });
      }
      if (best.length > 2 * SHORTLIST) trim();
    }
    trim();
    return best.map(({ id }) => id);
  }

  *#blocks(): Generator<{ ids: Float64Array; signs: Uint8Array }> {
    type Row = { block: number; ids: ArrayBuffer; signs: ArrayBuffer };
    const query = "SELECT * FROM blocks WHERE block > ? ORDER BY block LIMIT 1";
    for (let [row] = this.#exec<Row>(query, -1); row; [row] = this.#exec<Row>(query, row.block)) {
      yield { ids: new Float64Array(row.ids), signs: new Uint8Array(row.signs) };
    }
  }

  #packBlocksOf(changed: number[]): void {
    for (const block of new Set(changed.map((id) => Math.floor(id / BLOCK)))) {
      const query = "SELECT id, signs FROM vectors WHERE id >= ? AND id < ?";
      const rows = this.#exec<{ id: number; signs: ArrayBuffer }>(
        query,
        block * BLOCK,
        (block + 1) * BLOCK,
      );
      this.#exec("DELETE FROM blocks WHERE block = ?", block);
      const bytes = rows[0]?.signs.byteLength;
      if (!bytes) continue;
      const signs = new Uint8Array(rows.length * bytes);
      for (const [index, row] of rows.entries())
        signs.set(new Uint8Array(row.signs), index * bytes);
      const ids = Float64Array.from(rows, ({ id }) => id);
      this.#exec("INSERT INTO blocks VALUES (?, ?, ?)", block, ids.buffer, signs.buffer);
    }
  }
}
