import { readFileSync } from "node:fs";
import { mapValues } from "../../src/util/json.ts";

/** An object's tables as JSON. A blob becomes `{ base64 }`. */
export function tablesOf(db) {
  const schema = db.prepare("SELECT name, sql FROM sqlite_master WHERE sql IS NOT NULL").all();
  const tables = db
    .prepare("PRAGMA main.table_list")
    .all()
    .filter(({ name }) => name !== "sqlite_schema");
  const namesOf = (type) => tables.flatMap((table) => (table.type === type ? table.name : []));
  const written = (value) =>
    value instanceof Uint8Array ? { base64: Buffer.from(value).toString("base64") } : value;
  const rowsIn = (name) =>
    db
      .prepare(`SELECT * FROM ${name}`)
      .all()
      .map((row) => mapValues(row, written));
  // SQLite makes these itself: the tables behind a full-text index, and the counters of AUTOINCREMENT.
  const isCounter = (name) => name === "sqlite_sequence";
  const automatic = [...namesOf("shadow"), ...namesOf("table").filter(isCounter)];
  const plain = namesOf("table").filter((name) => !isCounter(name));
  return {
    schema: schema.filter(({ name }) => !automatic.includes(name)).map(({ sql }) => sql),
    rows: Object.fromEntries([...plain, ...automatic].map((name) => [name, rowsIn(name)])),
  };
}

/** Gives an object the tables and the alarm that were stored. */
export function load(object, { schema, rows, alarmAt }) {
  object.crash();
  object.db = new object.db.constructor(":memory:", { defensive: false });
  for (const sql of schema) object.db.exec(sql);
  for (const [table, own] of Object.entries(rows)) {
    object.db.exec(`DELETE FROM ${table}`);
    for (const row of own.map(Object.values)) {
      const values = row.map((value) =>
        value?.base64 === undefined ? value : Buffer.from(value.base64, "base64"),
      );
      object.db.prepare(`INSERT INTO ${table} VALUES (${row.map(() => "?")})`).run(...values);
    }
  }
  object.setAlarm(alarmAt);
}

/** Loads a stored file into an object, and returns all that the file has. */
export function restore(object, file) {
  const stored = JSON.parse(readFileSync(file, "utf8"));
  load(object, stored);
  return stored;
}
