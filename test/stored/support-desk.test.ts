import { globSync, readFileSync } from "node:fs";
import { mapValues } from "../../src/util/json.ts";
import { upload } from "../support/files.ts";
import { expect, test } from "../support/index.ts";
import { load } from "./restore.ts";
import { ann, deskWorld, ENV, sam } from "./support-desk.ts";

test.for(globSync("test/stored/format-*/support-desk.json"))(
  "%s opens whole, and its work goes on",
  async (file, { rig }) => {
    const stored = JSON.parse(readFileSync(file, "utf8"));
    const { main, pay, release, hook } = deskWorld(rig, true);
    rig.env = ENV;
    rig.clock.time = stored.at;
    load(rig.tenantObject, stored.tenant);
    const service = (name) => rig.serviceObject(...name.split(/ (.*)/));
    for (const [name, tables] of Object.entries(stored.services)) load(service(name), tables);
    for (const [name, tables] of Object.entries(stored.gates)) load(rig.gateObject(name), tables);
    const { chat, approval, undoing } = mapValues(stored.tasks, (tables) => {
      const task = Object.assign(rig.newTask(tables.id), { isFromEarlierRelease: true });
      load(task.object, tables);
      return task;
    });

    expect(await chat.query("messages")).toMatchObject({ messages: stored.messages });
    expect(stored.messages[1]).toMatchObject({ rating: "up", sources: [{ document: "hours" }] });
    expect((await chat.look()).takeover).toMatchObject({ name: "Sam", unanswered: true });
    await chat.change("release", {}, sam);
    expect(main.requests.at(-1).prompt).toContain(upload("kettle.png").data);

    await (await approval.look()).answer("approve");
    expect(pay.calls[0].headers.get("x-key")).toBe("ann's own key");
    await (await undoing.look()).answer("retry");
    expect(release.calls.map(({ body }) => body)).toEqual([{ hold: "H-1" }]);
    expect([chat.status, approval.status, undoing.status]).toEqual(["done", "done", "failed"]);

    const help = service("knowledge help").instance;
    const found = [await help.search("nine", 1), await help.search("undo", 1)];
    expect(found.flat().map(({ document }) => document)).toEqual(["hours", "returns"]);
    // The first sync adopts a document that equals its source, and overwrites none that differs.
    const { hash, sourceHash, ...hours } = await help.get("hours");
    const documents = [hours, { ...hours, id: "returns" }];
    expect(await help.sync({ documents, remove: [], force: false })).toEqual({
      saved: ["hours"],
      removed: [],
      conflicts: [{ id: "returns", reason: "unsynced" }],
    });
    const budget = Object.keys(stored.services).find((name) => name.startsWith("budget"));
    expect(service(budget).db.prepare("SELECT * FROM days").get().modelCalls).toBeGreaterThan(5);
    expect(rig.tenant.termsFor("bob").isBlocked).toBe(true);
    expect(rig.tenant.audit.list({ limit: 99 }).entries).toContainEqual(
      expect.objectContaining({ action: "takeover", by: "sam" }),
    );

    await rig.run("clerk", "Hi.", ann);
    expect(main.requests.at(-1).prompt).toContain("likes oolong");
    await rig.clock.advance(86_400_000);
    expect(hook.calls.map(({ body }) => body.type)).toEqual(["turn.ended"]);
    expect(main.requests.at(-1).prompt).toContain("Good morning.");
  },
);
