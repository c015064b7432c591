import { globSync, readFileSync } from "node:fs";
import { ADMIN, describe, expect, test } from "../support/index.ts";
import { CASES, storedWorld } from "./cases.ts";
import { restore } from "./restore.ts";

const FOLDERS = globSync("test/stored/format-*");

describe.for(FOLDERS)("%s", (folder) => {
  test.for(Object.keys(CASES))(
    "the %s task opens whole, and can be finished",
    async (name, { rig }) => {
      storedWorld(rig);
      const { configs } = JSON.parse(readFileSync(`${folder}/tenant.json`, "utf8")).rows;
      rig.configure(JSON.parse(configs.at(-1).text));
      const task = rig.newTask();
      const stored = restore(task.object, `${folder}/${name}.json`);
      // A later release words its prompts differently, so an older task need not replay as it ran.
      task.isFromEarlierRelease = true;

      expect(await task.look()).toMatchObject(stored.task);
      expect((await task.events()).map(({ type }) => type)).toEqual(stored.events);
      expect(await task.query("messages")).toMatchObject({ messages: stored.messages });
      expect(await CASES[name].finish(task, stored)).toMatchObject({
        status: "done",
        output: "Done.",
      });
    },
  );

  test("the Tenant opens with its config, its tasks, their asks and its statistics", ({ rig }) => {
    const { config, at } = restore(rig.tenantObject, `${folder}/tenant.json`);
    const { versions, index, stats } = rig.tenantObject.instance;
    expect(versions.current().text).toBe(config);
    expect(index.tasks(ADMIN, { limit: 99 }).tasks).toHaveLength(7);
    expect(new Set(index.asks(ADMIN, { limit: 99 }).asks.map(({ kind }) => kind)).size).toBe(4);
    expect(stats.query({ from: at - 1, to: at + 1, by: "agent" }).total.turns).toBe(1);
    expect(stats.query({ from: at - 1, to: at + 1, by: "route" }).groups).toEqual([]);
    for (const task of index.tasks(ADMIN, { limit: 99 }).tasks) {
      expect(task).toMatchObject({
        title: expect.any(String),
        takeover: null,
        usage: { cachedTokens: 0 },
      });
      const staffAsk = task.asks.find((ask) => ask.for === "staff");
      expect(task.waitingSince).toBe(staffAsk?.openedAt);
    }
  });
});
