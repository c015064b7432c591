import { type Cell, type Counts, noCounts } from "../task/views/tally.ts";
import { required } from "../util/assert.ts";
import type { Stores } from "../util/dump.ts";
import { mapValues } from "../util/json.ts";
import { MetaTable } from "../util/meta.ts";
import type { Storage } from "../util/platform.ts";

interface TenantMeta {
  format: number;
  /** The config's text as it was last deployed. */
  deployedText: string;
  /** The address at which a Worker last began to serve. */
  origin: string;
  /** The version and the bits of the filter of restricted users. */
  restrictions: number;
  restricted: ArrayBuffer;
  /** Tells this deployment's backups from another's. */
  deployment: string;
  /** While the deployment is in recovery, this is the time of the backup that was restored. */
  recoveringFrom: string;
}

export const metaOf = (storage: Storage): MetaTable<TenantMeta> => new MetaTable(storage);

/**
 * The steps that make each format of the Tenant's tables from the one before. A new Tenant runs
 * them all, so it has the same tables as a migrated one.
 */
const FORMATS: (string | ((exec: Storage["exec"]) => void))[][] = [
  [
    "CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID",
    "CREATE TABLE configs (number INTEGER PRIMARY KEY, version TEXT, text TEXT, by TEXT, at INTEGER, restores TEXT)",
    // The YAML has its own table, since a large document and its JSON would not fit in one row.
    "CREATE TABLE sources (version TEXT PRIMARY KEY, source TEXT)",
    `CREATE TABLE tasks (id TEXT PRIMARY KEY, seq INTEGER, created INTEGER, status TEXT, agent TEXT,
      user TEXT, chat TEXT, traceId TEXT, isHidden INTEGER, asks INTEGER, updated INTEGER,
      due INTEGER, report TEXT)`,
    "CREATE INDEX tasks_by_time ON tasks (created, id)",
    "CREATE INDEX tasks_by_user ON tasks (user, created, id)",
    "CREATE INDEX tasks_by_trace ON tasks (traceId)",
    "CREATE INDEX tasks_by_chat ON tasks (chat) WHERE chat IS NOT NULL",
    "CREATE INDEX tasks_by_status ON tasks (status, created, id)",
    "CREATE INDEX tasks_that_ask ON tasks (created, id) WHERE asks > 0",
    // A query for statistics reads a row for each hour, not for each turn.
    `CREATE TABLE cells (hour INTEGER, agent TEXT, configVersion TEXT, cell TEXT,
      PRIMARY KEY (hour, agent, configVersion)) WITHOUT ROWID`,
    "CREATE TABLE counted (taskId TEXT, turn INTEGER, PRIMARY KEY (taskId, turn)) WITHOUT ROWID",
  ],
  [
    "CREATE TABLE deploys (hash TEXT UNIQUE, at INTEGER)",
    "INSERT INTO deploys SELECT value, 0 FROM meta WHERE key = 'deployed'",
    "DROP INDEX tasks_by_user",
    "DROP INDEX tasks_by_chat",
    "CREATE INDEX tasks_by_user ON tasks (user, status, created, id)",
    "CREATE INDEX tasks_by_agent ON tasks (agent, status, created, id)",
    "CREATE INDEX tasks_that_ask_by_agent ON tasks (agent, created, id) WHERE asks > 0",
    "CREATE INDEX tasks_by_chat ON tasks (chat, created, id) WHERE chat IS NOT NULL",
    "CREATE INDEX tasks_by_user_and_agent ON tasks (user, agent, status, created, id)",
    "CREATE INDEX tasks_that_ask_by_user ON tasks (user, created, id) WHERE asks > 0",
    "CREATE INDEX tasks_by_any_case ON tasks (user COLLATE NOCASE, created, id)",
    "ALTER TABLE tasks ADD COLUMN takenBy TEXT",
    "CREATE INDEX tasks_taken ON tasks (created, id) WHERE takenBy IS NOT NULL",
    // This column is a task's place in staff's inbox, if it is there.
    "ALTER TABLE tasks ADD COLUMN place INTEGER",
    `UPDATE tasks SET place = updated WHERE asks > 0 AND EXISTS (
      SELECT 1 FROM json_each(report, '$.task.asks') WHERE value ->> 'for' = 'staff')`,
    "CREATE INDEX tasks_in_inbox ON tasks (place, id, takenBy) WHERE place IS NOT NULL",
    "CREATE TABLE misses (taskId TEXT, seq INTEGER, base TEXT, query TEXT, at INTEGER, UNIQUE (taskId, seq))",
    "CREATE TABLE audit (at INTEGER, key TEXT, entry TEXT, PRIMARY KEY (at, key)) WITHOUT ROWID",
    "CREATE TABLE restrictions (user TEXT PRIMARY KEY, revokedAt INTEGER, isBlocked INTEGER) WITHOUT ROWID",
    "CREATE TABLE spending (day INTEGER, user TEXT, modelCalls, tokens, costUsd, PRIMARY KEY (day, user)) WITHOUT ROWID",
    "CREATE TABLE schedules (name TEXT PRIMARY KEY, timing TEXT, next INTEGER, lastTask TEXT, problem TEXT) WITHOUT ROWID",
    // These count the messages that a task's user has rated each way.
    ...["up", "down"].flatMap((rating) => [
      `ALTER TABLE tasks ADD COLUMN ${rating} INTEGER`,
      `CREATE INDEX tasks_rated_${rating} ON tasks (created, id) WHERE ${rating} > 0`,
    ]),
  ],
  [
    "ALTER TABLE configs ADD COLUMN overrode TEXT",
    // A deploy that equalled the live config made no version of its own, so the last deployed file
    // is found by its hash, whose first digits end the name of every version with that text.
    `INSERT INTO meta SELECT 'deployedText', text FROM configs WHERE version LIKE
      (SELECT '%-' || substr(hash, 1, 8) FROM deploys ORDER BY rowid DESC LIMIT 1) LIMIT 1`,
    `INSERT INTO sources SELECT 'deployed', source FROM configs JOIN sources USING (version)
      WHERE text = (SELECT value FROM meta WHERE key = 'deployedText')
      ORDER BY by = 'deploy' DESC, number DESC LIMIT 1`,
    // The sweep visits each task once, to learn its outcome, and so that an open approval begins its day. A task that
    // the sweep of format 2 took off the list, though it was still stored, is known by the turns that were counted.
    "CREATE TABLE revisits (id TEXT PRIMARY KEY) WITHOUT ROWID",
    `INSERT INTO revisits SELECT id FROM tasks
      UNION SELECT taskId FROM counted WHERE taskId NOT IN (SELECT id FROM tasks)`,
    // A turn's key is its number. A rating used to be counted as a turn with a negative number.
    "ALTER TABLE counted RENAME COLUMN turn TO key",
    "UPDATE counted SET key = 'rating ' || -key WHERE key < 0",
    // A task that last reported in format 1 lacks these fields.
    `UPDATE tasks SET report = json_insert(report, '$.task.title', '', '$.task.takeover', NULL,
      '$.task.usage.cachedTokens', 0) WHERE report ->> '$.task.title' IS NULL`,
    `UPDATE tasks SET report = json_insert(report, '$.task.waitingSince', (SELECT value ->> 'openedAt'
      FROM json_each(report, '$.task.asks') WHERE value ->> 'for' = 'staff'))
      WHERE report ->> '$.task.waitingSince' IS NULL AND EXISTS (
        SELECT 1 FROM json_each(report, '$.task.asks') WHERE value ->> 'for' = 'staff')`,
    fillCells,
    "ALTER TABLE tasks ADD COLUMN channel TEXT",
    "CREATE INDEX tasks_by_channel ON tasks (channel, created, id) WHERE channel IS NOT NULL",
    "ALTER TABLE tasks ADD COLUMN contact TEXT COLLATE NOCASE",
    "CREATE INDEX tasks_by_contact ON tasks (contact, created, id) WHERE contact IS NOT NULL",
    ...["outcome TEXT", "topic TEXT", "waited INTEGER", "teams TEXT"].map(
      (column) => `ALTER TABLE tasks ADD COLUMN ${column}`,
    ),
    // Most tasks end as answered. Those are found by time, which spares a turn one write to this index.
    "CREATE INDEX tasks_by_outcome ON tasks (outcome, created, id) WHERE outcome != 'answered'",
    "CREATE INDEX tasks_by_topic ON tasks (topic, created, id) WHERE topic IS NOT NULL",
    "CREATE INDEX tasks_that_waited ON tasks (created, id) WHERE waited IS NOT NULL",
    "CREATE VIRTUAL TABLE titles USING fts5(terms, task UNINDEXED, tokenize = porter, detail = none, columnsize = 0)",

    "CREATE TABLE outcomes (hour INTEGER PRIMARY KEY, total TEXT, topic TEXT, agent TEXT, channel TEXT, configVersion TEXT)",
  ],
];

