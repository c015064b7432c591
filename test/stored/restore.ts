import { readFileSync } from "node:fs";

/** Gives an object the tables and the alarm of a stored file, and returns all that the file has. */
export function restore(object, file) {
  const stored = JSON.parse(readFileSync(file, "utf8"));
  object.crash();
  object.db = new object.db.constructor(":memory:");
  for (const sql of stored.schema) object.db.exec(sql);
  for (const [table, rows] of Object.entries(stored.rows)) {
    for (const row of rows.map(Object.values))
      object.db.prepare(`INSERT INTO ${table} VALUES (${row.map(() => "?")})`).run(...row);
  }
  object.setAlarm(stored.alarmAt);
  return stored;
}
