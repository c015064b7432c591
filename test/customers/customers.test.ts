import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";

// The simulator replaces the clock and other globals, so it gets a process of its own.
test("customers are served as promised, and a seed goes the same way each time", () => {
  const script = `
    import { run, warmUp } from "./test/customers/run.ts";
    import { storyOf } from "./test/customers/story.ts";
    await warmUp();
    const runs = [];
    for (const seed of [1, 2, 3, 4, 5, 6, 1]) runs.push(await run(seed));
    const broken = runs.flatMap((sim) => [...sim.broken]);
    console.log(JSON.stringify({ broken, first: storyOf(runs[0]), again: storyOf(runs.at(-1)) }));
  `;
  const { stdout, stderr, status } = spawnSync(process.execPath, ["--input-type=module"], {
    input: script,
    encoding: "utf8",
  });
  expect(status, stderr).toBe(0);

  const { broken, first, again } = JSON.parse(stdout);
  expect(broken).toEqual([]);
  expect(first).toContain("turn.ended");
  expect(again).toBe(first);
});
