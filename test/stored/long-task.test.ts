// Release 65c24df wrote migration/long.json, in format 2, which had no checkpoints.

import { globSync } from "node:fs";
import { expect, test } from "../support/index.ts";
import { pagesOf } from "./long-task.ts";
import { restore } from "./restore.ts";

test.for(globSync("test/stored/*/long.json"))(
  "%s has the pages that it had, and can be forked and finished",
  async (file, { rig }) => {
    const task = rig.configure({}).newTask();
    const { at, pages } = restore(task.object, file);
    task.isFromEarlierRelease = true;
    rig.clock.time = at;
    expect(await pagesOf(await task.look())).toMatchObject(pages);

    const fork = await task.fork({ seq: task.seq });
    fork.isFromEarlierRelease = true;
    const seqsIn = ([turn]) => turn.children[0].children[0].children.map(({ seq }) => seq);
    expect(seqsIn((await pagesOf(fork)).at(-1).turns)).toEqual(seqsIn(pages.at(-1).turns));
    expect((await task.answer("reply", { value: "Fine." })).status).toBe("done");
  },
);
