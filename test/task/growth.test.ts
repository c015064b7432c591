// Work must grow in step with a job's size. These tests count work, and never time it.

import { setImmediate as nextTurn } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { vi } from "vitest";
import { ValueStore } from "../../src/run/values.ts";
import { LIMITS } from "../../src/util/limits.ts";
import { chunk, clerk, expect, flow, sse, test } from "../support/index.ts";

const WRITE = { effect: "write", approval: "none" };
const upTo = (count) => Array.from({ length: count }, (_, n) => n);

/** Counts the rows that an object's queries return, from its next restart on. */
function countRows(object) {
  const read = { rows: 0 };
  const prepare = object.db.prepare.bind(object.db);
  object.db.prepare = (query) => {
    const statement = prepare(query);
    const all = statement.all.bind(statement);
    statement.all = (...values) => {
      const rows = all(...values);
      read.rows += rows.length;
      return rows;
    };
    return statement;
  };
  return read;
}

/** The length of each text that is parsed as JSON during the work. */
async function parsedDuring(work) {
  const parse = vi.spyOn(JSON, "parse");
  try {
    await work();
    return parse.mock.calls.map(([text]) => text.length);
  } finally {
    parse.mockRestore();
  }
}

test("a wake in mid-turn reads about as many rows at round 1,000 as at round 10", async ({
  rig,
}) => {
  rig.snapshotEvents = undefined;
  const nap = { sleep: 60, next: "nap", maxVisits: 1030, onMaxVisits: "end" };
  const task = await rig.configure({ graphs: flow({ nap }) }).start("flow");
  const read = countRows(task.object);
  // A snapshot is taken only now and then, so the worst of several wakes is what counts.
  async function worstOfTwentyWakes() {
    let worst = 0;
    for (let wake = 0; wake < 20; wake++) {
      task.object.crash();
      read.rows = 0;
      await rig.clock.advance(60_000);
      worst = Math.max(worst, read.rows);
    }
    return worst;
  }

  await rig.clock.advance(10 * 60_000);
  const early = await worstOfTwentyWakes();
  await rig.clock.advance(970 * 60_000);
  expect(await worstOfTwentyWakes()).toBeLessThan(1.5 * early);
  expect([task.status, (await task.rest()).status]).toEqual(["running", "done"]);
});

test("what a long chat's turn stores stops growing with its earlier writes", async ({ rig }) => {
  rig.snapshotEvents = undefined;
  const graphs = flow({ pay: { tool: "pay", input: { n: "${input}" } } });
  const task = await rig.configure({ tools: { pay: rig.service({}, WRITE) }, graphs }).run("flow");
  task.object.db.exec(`CREATE TABLE written (chars);
    CREATE TRIGGER texts_written AFTER INSERT ON texts
      BEGIN INSERT INTO written VALUES (length(new.text)); END;
    CREATE TRIGGER events_written AFTER INSERT ON journal
      BEGIN INSERT INTO written VALUES (length(new.events)); END`);
  const written = () => task.object.db.prepare("SELECT sum(chars) AS sum FROM written").get().sum;

  async function charsPerTurn(lastTurn) {
    const [turnsBefore, charsBefore] = [task.turn, written()];
    while (task.turn < lastTurn) await task.say(task.turn);
    return (written() - charsBefore) / (lastTurn - turnsBefore);
  }

  // Snapshots settle at a fixed share of each event, which a short chat has yet to reach.
  await charsPerTurn(400);
  const earlier = await charsPerTurn(600);
  expect(await charsPerTurn(1200)).toBeLessThan(1.25 * earlier);
});

