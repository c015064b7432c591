// Writes tasks and a Tenant, as this release stores them, to test/stored/format-N. Run it once for
// each new format. Those of earlier formats stay as they are, for as long as they must open.

import { mkdirSync, writeFileSync } from "node:fs";
import type { DatabaseSync } from "node:sqlite";
import { FORMAT } from "../src/task/journal/store.ts";
import { Rig, user } from "../src/testing/index.ts";
import { CASES, storedWorld } from "../test/stored/cases.ts";

const folder = `test/stored/format-${FORMAT}`;
mkdirSync(folder);

function write(name: string, db: DatabaseSync, more: object): void {
  const schema = db
    .prepare("SELECT type, name, sql FROM sqlite_master WHERE sql IS NOT NULL")
    .all();
  const tables = schema.filter(({ type }) => type === "table");
  const rows = Object.fromEntries(
    tables.map(({ name }) => [name, db.prepare(`SELECT * FROM ${name}`).all()]),
  );
  writeFileSync(
    `${folder}/${name}.json`,
    JSON.stringify({ ...more, schema: schema.map(({ sql }) => sql), rows }, null, 2),
  );
}

const rig = new Rig();
const { config, tools } = storedWorld(rig);
rig.configure(config);
for (const [name, { agent, input }] of Object.entries(CASES)) {
  const task = await rig.start(agent, input, name === "limit" ? undefined : user("ann"));
  const callbackUrl = tools.slow.calls.pop()?.headers.get("troika-callback");
  const { alarmAt, db } = task.object;
  const { messages } = await task.query("messages");
  write(name, db, {
    alarmAt,
    callbackUrl,
    task: await task.view(),
    messages,
    events: (await task.events()).map(({ type }) => type),
  });
}
write("tenant", rig.tenantObject.db, { config: JSON.stringify(config), at: rig.clock.time });
