import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { FEATURES } from "../../src/features/index.ts";
import { Journal } from "../../src/task/journal/journal.ts";
import { walk } from "../../src/task/views/replay.ts";
import { BUGS } from "./bugs.ts";
import { MIXES } from "./mixes.ts";
import { simulate } from "./simulation.ts";

test("the promises hold through the faults of 100 seeds", async () => {
  const types = new Set();
  for (let seed = 0; seed < 100; seed++) {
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
    "graph.unwinding",
    "approval",
    "outcome",
    "limit",
    "question",
  ];
  expect([...types]).toEqual(expect.arrayContaining(met));
}, 240_000);

test("the promises hold in long chats, where edits reach into what was compacted", async () => {
  let reaches = 0;
  // Few seeds get that far, and any change to the engine moves them, so it goes on until one has.
  for (let seed = 0; seed < (reaches > 0 ? 15 : 100); seed++) {
    for (const { task } of (await simulate(seed, MIXES.chats)).sessions) {
      const events = await task.events();
      const compactions = events.filter(({ type }) => type === "context.compacted");
      reaches += events.filter(({ seq, cutsFrom }) =>
        compactions.some((each) => cutsFrom < each.seq && each.seq < seq),
      ).length;
    }
  }
  expect(reaches).toBeGreaterThan(0);
});

test.for(Object.entries(BUGS))("this bug can still be planted: %s", ([, [file, right]]) => {
  expect(readFileSync(`src/${file}`, "utf8").split(right)).toHaveLength(2);
});

test("a seed always gives the same journals", async () => {
  const journals = async (seed) =>
    Promise.all((await simulate(seed)).sessions.map(({ task }) => task.events()));
  for (let seed = 0; seed < 10; seed++) expect(await journals(seed)).toEqual(await journals(seed));
});

test("every run's state is plain JSON, which shares nothing with the task's", async () => {
  const copyOf = (value) => JSON.parse(JSON.stringify(value));
  for (let seed = 0; seed < 15; seed++) {
    for (const { task } of (await simulate(seed)).sessions) {
      const journal = Journal.load({
        configs: { extensions: { features: FEATURES } },
        storage: { exec: (query, ...values) => task.object.db.prepare(query).all(...values) },
      });
      // Two timelines fold the same events. The second has its states copied through JSON at each.
      const copied = walk(journal);
      for (const [, timeline] of walk(journal)) {
        const [, other] = copied.next().value;
        for (const run of other.tree?.runs.values() ?? []) run.state = copyOf(run.state);
        const [expected, found] = [timeline, other].map(({ state, tree }) =>
          JSON.stringify([state, [...(tree?.runs.values() ?? [])].map((run) => run.state)]),
        );
        expect(JSON.parse(found)).toEqual(JSON.parse(expected));
      }
    }
  }
});
