import { wholeTrace } from "../../src/task/views/trace-pages.ts";
import { LIMITS } from "../../src/util/limits.ts";
import { jsonBytes } from "../../src/util/text.ts";
import { ADMIN, call, clerk, expect, flow, test, user } from "../support/index.ts";

/** Cloudflare allows 32 MiB between objects, and a character may take two bytes there. */
const LARGEST_ANSWER = 16 * 2 ** 20;
const runsIn = (runs) => runs.flatMap((run) => [run, ...runsIn(run.children)]);

/** Makes three turns whose runs overlap. The last still waits for a person. */
async function branchingTask(rig) {
  const main = rig.model(({ results }) => (results.length % 2 ? "Found." : call("find")));
  const parallel = {
    talk: { agent: "clerk" },
    naps: { map: [1, 2, 3], concurrency: 2, do: { sleep: 5 } },
    ask: { human: "Well?" },
  };
  rig.configure({ ...clerk(main, { find: rig.service({}) }), graphs: flow({ all: { parallel } }) });
  const task = await rig.run("flow");
  await task.answer("reply", { value: "Fine." });
  await task.say("Again.");
  await task.cancel();
  return task.say("Once more.");
}

test("a long chat's history comes in pages, whatever it is asked to end before", async ({
  rig,
}) => {
  const task = await rig.configure(clerk(rig.model(() => "Hi."))).run("clerk", "0");
  for (let turn = 1; turn < 260; turn++) await task.say(`${turn}`);
  const newest = await task.query("historyPage", { before: `said-${"9".repeat(310)}` });
  const older = await task.query("historyPage", { before: newest.messages[0].id });
  expect([newest.messages.length, newest.more, older.messages.length, older.more]).toEqual([
    500,
    true,
    20,
    false,
  ]);
});

test.for([1, 2, 5, 17])("a trace's pages of %i runs make up the whole", async (limit, { rig }) => {
  const task = await branchingTask(rig);
  const whole = await task.query("trace", {});
  const started = [];
  const merged = await wholeTrace(async (after) => {
    const page = await task.query("trace", { after, limit });
    started.push(runsIn(page.turns).filter(({ seq }) => seq > after).length);
    return page;
  });
  expect(merged).toEqual(whole);
  expect(started).toHaveLength(Math.ceil(runsIn(whole.turns).length / limit));
  expect(new Set(started.slice(0, -1))).toEqual(new Set([limit]));
});

test("a page of a trace leaves out the runs that had ended by `after`", async ({ rig }) => {
  const task = await branchingTask(rig);
  const all = runsIn((await task.query("trace", {})).turns);
  for (let after = 0; after <= task.seq; after++) {
    const { turns } = await task.query("trace", { after });
    const later = all.filter(({ endSeq = Infinity }) => endSeq > after);
    expect(runsIn(turns).map(({ seq }) => seq)).toEqual(later.map(({ seq }) => seq));
  }
});

test("a trace that is too large for one answer is paged, though no limit is given", async ({
  rig,
}) => {
  const each = { map: Array(3000).fill(0), do: { value: "${input}" } };
  const task = await rig.configure({ graphs: flow({ each }) }).run("flow", "x".repeat(4000));
  const sizes = [];
  const { turns } = await wholeTrace(async (after) => {
    const page = await task.query("trace", { after });
    sizes.push(jsonBytes(page));
    return page;
  });
  expect([sizes.length, runsIn(turns).length]).toEqual([2, 3003]);
  expect(Math.max(...sizes)).toBeLessThan(LARGEST_ANSWER);
});

test("of 20 open asks of 1 MB, those past the bound are excerpted, and all can be answered", async ({
  rig,
}) => {
  const text = "x".repeat(1_000_000);
  const review = { human: "Well?", input: { n: "${item}", text: "${input}" } };
  const each = { map: [...Array(20).keys()], concurrency: 20, do: review };
  const task = await rig.configure({ graphs: flow({ each }) }).run("flow", text);

  expect(jsonBytes(await task.view())).toBeLessThan(LARGEST_ANSWER);
  expect(task.asks.map(({ excerpted }) => excerpted ?? false)).toEqual([
    ...Array(12).fill(false),
    ...Array(8).fill(true),
  ]);
  expect(task.asks[0].data.text === text).toBe(true);
  expect(task.asks[19].data).toMatch(/^{"n":19,"text":"xxx/);
  const inbox = rig.tenant.index.asks(ADMIN, { limit: 9 });
  expect(inbox.asks[0].excerpted).toBe(true);
  expect(jsonBytes(inbox)).toBeLessThan(2 * LIMITS.listedAskBytes);

  for (const { id } of task.asks.toReversed()) {
    const answered = await task.try("answer", { askId: id, decision: "reply", value: 1 });
    expect(answered.id).toBe(task.id);
  }
  expect((await task.rest()).output).toEqual(Array(20).fill(1));
});

test("an output that is too large for one answer is excerpted wherever it is shown", async ({
  rig,
}) => {
  const each = { map: Array(16).fill(0), do: { value: "${input}" } };
  const task = await rig.configure({ graphs: flow({ each }) }).run("flow", "x".repeat(1_000_000));
  expect([task.status, task.output.slice(0, 5)]).toEqual(["done", '["xxx']);
  expect(task.output.length).toBeLessThan(2 * LIMITS.listedValueBytes);
  for (const name of ["messages", "historyPage", "trace"]) {
    expect(jsonBytes(await task.query(name, {})), name).toBeLessThan(LARGEST_ANSWER);
  }
  for (let after = 0; after < task.seq; ) {
    const { events } = await task.query("events", { after });
    expect(jsonBytes(events)).toBeLessThan(LARGEST_ANSWER);
    after = events.at(-1).seq;
  }
});

test("a chat of 20 messages of 900 kB is given in pages, newest first", async ({ rig }) => {
  const ann = user("ann");
  const said = (n) => `${n}`.padEnd(900_000, ".");
  rig.configure({ graphs: flow({ reply: { value: "Noted." } }) });
  const task = await rig.run("flow", said(0), ann);
  for (let n = 1; n < 20; n++) await task.say(said(n), {}, ann);
  const expected = [...Array(20).keys()].flatMap((n) => [`${n}..`.slice(0, 3), "Not"]);

  for (const [name, textOf] of [
    ["historyPage", ({ parts }) => parts.find(({ type }) => type === "text").text],
    ["messages", ({ content }) => content],
  ]) {
    const newer = await task.query(name, {}, ann);
    const older = await task.query(name, { before: newer.messages[0].id }, ann);
    expect([newer.more, older.more]).toEqual([true, false]);
    expect(jsonBytes(newer)).toBeLessThan(LARGEST_ANSWER);
    const texts = [...older.messages, ...newer.messages].map(textOf);
    expect(texts.map((text) => text.slice(0, 3))).toEqual(expected);
  }
});
