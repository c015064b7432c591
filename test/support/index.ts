import { test as base } from "vitest";
import { Rig } from "../../src/testing/index.ts";

export { describe, expect } from "vitest";
export * from "../../src/testing/index.ts";

/** Gives each test a `rig`, which is audited afterwards: every task must replay as it ran. */
export const test = base.extend<{ rig: Rig }>({
  // biome-ignore lint/correctness/noEmptyPattern: vitest finds a fixture's needs in this pattern
  rig: async ({}, use) => {
    const rig = new Rig();
    await use(rig);
    await rig.audit();
  },
});
