// Jobs that could grow with the square of their size, each at one size and at ten times that, on the
// in-memory rig. A job sets itself up for a size, and returns the work that is measured.
import assert from "node:assert/strict";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { ADMIN, call, chunk, clerk, flow, Rig, sse, user } from "../src/testing/index.ts";
import { cpuMs, median } from "./timing.ts";

setFlagsFromString("--expose-gc");
const collect = runInNewContext("gc");

const LAPS = 3;
const range = (length) => [...Array(length).keys()];
const ANY_OBJECT = { type: "object", additionalProperties: true };
const WRITE = { effect: "write", approval: "none", parameters: ANY_OBJECT };

/** A rig that takes snapshots as seldom as a deployment does. */
const newRig = () => Object.assign(new Rig(), { snapshotEvents: undefined });

const finishing = (rig, agent, input) => async () => {
  const { status, reason } = await rig.run(agent, input);
  assert.equal(status, "done", JSON.stringify(reason));
};

/** The input may be accepted or refused. Either must be quick. */
function checking(schema, input) {
  const rig = newRig().configure({ graphs: flow({ note: { value: 1 } }, { input: schema }) });
  return async () => {
    for (const _ of range(20)) await rig.accept("flow", input).catch(assertRefused);
  };
}

const assertRefused = ({ message }) => assert.match(message, /^refused with 400/);

function mapOfWrites(size, settings) {
  const rig = newRig();
  const pay = rig.service({ ok: true }, { ...WRITE, ...settings });
  const each = { map: "${input}", do: { tool: "pay", input: { id: "${item}" } } };
  rig.configure({ tools: { pay }, graphs: flow({ each }) });
  return finishing(rig, "flow", range(size));
}

/** Returns a chat's rig, and the work of its turns, each of which writes once. */
function chatThatWrites(turns) {
  const rig = newRig();
  const pay = rig.service({ ok: true }, { ...WRITE });
  const model = rig.model(
    ({ messages }, id) => {
      // The rig would otherwise keep every prompt, and its collector would be measured.
      model.requests.fill(undefined);
      return messages.at(-1).role === "tool" ? "Paid." : call("pay", { id }, `call_${id}`);
    },
    { contextTokens: 8000 },
  );
  rig.configure(clerk(model, { pay }));
  return async () => {
    const task = await rig.run("clerk");
    for (const turn of range(turns - 1)) await task.say(`Pay bill ${turn}.`);
    assert.equal(pay.calls.length, turns);
  };
}

const JOBS = {
  "levels of input, against a recursive oneOf": [
    5,
    (depth) => {
      const branch = (key) => ({ properties: { next: { $ref: "#" } }, required: [key] });
      const input = range(depth).reduce((next) => ({ a: 1, next }), { a: 1 });
      return checking({ type: "object", oneOf: [branch("a"), branch("b")] }, input);
    },
  ],
  "items, against maxItems and uniqueItems": [
    4000,
    (size) => checking({ type: "array", maxItems: 20, uniqueItems: true }, range(size)),
  ],
  "items of 2 kB in a map that reads their list": [
    200,
    (size) => {
      const rig = newRig();
      const items = range(size).map((id) => ({ id, text: "x".repeat(2000) }));
      const each = { map: "${state.list.items}", do: { value: "${state.list.batch}" } };
      rig.configure({
        tools: { list: rig.service({ batch: 7, items }) },
        graphs: flow({ list: { tool: "list", input: {}, next: "each" }, each }),
      });
      return finishing(rig, "flow");
    },
  ],
  "writes in a map": [200, (size) => mapOfWrites(size, {})],
  "writes in a map, under a rule of never twice": [
    200,
    (size) =>
      mapOfWrites(size, {
        require: "!task.calls.exists(c, c.tool == 'pay' && c.ok && c.args.id == args.id)",
      }),
  ],
  "pieces of a tool's arguments": [
    2000,
    (size) => {
      const rig = newRig();
      const piece = (part) => chunk({ tool_calls: [{ index: 0, ...part }] });
      const reply = sse(
        piece({ id: "call_1", function: { name: "save", arguments: '{"text":"' } }),
        ...range(size).map(() => piece({ function: { arguments: "word " } })),
        piece({ function: { arguments: '"}' } }),
        chunk({}, "tool_calls"),
        "[DONE]",
      );
      const save = rig.service({ ok: true }, { parameters: ANY_OBJECT });
      rig.configure(clerk(rig.model([reply, "Saved."]), { save }));
      return finishing(rig, "clerk");
    },
  ],
  "open asks of 1 MB, made and listed": [
    2,
    (size) => {
      const rig = newRig();
      const each = {
        map: range(size),
        concurrency: size,
        do: { human: "Go on?", input: { text: "${input}", number: "${item}" } },
      };
      rig.configure({ graphs: flow({ each }) });
      return async () => {
        const task = await rig.run("flow", "x".repeat(1e6));
        assert.equal(task.status, "waiting");
        assert.ok(rig.tenant.index.asks(ADMIN, { limit: 50 }).asks.length > 0);
      };
    },
  ],
  "messages of 900 kB, sent and listed": [
    2,
    (size) => {
      const rig = newRig().configure({ graphs: flow({ note: { value: "Noted." } }) });
      const message = (index) => `${index} ${"word ".repeat(180_000)}`;
      return async () => {
        const task = await rig.run("flow", message(0), user("ann"));
        for (const index of range(size - 1)) await task.say(message(index + 1), {}, user("ann"));
        assert.ok((await task.query("messages", {})).messages.length > 0);
      };
    },
  ],
  "turns of a chat that writes": [60, chatThatWrites],
};

function heapBytes() {
  collect();
  return process.memoryUsage().heapUsed;
}

/** Gives the heap that ten tasks hold once each has read some results of 500 kB, and waits. */
async function heldAfterReading(results) {
  const rig = newRig();
  const read = rig.service((_request, number) => ({ text: `${number} ${"x".repeat(500_000)}` }));
  const each = { map: range(results), do: { tool: "read", input: {} }, next: "ask" };
  rig.configure({ tools: { read }, graphs: flow({ each, ask: { human: "Go on?" } }) });
  const before = heapBytes();
  for (const _ of range(10)) await rig.run("flow");
  const held = heapBytes() - before;
  assert.ok(rig.tasks.every(({ status }) => status === "waiting"));
  return held / 1e6;
}

export default async function growth() {
  for (const [name, [size, setUp]] of Object.entries(JOBS)) {
    const measure = (at) => {
      const work = setUp(at);
      collect();
      return cpuMs(work);
    };
    const laps = [];
    // The first lap only warms up.
    for (const _ of range(LAPS + 1)) laps.push([await measure(size), await measure(10 * size)]);
    const [small, large] = [0, 1].map((side) => median(laps.slice(1).map((lap) => lap[side])));
    console.log(
      `${size} ${name}: ${small.toFixed(0)} ms. ${10 * size}: ${large.toFixed(0)} ms, ${(large / small).toFixed(1)} times the CPU`,
    );
  }
  const [small, large] = [await heldAfterReading(1), await heldAfterReading(10)];
  console.log(
    `Ten waiting tasks that each read 0.5 MB hold ${small.toFixed(1)} MB of heap. After 5 MB each, ${large.toFixed(1)} MB`,
  );
}
