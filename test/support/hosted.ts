import assert from "node:assert/strict";
import { test as base } from "vitest";
import { replaceGlobals } from "../customers/platform/globals.ts";
import { loadLazyModules } from "../customers/platform/modules.ts";
import { Hosted } from "./hosted-shop.ts";

export const test = base.extend<{ shop: Hosted }>({
  // biome-ignore lint/correctness/noEmptyPattern: vitest finds a fixture's needs in this pattern
  async shop({}, use) {
    await loadLazyModules();
    const shop = new Hosted();
    const restore = replaceGlobals(shop, (line) =>
      shop.logs.push(line instanceof Error ? line.stack : line),
    );
    try {
      await use(shop);
      for (const { id } of shop.isFromEarlierRelease ? [] : await shop.tasks())
        assert.deepEqual(await shop.ok("POST", `/tasks/${id}/replay`), { same: true });
    } finally {
      restore();
      shop.platform?.close();
    }
    assert.deepEqual(shop.world.faults, []);
    assert.deepEqual(
      shop.logs.filter((line) => !line.startsWith("{") || line.includes('"bug"')),
      [],
    );
  },
});
