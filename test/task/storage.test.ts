import { call, clerk, expect, test } from "../support/index.ts";

function readPages(rig, rounds, page) {
  const main = rig.model((_, n) => (n < rounds ? call("read", { n }) : "Read."));
  const read = rig.service((_, n) => ({ n, text: page(n) }));
  const limits = { rounds: 400, tokens: 100_000_000 };
  return rig.configure(clerk(main, { read }, { limits })).run("clerk");
}

const ROW_BYTES = `SELECT octet_length(events) AS bytes FROM journal
  UNION ALL SELECT octet_length(text) FROM texts`;
const measure = (task, how) =>
  task.object.db.prepare(`SELECT ${how}(bytes) AS bytes FROM (${ROW_BYTES})`).get().bytes;

test("200 rounds store at most 12 times what 20 do", { timeout: 60_000 }, async ({ rig }) => {
  const short = await readPages(rig, 20, (n) => `Page ${n}. `.padEnd(1000, "text "));
  const long = await readPages(rig, 200, (n) => `Page ${n}. `.padEnd(1000, "text "));
  expect([short.status, long.status]).toEqual(["done", "done"]);
  expect(measure(long, "sum") / measure(short, "sum")).toBeLessThanOrEqual(12);
});

test.for([
  ["a 3 MB result", 1, "text ".repeat(600_000)],
  ["300 results of 10 kB", 300, "text ".repeat(2000)],
  ["multibyte text", 1, "語😀".repeat(450_000)],
])("no row nears 2 MB with %s", { timeout: 60_000 }, async ([, rounds, text], { rig }) => {
  const task = await readPages(rig, rounds, () => text);
  task.object.crash();
  expect(task.status).toBe("done");
  expect(measure(task, "max")).toBeLessThan(600_000);
  expect((await task.events("tool.finished"))[0].result.text === text).toBe(true);
});
