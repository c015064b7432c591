import { expect, test } from "vitest";
import { simulate } from "./simulation.ts";

test.for([0, 100, 200])(
  "the promises hold through the faults of 100 seeds from %i",
  async (first) => {
    const types = new Set();
    for (let seed = first; seed < first + 100; seed++) {
      for (const { task } of (await simulate(seed)).sessions) {
        for (const { type, ask } of await task.events()) types.add(ask?.kind ?? type);
      }
    }
    const met = [
      "call.interrupted",
      "tool.calledBack",
      "task.cancelled",
      "task.forked",
      "input.taken",
      "context.compacted",
      "approval",
      "outcome",
      "limit",
      "question",
    ];
    expect([...types]).toEqual(expect.arrayContaining(met));
  },
);

test("a seed always gives the same journals", async () => {
  const journals = async (seed) =>
    Promise.all((await simulate(seed)).sessions.map(({ task }) => task.events()));
  for (let seed = 0; seed < 10; seed++) expect(await journals(seed)).toEqual(await journals(seed));
});
