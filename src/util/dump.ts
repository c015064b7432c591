// Copies an object's SQLite tables out as JSON, a piece at a time, and in again.

import { z } from "zod";
import type { SqlValue, Storage } from "./platform.ts";
import { jsonBytes } from "./text.ts";

/** The tables that something keeps in one kind of object. */
export interface Stores {
  /** A backup copies these, in this order. */
  copied?: string[];
  /** It leaves these out, since they are caches or last only a moment. */
  left?: string[];
  /** Its tables point into each other, so a copy is good only if nothing was written while it was made. */
  mustRest?: true;
  /** These statements are run once the object has been restored. */
  afterRestore?: string[];
}

const cellSchema = z.union([
  z.string(),
  z.number(),
  z.null(),
  z.strictObject({ base64: z.string() }),
]);
type Cell = z.infer<typeof cellSchema>;

export const chunkSchema = z.strictObject({
  schema: z
    .array(z.string())
    .optional()
    .describe("The first chunk has the statements that make the tables."),
  tables: z.array(
    z.strictObject({
      name: z.string(),
      columns: z.array(z.string()),
      rows: z.array(z.array(cellSchema)),
    }),
  ),
  isLast: z.boolean(),
});
export type Chunk = z.infer<typeof chunkSchema>;

/** `cursor` leads to the next chunk. `changes` differs between two chunks if an object that `mustRest` was written meanwhile. */
export type DumpPage = { chunk: Chunk; cursor?: string; changes: number };

const CHUNK_BYTES = 2 ** 20;
/** A row may be 2 MB, so only a few are read at once. */
const ROWS_PER_READ = 16;

type Entry = { type: string; name: string; owner: string; sql: string };

/** The tables and indexes that Troika has made. SQLite, its search indexes and Cloudflare have others of their own. */
function entriesIn({ exec }: Storage): Entry[] {
  const all = exec<Entry>(
    "SELECT type, name, tbl_name AS owner, sql FROM sqlite_master WHERE sql IS NOT NULL AND name NOT GLOB 'sqlite_*' AND name NOT GLOB '_*'",
  );
  const virtual = all.filter(({ sql }) => sql.startsWith("CREATE VIRTUAL"));
  const isHelper = ({ name }: Entry): boolean =>
    virtual.some(
      (each) => name.replace(/_(data|idx|content|docsize|config)$/, " ") === `${each.name} `,
    );
  return all.filter((entry) => !isHelper(entry));
}

export const tablesIn = (storage: Storage): string[] =>
  entriesIn(storage).flatMap(({ type, name }) => (type === "table" ? name : []));

const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;

/** It throws for a table that nothing has declared, since a backup that lacked it would be found out too late. */
export function dump(storage: Storage, stores: Stores[], cursor?: string): DumpPage {
  const copied = stores.flatMap((each) => each.copied ?? []);
  const known = [...copied, ...stores.flatMap((each) => each.left ?? [])];
  const entries = entriesIn(storage);
  const unknown = entries.find(({ owner }) => !known.includes(owner));
  if (unknown) throw new Error(`The backup does not know the table "${unknown.owner}".`);
  const [{ changes = 0 } = {}] = stores.some(({ mustRest }) => mustRest)
    ? storage.exec<{ changes: number }>("SELECT total_changes() AS changes")
    : [];

  const [from, ...key]: [string, ...SqlValue[]] = cursor ? JSON.parse(cursor) : [copied[0]];
  const schema = cursor
    ? undefined
    : entries.filter(({ owner }) => copied.includes(owner)).map(({ sql }) => sql);
  const chunk: Chunk = { schema, tables: [], isLast: false };
  let bytes = 0;
  for (const name of copied.slice(copied.indexOf(from))) {
    const entry = entries.find((each) => each.name === name);
    if (!entry) continue;
    const { columns, keys, rowsAfter } = readerOf(entry, storage);
    const table: Chunk["tables"][number] = { name, columns, rows: [] };
    chunk.tables.push(table);
    for (const values of rowsAfter(name === from ? key : [])) {
      const row = values.map(cellOf);
      table.rows.push(row);
      bytes += jsonBytes(row);
      if (bytes >= CHUNK_BYTES)
        return {
          chunk,
          changes,
          cursor: JSON.stringify([name, ...keys.map((each) => values[columns.indexOf(each)])]),
        };
    }
  }
  return { chunk: { ...chunk, isLast: true }, changes };
}

function readerOf(
  { name, sql }: Entry,
  { exec }: Storage,
): { columns: string[]; keys: string[]; rowsAfter(key: SqlValue[]): Generator<SqlValue[]> } {
  const declared = exec<{ name: string; type: string; pk: number }>(
    `PRAGMA table_info(${quoted(name)})`,
  );
  const primary = declared.filter(({ pk }) => pk > 0).sort((a, b) => a.pk - b.pk);
  const isOwnKey =
    /WITHOUT ROWID\s*$/.test(sql) || (primary.length === 1 && primary[0]?.type === "INTEGER");
  const keys = isOwnKey ? primary.map((column) => column.name) : ["rowid"];
  const columns = [...(isOwnKey ? [] : keys), ...declared.map((column) => column.name)];
  const selected = columns.map(sqlNameOf);
  const order = keys.map(sqlNameOf);

  function* rowsAfter(first: SqlValue[]): Generator<SqlValue[]> {
    for (let key = first; ; ) {
      const where = key.length > 0 ? `WHERE (${order}) > (${keys.map(placeOf)})` : "";
      const rows = exec<Record<string, SqlValue>>(
        `SELECT ${selected} FROM ${quoted(name)} ${where} ORDER BY ${order} LIMIT ${ROWS_PER_READ}`,
        ...key,
      ).map((row) => Object.values(row));
      yield* rows;
      const last = rows[ROWS_PER_READ - 1];
      if (!last) return;
      key = keys.map((each) => last[columns.indexOf(each)] ?? null);
    }
  }
  return { columns, keys, rowsAfter };
}

const sqlNameOf = (column: string): string => (column === "rowid" ? column : quoted(column));
/** A search index looks a rowid up only if it is bound as an integer. */
const placeOf = (column: string): string => (column === "rowid" ? "CAST(? AS INTEGER)" : "?");

const cellOf = (value: SqlValue): Cell =>
  typeof value === "object" && value !== null
    ? { base64: Buffer.from(value).toString("base64") }
    : value;

const valueOfCell = (cell: Cell): SqlValue =>
  typeof cell === "object" && cell !== null
    ? new Uint8Array(Buffer.from(cell.base64, "base64")).buffer
    : cell;

/** Stores one chunk. The first replaces all that the object had, but for the `spared` tables. A repeat changes nothing. */
export function load(
  storage: Storage,
  stores: Stores[],
  { schema, tables, isLast }: Chunk,
  spared: string[] = [],
): void {
  const { exec } = storage;
  storage.transaction(() => {
    for (const name of schema ? tablesIn(storage) : [])
      if (!spared.includes(name)) exec(`DROP TABLE ${quoted(name)}`);
    for (const statement of schema ?? []) exec(statement);
    for (const { name, columns, rows } of tables) {
      const insert = `REPLACE INTO ${quoted(name)} (${columns.map(sqlNameOf)}) VALUES (${columns.map(placeOf)})`;
      for (const row of rows) exec(insert, ...row.map(valueOfCell));
    }
    if (isLast && tablesIn(storage).length > 0)
      for (const statement of stores.flatMap((each) => each.afterRestore ?? [])) exec(statement);
  });
}
