import type { Event } from "../../run/events.ts";
import { required } from "../../util/assert.ts";
import { MetaTable } from "../../util/meta.ts";
import type { Storage } from "../../util/platform.ts";
import { TEXTS_TABLE, Texts } from "../../util/texts.ts";
import type { Sent } from "../chat/message-index.ts";
import { packRows, unpackRow } from "./rows.ts";

/** The version of these tables and of the events in them. A change needs a step in `migrations/`. */
export const FORMAT = 3;

const TABLES = [
  "meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID",
  // Cloudflare bills by the row, so a row holds all the events of a commit, under the last `seq`.
  "journal (seq INTEGER PRIMARY KEY, events TEXT)",
  // This table holds stored values, pinned configs, MCP sessions, checkpoints and the snapshot.
  TEXTS_TABLE,
  "outbox (sink, payload, seq, due, attempts, PRIMARY KEY (sink, payload)) WITHOUT ROWID",
];

/** Many tasks never need these tables, so each is made when it is first written. */
const OPTIONAL_TABLES = {
  requests: "(key TEXT PRIMARY KEY, hash TEXT, seq INTEGER) WITHOUT ROWID",
  // This table is the `MessageIndex` of what chat clients have sent.
  sent: "(seq INTEGER PRIMARY KEY, id TEXT, follows TEXT, attempt TEXT, textHash TEXT, isWrapped INTEGER)",
};
type OptionalTable = keyof typeof OPTIONAL_TABLES;

/** Features may add keys. */
export interface Meta {
  format: number;
  /** Signs this task's callback URLs and reply tokens. */
  secret: string;
  /** How many slices in a row have died at work, with none recording an attempt's result. */
  crashes: number;
  /** A deleted task keeps its id here until the Tenant has been told of the deletion. */
  tombstone: string;
  /** The JSON of each `StoredLease`. */
  leases: string;
  /** The fields of the first `StoredRequest`, as a JSON list. Most tasks get no second. */
  firstRequest: string;
}

/** A request that had an idempotency key, and the event that it made, if a repeat needs that. */
type StoredRequest = { key: string; hash: string; seq?: number | null };

/** A lease that the task waits for, or keeps while it sleeps. */
export interface StoredLease {
  holder: string;
  gate: string;
  is: "waiting" | "kept";
  askAt: number;
  failures?: number;
}

/** Reads begin small and then grow, since a row may be large and a reader may want only its first events. */
const ROWS_PER_READ = { first: 4, most: 64 };

/** A task's tables. An id that nobody created has none, and so costs nothing. */
export class Store {
  readonly storage: Storage;
  readonly texts: Texts;
  readonly #meta: MetaTable<Meta>;

  /** The texts that a new task begins with. They are held here until `create` stores them. */
  #firstTexts: Map<string, string> | undefined;

  constructor(storage: Storage, firstTexts?: Map<string, string>) {
    this.storage = storage;
    this.texts = new Texts(storage);
    this.#meta = new MetaTable(storage);
    this.#firstTexts = firstTexts;
  }

  get exists(): boolean {
    return this.has("meta");
  }

  has(table: string): boolean {
    return this.storage.exec("SELECT 1 FROM sqlite_master WHERE name = ?", table).length > 0;
  }

  make(table: OptionalTable): void {
    this.storage.exec(`CREATE TABLE IF NOT EXISTS ${table} ${OPTIONAL_TABLES[table]}`);
  }

