import { globSync, readFileSync } from "node:fs";
import { expect } from "vitest";
import { BackupFolder } from "../../cli/backup/folder.ts";
import { restore } from "../../cli/backup/restore.ts";
import { test } from "../support/hosted.ts";
import { openDesk, start, viewsOf } from "./backed-up-desk.ts";

test.for(globSync("test/stored/format-*/backup"))(
  "%s is restored whole, and its work goes on",
  async (folder, { shop }) => {
    const { at, work, views } = JSON.parse(readFileSync(`${folder}/expected.json`, "utf8"));
    shop.clock.time = at;
    shop.isFromEarlierRelease = true;
    const refund = openDesk(shop);
    await restore(shop.client, new BackupFolder(folder), async () => {});
    await shop.clock.advance(10_000);
    expect(JSON.parse(JSON.stringify(await viewsOf(shop)))).toMatchObject(views);

    const [ask] = (await shop.ok("GET", `/tasks/${work.waiting}`)).asks;
    expect(ask).toMatchObject({ team: "billing", restored: true });
    await shop.decide({ id: work.waiting }, "approve");
    await shop.ok("POST", "/restore/finish");
    await shop.ok("POST", `/tasks/${work.held}/release`, {});
    expect(await shop.exchange(shop.post.replyTo(work.mail, "And then?"))).toBeDefined();
    // The cap of two refunds counts the one from before the backup.
    await start(shop, "refund C-3");

    expect(refund.calls.map(({ body }) => body)).toEqual([{ order: "B-2" }]);
    expect((await shop.tasks()).map(({ status }) => status)).toEqual(
      Array(views.tasks.length + 1).fill("done"),
    );
  },
);
