import type { Scores } from "../../search/fuse.ts";
import { indexedFormOf, quotedTermsOf, TERMS_VERSION } from "../../search/terms.ts";
import { META_TABLE, MetaTable } from "../../util/meta.ts";
import type { Storage } from "../../util/platform.ts";
import { digest } from "../../util/text.ts";
import type { Document, Hit, Listed } from "./document.ts";
import { hashOfDocument } from "./document.ts";
import { VectorIndex } from "./vector-index.ts";

const SCHEMA = [
  `TABLE IF NOT EXISTS ${META_TABLE}`,
  "TABLE IF NOT EXISTS documents (id TEXT PRIMARY KEY, title TEXT, url TEXT, hash TEXT, format TEXT, text TEXT)",
  // No id is used twice, so a vector that arrives late cannot be taken for another passage's.
  `TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY AUTOINCREMENT, document TEXT, hash TEXT,
    isEmbedded INTEGER, text TEXT)`,
  "INDEX IF NOT EXISTS passages_by_document ON passages (document)",
  "INDEX IF NOT EXISTS passages_to_embed ON passages (id) WHERE NOT isEmbedded",
  "VIRTUAL TABLE IF NOT EXISTS words USING fts5(terms, content = '', contentless_delete = 1, tokenize = porter)",
];

/** A term that is in more passages than this says little, and is slow to rank by. */
const COMMON_PASSAGES = 1000;

/** An index is made again in steps of this size, so that no search waits long. */
const REINDEXED_PASSAGES = 500;

const WITH_TITLES = "FROM passages JOIN documents ON documents.id = document";

/** One knowledge base's documents, their passages, and the two indexes of those. */
export class KnowledgeStore {
  readonly vectors: VectorIndex;
  readonly meta: MetaTable<{
    passages: number;
    embedder: string;
    terms: number;
    reindexed: number;
  }>;
  readonly #exec: Storage["exec"];

  constructor(storage: Storage) {
    this.#exec = storage.exec;
    this.meta = new MetaTable(storage);
    this.vectors = new VectorIndex(storage);
    for (const statement of SCHEMA) storage.exec(`CREATE ${statement}`);
  }

  /** How many passages there are, in all or in one document. */
  count(document?: string): number {
    if (document === undefined) return this.meta.get("passages") ?? 0;
    return this.#exec("SELECT 1 FROM passages WHERE document = ?", document).length;
  }

  get(id: string): (Document & Listed) | undefined {
    const [row] = this.#exec<Document & Listed>("SELECT * FROM documents WHERE id = ?", id);
    return row && withoutNull(row);
  }

  passagesOf(document: string): string[] {
    const query = "SELECT text FROM passages WHERE document = ? ORDER BY id";
    return this.#exec<{ text: string }>(query, document).map(({ text }) => text);
  }

  list(after: string, limit: number): Listed[] {
    const query = "SELECT id, title, url, hash FROM documents WHERE id > ? ORDER BY id LIMIT ?";
    return this.#exec<Listed>(query, after, limit).map(withoutNull);
  }

  /** Stores a document. A passage that it had before keeps its vector. */
  put(document: Document, passages: string[]): void {
    const { id, title, url = null, format, text } = document;
    const row = [id, title, url, hashOfDocument(document), format, text];
    this.#exec("INSERT OR REPLACE INTO documents VALUES (?, ?, ?, ?, ?, ?)", ...row);
    this.#setPassages(id, title, passages);
  }

  remove(id: string): boolean {
    this.#setPassages(id, "", []);
    return this.#exec("DELETE FROM documents WHERE id = ? RETURNING id", id).length > 0;
  }

  hit(passage: number): Hit[] {
    const query = `SELECT document, title, url, passages.text ${WITH_TITLES} WHERE passages.id = ?`;
    return this.#exec<Hit>(query, passage).map(withoutNull);
  }

  searchWords(query: string, count: number): Scores {
    const terms = quotedTermsOf(query);
    const isCommon = (term: string): boolean =>
      this.#exec(`SELECT 1 FROM words(?) LIMIT 1 OFFSET ${COMMON_PASSAGES}`, term).length > 0;
    const rare = this.count() > COMMON_PASSAGES ? terms.filter((term) => !isCommon(term)) : terms;
    // Common terms still help to rank, but only the passages that have some rare one.
    const any = terms.join(" OR ");
    const narrowed = rare.length > 0 && rare.length < terms.length;
    const found = narrowed ? this.#rank(`(${rare.join(" OR ")}) AND (${any})`, count) : undefined;
    return found?.size ? found : this.#rank(any, count);
  }