  create(secret: string): void {
    for (const table of TABLES) this.storage.exec(`CREATE TABLE ${table}`);
    this.setMeta("format", FORMAT);
    this.setMeta("secret", secret);
    for (const [name, text] of this.#firstTexts ?? []) this.texts.add(name, text);
    this.#firstTexts = undefined;
  }

  meta<Key extends keyof Meta>(key: Key): Meta[Key] | undefined {
    return this.#meta.get(key);
  }

  setMeta<Key extends keyof Meta>(key: Key, value: Meta[Key]): void {
    this.#meta.set(key, value);
  }

  clearCrashes(): void {
    this.storage.exec("UPDATE meta SET value = 0 WHERE key = 'crashes' AND value > 0");
  }

  /** Drops all that the task said and did, but for the texts whose names begin with `spared`. */
  leaveTombstone(taskId: string, spared: string): void {
    for (const table of ["journal", "outbox"]) this.storage.exec(`DELETE FROM ${table}`);
    this.storage.exec("DELETE FROM texts WHERE name NOT LIKE ?", `${spared}%`);
    // Any other table was made on demand, as an index is. A virtual table takes its helpers with it.
    const others = `SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*' AND name NOT GLOB '_*'
      AND name NOT IN ('meta', 'journal', 'texts', 'outbox') ORDER BY sql LIKE 'CREATE VIRTUAL%' DESC`;
    for (const { name } of this.storage.exec<{ name: string }>(others))
      this.storage.exec(`DROP TABLE IF EXISTS "${name}"`);
    this.setMeta("tombstone", taskId);
  }

  appendEvents(events: Event[]): void {
    for (const { seq, text } of packRows(events))
      this.storage.exec("INSERT INTO journal VALUES (?, ?)", seq, text);
  }

  /** Changes a stored event in place, which only a migration may do. */
  amendEvent(seq: number, fields: object): void {
    const query = "SELECT seq, events FROM journal WHERE seq >= ? ORDER BY seq LIMIT 1";
    const row = required(
      this.storage.exec<{ seq: number; events: string }>(query, seq)[0],
      "a row",
    );
    const events = unpackRow(row.events).map((event) =>
      event.seq === seq ? { ...event, ...fields } : event,
    );
    this.storage.exec("DELETE FROM journal WHERE seq = ?", row.seq);
    this.appendEvents(events);
  }

  /** Reads a few rows at a time, so a long journal is never in memory at once. */
  *events(after = 0): Generator<Event> {
    const query = "SELECT events FROM journal WHERE seq > ? ORDER BY seq LIMIT ?";
    for (let last = after, limit = ROWS_PER_READ.first; ; ) {
      const rows = this.storage.exec<{ events: string }>(query, last, limit);
      for (const row of rows) {
        for (const event of unpackRow(row.events)) {
          if (event.seq <= last) continue;
          last = event.seq;
          yield event;
        }
      }
      if (rows.length < limit) return;
      limit = Math.min(4 * limit, ROWS_PER_READ.most);
    }
  }

  event(seq: number): Event | undefined {
    const query = "SELECT events FROM journal WHERE seq >= ? ORDER BY seq LIMIT 1";
    const [row] = this.storage.exec<{ events: string }>(query, seq);
    return unpackRow(row?.events ?? "[]").find((event) => event.seq === seq);
  }

  text(name: string): string | undefined {
    if (this.#firstTexts) return this.#firstTexts.get(name);
    return this.texts.get(name);
  }

  lastSent(condition: string, value: string | number): Sent | undefined {
    const query = `SELECT * FROM sent WHERE ${condition} ORDER BY seq DESC LIMIT 1`;
    return this.has("sent") ? this.storage.exec<Sent>(query, value)[0] : undefined;
  }

  request(key: string): StoredRequest | undefined {
    const [firstKey, hash, seq] = JSON.parse(this.meta("firstRequest") ?? "[]");
    if (firstKey === key) return { key, hash, seq };
    const query = "SELECT * FROM requests WHERE key = ?";
    return this.has("requests") ? this.storage.exec<StoredRequest>(query, key)[0] : undefined;
  }

  addRequest({ key, hash, seq = null }: StoredRequest): void {
    if (this.meta("firstRequest")) {
      this.make("requests");
      this.storage.exec("INSERT INTO requests VALUES (?, ?, ?)", key, hash, seq);
    } else {
      this.setMeta("firstRequest", JSON.stringify([key, hash, seq]));
    }
  }
}
