import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";

/** The simulator replaces the clock and other globals, so it gets a process of its own. */
const simulate = (...args: string[]) =>
  spawnSync(process.execPath, ["scripts/simulate-customers.ts", ...args], { encoding: "utf8" });

test("a seed tells the same story each time", () => {
  const story = simulate("3").stdout;
  expect(story).toContain("turn.ended");
  expect(simulate("3").stdout).toBe(story);
});