  /** The documents that some passages belong to, by the passages' ids. */
  documentsOf(passages: number[]): Map<number, string> {
    const query = "SELECT id, document FROM passages WHERE id IN (SELECT value FROM json_each(?))";
    const rows = this.#exec<{ id: number; document: string }>(query, JSON.stringify(passages));
    return new Map(rows.map(({ id, document }) => [id, document]));
  }

  /** Indexes some more of the passages whose terms an earlier release made. Returns whether any are left. */
  reindex(): boolean {
    if (this.meta.get("terms") === TERMS_VERSION) return false;
    const query = `SELECT passages.id, title, passages.text ${WITH_TITLES} WHERE passages.id > ? ORDER BY passages.id LIMIT ${REINDEXED_PASSAGES}`;
    const rows = this.#exec<{ id: number; title: string; text: string }>(
      query,
      this.meta.get("reindexed") ?? 0,
    );
    for (const { id, title, text } of rows)
      this.#exec(
        "INSERT OR REPLACE INTO words (rowid, terms) VALUES (?, ?)",
        id,
        indexedFormOf(`${title}\n${text}`),
      );
    const last = rows[REINDEXED_PASSAGES - 1]?.id;
    this.meta.set("reindexed", last ?? 0);
    if (last === undefined) this.meta.set("terms", TERMS_VERSION);
    return last !== undefined;
  }

  /** The passages that lack a vector, each with its title. */
  toEmbed(limit: number): { id: number; text: string }[] {
    const text = "title || char(10) || passages.text AS text";
    return this.#exec(
      `SELECT passages.id, ${text} ${WITH_TITLES} WHERE NOT isEmbedded LIMIT ?`,
      limit,
    );
  }

  get pending(): number {
    const query = "SELECT count(*) AS count FROM passages WHERE NOT isEmbedded";
    return this.#exec<{ count: number }>(query)[0]?.count ?? 0;
  }

  /** A passage may have been removed while its vector was being made. */
  addVectors(vectors: [id: number, Float32Array][]): void {
    const query = "UPDATE passages SET isEmbedded = 1 WHERE id = ? RETURNING id";
    this.vectors.add(vectors.filter(([id]) => this.#exec(query, id).length > 0));
  }

  /** Drops all vectors, since those of two models cannot be compared. */
  changeEmbedder(embedder: string): void {
    this.vectors.clear();
    this.#exec("UPDATE passages SET isEmbedded = 0 WHERE isEmbedded");
    this.meta.set("embedder", embedder);
  }

  #rank(match: string, count: number): Scores {
    const query = "SELECT rowid AS id, -rank AS score FROM words(?) ORDER BY rank LIMIT ?";
    const rows = match ? this.#exec<{ id: number; score: number }>(query, match, count) : [];
    return new Map(rows.map(({ id, score }) => [id, score]));
  }

  #setPassages(document: string, title: string, passages: string[]): void {
    const fresh = new Map(passages.map((text) => [digest(`${title}\n${text}`), text]));
    const query = "SELECT id, hash FROM passages WHERE document = ?";
    const gone = this.#exec<{ id: number; hash: string }>(query, document)
      .filter(({ hash }) => !fresh.delete(hash))
      .map(({ id }) => id);
    for (const id of gone) {
      this.#exec("DELETE FROM passages WHERE id = ?", id);
      this.#exec("DELETE FROM words WHERE rowid = ?", id);
    }
    this.vectors.remove(gone);
    for (const [hash, text] of fresh) {
      this.#exec("INSERT INTO passages VALUES (NULL, ?, ?, 0, ?)", document, hash, text);
      const terms = indexedFormOf(`${title}\n${text}`);
      this.#exec("INSERT INTO words (rowid, terms) VALUES (last_insert_rowid(), ?)", terms);
    }
    const count = this.count() + fresh.size - gone.length;
    this.meta.set("passages", count);
  }
}

const withoutNull = <Row extends { url?: string }>(row: Row): Row => ({
  ...row,
  url: row.url ?? undefined,
});
