// A page of a long task is read from checkpoints. It must show what the whole journal would, and cost no more as the task grows.

import { vi } from "vitest";
import { MessageLog } from "../../src/conversation/log.ts";
import { STRETCH_EVENTS, storeCheckpoints } from "../../src/task/journal/checkpoints.ts";
import { Store } from "../../src/task/journal/store.ts";
import { latestFirst } from "../../src/task/views/log.ts";
import { wholeTrace } from "../../src/task/views/trace-pages.ts";
import { FakeObject } from "../../src/testing/object.ts";
import { chatWith } from "../support/chat-client.ts";
import { call, clerk, expect, flow, test, user } from "../support/index.ts";

const runsIn = (runs) => runs.flatMap((run) => [run, ...runsIn(run.children)]);
const alone = ({ children, ...run }) => run;

/** Counts the events that a query reads from a task that has slept. */
async function eventsReadBy(task, ...query) {
  task.object.crash();
  await task.view();
  let count = 0;
  const { events } = Store.prototype;
  using _spy = vi.spyOn(Store.prototype, "events").mockImplementation(function* (after) {
    for (const event of events.call(this, after)) {
      count++;
      yield event;
    }
  });
  await task.query(...query);
  return count;
}

test("a page of a trace reads a few stretches, wherever it is in a long turn", async ({ rig }) => {
  rig.snapshotEvents = undefined;
  const each = { map: Array(3000).fill(0), do: { value: 1 } };
  const task = await rig.configure({ graphs: flow({ each }) }).run("flow");
  expect(task.seq).toBeGreaterThan(10 * STRETCH_EVENTS);
  for (const after of [0, task.seq >> 1, task.seq - 50]) {
    const read = await eventsReadBy(task, "trace", { after, limit: 5 });
    expect(read).toBeLessThan(3.1 * STRETCH_EVENTS);
  }
});

test.for([3, 700])(
  "each page of a long trace has its runs' last figures, with %i at once",
  async (concurrency, { rig }) => {
    rig.snapshotEvents = undefined;
    const main = rig.model(({ results }) => (results.length % 2 ? "Found." : call("find")));
    const parallel = {
      talk: { map: [1, 2, 3], do: { agent: "clerk" } },
      naps: { map: Array(700).fill(0), concurrency, do: { sleep: 5 } },
      ask: { human: "Well?" },
    };
    rig.configure({
      ...clerk(main, { find: rig.service({}) }),
      graphs: flow({ all: { parallel } }),
    });
    const task = await rig.run("flow");
    await task.answer("reply", { value: "Fine." });
    await task.say("Again.");

    const whole = await task.query("trace", {});
    const bySeq = new Map(runsIn(whole.turns).map((run) => [run.seq, alone(run)]));
    const merged = await wholeTrace(async (after) => {
      const page = await task.query("trace", { after, limit: 211 });
      const runs = runsIn(page.turns);
      expect(runs.map(alone)).toEqual(runs.map(({ seq }) => bySeq.get(seq)));
      return page;
    });
    expect([merged, bySeq.size > 1400]).toEqual([whole, true]);
  },
);

test("a wide map's checkpoints take less room than twice its events", async ({ rig }) => {
  rig.snapshotEvents = undefined;
  const each = { map: Array(4000).fill(0), concurrency: 4000, do: { sleep: 5 } };
  const task = await rig.configure({ graphs: flow({ each }) }).run("flow");
  const sizeOf = (query) => task.object.db.prepare(query).get().size;
  expect(
    sizeOf("SELECT sum(length(text)) AS size FROM texts WHERE name LIKE 'checkpoints %'"),
  ).toBeLessThan(2 * sizeOf("SELECT sum(length(events)) AS size FROM journal"));
});

const ann = user("ann");

