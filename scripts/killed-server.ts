// A real `wrangler dev` whose storage outlives it, for the scripts that kill it.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isAtRest } from "../src/api/status.ts";
import { wranglerDev } from "../test/support/dev.ts";
import { client } from "../test/support/server.ts";

const KEY = "kills";

export async function killableServer() {
  const storage = mkdtempSync(join(tmpdir(), "troika-"));
  const args = [
    "--persist-to",
    storage,
    "--var",
    `TROIKA_ADMIN_KEY:${KEY}`,
    "--env-file",
    "/dev/null",
  ];
  let dev = await wranglerDev({ args });
  const admin = () => client(dev.url, KEY);
  const listed = async (count: number) =>
    (await admin().ok("GET", `/v1/tasks?limit=${count}`)).tasks;

  return {
    admin,
    listed,

    /** Ends the server and its workerd with SIGKILL, and starts them again. */
    async restart() {
      await dev.kill();
      dev = await wranglerDev({ args });
      // Time for one call to end. A task that five kills in a row all cut off fails as crashLoop.
      await sleep(1500);
    },

    /** Sends no task a request, so that each must go on by itself. */
    async untilAllRest(count: number) {
      const atRest = async () =>
        (await listed(count)).filter(({ status }) => isAtRest(status)).length;
      for (let waits = 0; (await atRest()) < count; waits++) {
        assert.ok(waits < 240, "Some tasks did not go on by themselves.");
        await sleep(1000);
      }
    },

    async [Symbol.asyncDispose]() {
      await dev.kill();
      rmSync(storage, { recursive: true, force: true });
    },
  };
}