/** The index of tasks and the counts that follow from it are copied next to each other, so that little can change between them. */
export const TENANT_STORES: Stores = {
  copied:
    "meta configs sources deploys schedules restrictions spending misses audit cells counted revisits titles tasks outcomes".split(
      " ",
    ),
};

/** Gives each cell of the statistics the counts that did not exist when it was stored. */
function fillCells(exec: Storage["exec"]): void {
  const fill = (counts: Counts): Counts => ({ ...noCounts(), ...counts });
  const fillEach = (byName: Record<string, Counts> = {}): Record<string, Counts> =>
    mapValues(byName, fill);
  type Row = { agent: string; configVersion: string; cell: string };
  // The cells are read an hour at a time, so that they are never all in memory.
  for (const { hour } of exec<{ hour: number }>("SELECT DISTINCT hour FROM cells")) {
    for (const { agent, configVersion, cell } of exec<Row>(
      "SELECT * FROM cells WHERE hour = ?",
      hour,
    )) {
      const { all, model, tool, route }: Cell = JSON.parse(cell);
      const filled: Cell = {
        all: fill(all),
        model: fillEach(model),
        tool: fillEach(tool),
        route: fillEach(route),
      };
      exec(
        "REPLACE INTO cells VALUES (?, ?, ?, ?)",
        hour,
        agent,
        configVersion,
        JSON.stringify(filled),
      );
    }
  }
}

/** Brings the Tenant's tables to the present format. It is one transaction, so a crash leaves the old one. */
export function migrateTenant(storage: Storage): void {
  const { exec, transaction } = storage;
  const meta = metaOf(storage);
  const exists = exec("SELECT 1 FROM sqlite_master WHERE name = 'meta'").length > 0;
  const stored = exists ? required(meta.get("format"), "the Tenant's format") : 0;
  if (stored === FORMATS.length) return;
  if (stored > FORMATS.length) {
    throw new Error(
      `The Tenant is stored in format ${stored}, and this release reads ${FORMATS.length}.`,
    );
  }
  transaction(() => {
    for (const step of FORMATS.slice(stored).flat()) {
      if (typeof step === "string") exec(step);
      else step(exec);
    }
    meta.set("format", FORMATS.length);
  });
}