test("a page of messages reads a few stretches, however old it is", async ({ rig }) => {
  rig.snapshotEvents = undefined;
  const task = await rig
    .configure({ graphs: flow({ reply: { value: "Hi." } }) })
    .run("flow", "0", ann);
  for (let turn = 1; turn < 700; turn++) await task.say(`${turn}`, {}, ann);
  expect(task.seq).toBeGreaterThan(10 * STRETCH_EVENTS);

  for (const before of [undefined, "message-300", `message-${task.seq >> 1}`]) {
    const read = await eventsReadBy(task, "messages", { limit: 20, before });
    expect(read).toBeLessThan(3 * STRETCH_EVENTS);
  }
  const { seq } = (await task.events("turn.started"))[20];
  const page = { before: `said-${seq}` };
  expect(await eventsReadBy(task, "historyPage", page)).toBeLessThan(5 * STRETCH_EVENTS);
  expect((await task.query("historyPage", page)).messages).toHaveLength(40);
});

test("a history is paged past messages that stand though their client has edited an earlier one", async ({
  rig,
}) => {
  rig.snapshotEvents = undefined;
  rig.configure({ graphs: flow({ reply: { value: "Hi." } }, { public: true }) });
  const { task, send } = chatWith(rig, "flow");
  for (const id of ["a", "b", "c"]) await send(id, id);
  await task.change("takeOver", { releaseAfterSeconds: 60 });
  await send("a", "Edited.");
  await task.change("release");
  // The newest page does not reach back to those messages.
  while (task.seq < 5200) await task.say("More.", {}, ann);
  const { messages } = await task.query("historyPage", { before: "c" });
  expect(messages.filter(({ role }) => role === "user").map(({ id }) => id)).toEqual(["a", "b"]);
});

/** An event that adds, takes up, drops or cuts messages, which may be a stretch or two old. */
function someChange(seq, log, random) {
  const back = (most) => Math.max(1, seq - Math.ceil(random() * most));
  const queued = log.entries.filter(({ enteredAt }) => enteredAt === undefined);
  const roll = random();
  if (roll < 0.1) return { message: { queued: random() < 0.3, note: random() < 0.1 } };
  if (roll < 0.125) return { takesMessage: queued[Math.floor(random() * queued.length)]?.seq };
  if (roll < 0.13) return { cutsFrom: back(40), takesMessage: queued.at(-1)?.seq };
  if (roll < 0.131)
    return { [random() < 0.5 ? "cutsFrom" : "dropsFrom"]: back(2 * STRETCH_EVENTS) };
  return {};
}

test("each stretch of messages is as the whole journal leaves it, whatever changes it later", ({
  rig,
}) => {
  const store = new FakeObject(rig.clock, (storage) => new Store(storage)).instance;
  store.create("secret");
  const journal = {
    committedSeq: 0,
    events: (after) => store.events(after),
    text: (name) => store.text(name),
  };
  const whole = new MessageLog();
  const placeOf = ({ seq, turn, enteredAt, replaced }) => ({ seq, turn, enteredAt, replaced });

  while (journal.committedSeq < 12 * STRETCH_EVENTS) {
    const after = journal.committedSeq;
    const events = Array.from({ length: STRETCH_EVENTS / 4 }, (_, index) => {
      const seq = after + index + 1;
      const event = {
        seq,
        at: 0,
        turn: seq,
        type: "message.added",
        ...someChange(seq, whole, rig.random),
      };
      whole.fold(event);
      return event;
    });
    store.appendEvents(events);
    journal.committedSeq += events.length;
    storeCheckpoints(store, after, journal.committedSeq);

    const removed = whole.removed.map((entry) => ({ ...entry, replaced: true }));
    const expected = [...whole.entries, ...removed].sort((a, b) => b.seq - a.seq).map(placeOf);
    const read = (upTo) => [...latestFirst(journal, { upTo, withReplaced: true })].map(placeOf);
    const upTo = Math.ceil(rig.random() * journal.committedSeq);
    expect(read(Infinity)).toEqual(expected);
    expect(read(upTo)).toEqual(expected.filter(({ seq }) => seq <= upTo));
  }
});
