// Writes tasks, a Tenant and a backup, as this release stores them, to test/stored/format-N. Run it once for
// each new format. Those of earlier formats stay as they are, for as long as they must open.

import { mkdirSync, writeFileSync } from "node:fs";
import { backUp } from "../cli/backup/backup.ts";
import { BackupFolder } from "../cli/backup/folder.ts";
import { FORMAT } from "../src/task/journal/store.ts";
import { type FakeObject, Rig, user } from "../src/testing/index.ts";
import { mapValues } from "../src/util/json.ts";
import { replaceGlobals } from "../test/customers/platform/globals.ts";
import { loadLazyModules } from "../test/customers/platform/modules.ts";
import { beginWork, openDesk, viewsOf } from "../test/stored/backed-up-desk.ts";
import { CASES, storedWorld } from "../test/stored/cases.ts";
import { beginLongTask, pagesOf } from "../test/stored/long-task.ts";
import { tablesOf } from "../test/stored/restore.ts";
import { beginDeskWork, ENV } from "../test/stored/support-desk.ts";
import { Hosted } from "../test/support/hosted-shop.ts";

const folder = `test/stored/format-${FORMAT}`;
mkdirSync(folder);

const write = (name: string, content: object): void =>
  writeFileSync(`${folder}/${name}.json`, JSON.stringify(content, null, 2));
const stored = ({ alarmAt, db }: FakeObject<object>): object => ({ alarmAt, ...tablesOf(db) });

const rig = new Rig();
const { config, tools } = storedWorld(rig);
rig.configure(config);
for (const [name, { agent, input }] of Object.entries(CASES)) {
  const task = await rig.start(agent, input, name === "limit" ? undefined : user("ann"));
  write(name, {
    callbackUrl: tools.slow.calls.pop()?.headers.get("troika-callback"),
    task: await task.view(),
    messages: (await task.query("messages")).messages,
    events: (await task.events()).map(({ type }) => type),
    ...stored(task.object),
  });
}
write("tenant", {
  config: JSON.stringify(config),
  at: rig.clock.time,
  ...stored(rig.tenantObject),
});

const long = await beginLongTask(new Rig());
write("long", { at: long.rig.clock.time, pages: await pagesOf(long), ...stored(long.object) });

const desk = new Rig({ env: ENV });
const tasks = await beginDeskWork(desk);
write("support-desk", {
  at: desk.clock.time,
  messages: (await tasks.chat.query("messages")).messages,
  tenant: stored(desk.tenantObject),
  tasks: mapValues(tasks, ({ id, object }) => ({ id, ...stored(object) })),
  services: mapValues(Object.fromEntries(desk.services), stored),
  gates: mapValues(Object.fromEntries(desk.gates), stored),
});

await loadLazyModules();
// Ids come from the seed, and the test that restores this must make others.
const shop = new Hosted(FORMAT);
const restoreGlobals = replaceGlobals(shop, () => {});
openDesk(shop);
const work = await beginWork(shop);
const views = await viewsOf(shop);
await backUp(shop.client, new BackupFolder(`${folder}/backup`));
write("backup/expected", { at: shop.clock.time, work, views });
restoreGlobals();