test("a map does not parse a large list again for each item that reads it", async ({ rig }) => {
  const items = upTo(1000).map((n) => `${n}`.padEnd(2000, "."));
  const graphs = flow({
    list: { tool: "list", next: "each" },
    each: { map: "${state.list.items}", do: { value: "${state.list.batch}" } },
  });
  rig.configure({ tools: { list: rig.service({ batch: 7, items }) }, graphs });
  const parsed = await parsedDuring(() => rig.run("flow"));
  expect(rig.tasks[0].output).toEqual(Array(1000).fill(7));
  // A garbage collection may drop the list, so it may be parsed more than once.
  expect(parsed.filter((length) => length > 2_000_000).length).toBeLessThan(100);
});

test("arguments that come in 20,000 pieces are not parsed at each piece", async ({ rig }) => {
  const piece = (text, name) =>
    chunk({ tool_calls: [{ index: 0, function: { name, arguments: text } }] });
  const pieces = [piece('{"list":[', "save"), ...Array(20_000).fill(piece("{},")), piece("{}]}")];
  const save = rig.service({});
  const main = rig.model([() => sse(...pieces, chunk({}, "tool_calls")), "Saved."]);
  rig.configure(clerk(main, { save }));
  const parsed = await parsedDuring(() => rig.run("clerk"));
  expect(save.calls[0].body.list).toHaveLength(20_001);
  expect(parsed.filter((length) => length > 10_000).length).toBeLessThan(50);
});

test("a map of writes under a never-twice rule makes each once", async ({ rig }) => {
  const require = "!task.calls.exists(c, c.args.n == args.n && c.ok)";
  const pay = rig.service({}, { ...WRITE, require });
  const map = [...upTo(300), ...upTo(300)].map((n) => ({ n }));
  const graphs = flow({ each: { map, do: { tool: "pay", optional: true } } });
  await rig.configure({ tools: { pay }, graphs }).run("flow");
  expect(pay.calls.map(({ body }) => body.n).sort((a, b) => a - b)).toEqual(upTo(300));
});

test("task.calls is in order, and has every call however old", async ({ rig }) => {
  const calls = upTo(320).map((n) => ({
    n,
    isWrite: rig.random() < 0.25,
  }));
  const expected = calls.map(({ n }) => upTo(n));
  const require = "task.calls.map(c, c.args.n) == args.earlier";
  const tools = { find: rig.service({}, { require }), pay: rig.service({}, { ...WRITE, require }) };
  const graphs = flow({
    pick: { switch: [{ when: "input.isWrite", next: "pay" }, { next: "find" }] },
    find: { tool: "find", input: "${input}", next: "end" },
    pay: { tool: "pay", input: "${input}", next: "end" },
  });
  const task = await rig.configure({ tools, graphs }).run("flow", { ...calls[0], earlier: [] });
  for (const each of calls.slice(1)) {
    if (each.n % 97 === 0) task.object.crash();
    await task.say({ ...each, earlier: expected[each.n] });
    expect([each.n, task.reason]).toEqual([each.n, null]);
  }
});

function storedValues(texts) {
  const rows = new Map();
  const loaded = [];
  const values = new ValueStore((id) => loaded.push(id) && rows.get(id));
  const refs = texts.map((text) => values.keep({ text }));
  for (const [id, text] of values.takeUnsaved()) rows.set(id, text);
  return { values, refs, loaded };
}

test("the cache of values drops the oldest at its bound", () => {
  const count = (2 * LIMITS.valueCacheBytes) / 65_536;
  const { values, refs, loaded } = storedValues(upTo(count).map((n) => `${n}`.padEnd(65_536)));
  for (const ref of refs) values.read(ref);
  values.read(refs.at(-1));
  expect(loaded).toHaveLength(count);
  values.read(refs[count / 2 - 1]);
  expect(loaded).toHaveLength(count + 1);
});

test("a value of 5 MB is not kept in memory once nothing uses it", async () => {
  setFlagsFromString("--expose-gc");
  const { values, refs } = storedValues(["text ".repeat(1_000_000)]);
  const read = new WeakRef(values.read(refs[0]));
  await nextTurn();
  runInNewContext("gc")();
  expect(read.deref()).toBeUndefined();
  expect(values.read(refs[0]).text).toHaveLength(5_000_000);
});
