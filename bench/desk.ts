// How a backtest and a backup grow with a deployment. They run in workerd, through the real routes and commands.

import assert from "node:assert/strict";
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { backUp } from "../cli/backup/backup.ts";
import { BackupFolder } from "../cli/backup/folder.ts";
import { Client } from "../cli/client.ts";
import { orFail } from "../cli/output.ts";
import { runBacktest } from "../src/features/backtest/report.ts";
import { configFor, provider } from "./provider.ts";
import { workerd } from "./workerd.ts";

async function timed(action) {
  // A small deployment's objects would all be awake still, and a large one's asleep, so each is given the time to sleep.
  await sleep(12_000);
  const began = performance.now();
  return { ...(await action()), seconds: (performance.now() - began) / 1000 };
}

export default async function desk() {
  await using model = await provider();
  await using worker = await workerd();
  using folder = mkdtempDisposableSync(join(tmpdir(), "troika-"));
  const client = new Client(worker.url, "key");
  const config = configFor(model);
  Object.assign(config.tools.look, { effect: "write", approval: "none" });
  await worker.configure(config);
  const stricter = {
    ...config,
    tools: { look: { ...config.tools.look, caps: { all: { max: 500 } } } },
  };
  const page = async (cursor) =>
    orFail(
      await client.request("POST", "backtests", { body: { config: stricter }, query: { cursor } }),
    );

  let [made, first] = [0, undefined];
  for (const size of [1000, 10_000]) {
    await pLimit(20).map(Array(size - made).keys(), () => worker.run("clerk", "rounds=1"));
    made = size;
    const backtest = await timed(() => runBacktest(page, () => {}));
    assert.equal(backtest.changes.length, size - 500);
    const copy = new BackupFolder(join(folder.path, String(size)));
    const [backup, again] = [
      await timed(() => backUp(client, copy)),
      await timed(() => backUp(client, copy)),
    ];
    first ??= { backtest, backup };
    for (const [name, { seconds }] of Object.entries({ backtest, backup }))
      console.log(
        `A ${name} of ${size} tasks takes ${seconds.toFixed(1)} s, or ${(seconds / first[name].seconds).toFixed(1)} times as long`,
      );
    console.log(
      `  A second backup reads ${again.tasks.copied} tasks, in ${again.seconds.toFixed(1)} s`,
    );
  }
}
