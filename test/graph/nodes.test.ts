import { z } from "zod";
import { nodeType, usualInput } from "../../src/graph/node-type.ts";
import { done } from "../../src/run/events.ts";
import { call, clerk, expect, flow, never, status, test, user } from "../support/index.ts";

const run = (rig, nodes, input = "Go.", more = {}) =>
  rig.configure({ ...more, graphs: { ...flow(nodes), ...more.graphs } }).run("flow", input);

test("a subgraph has its own state, and gives its output", async ({ rig }) => {
  const double = { start: "n", nodes: { n: { value: "${input * 2}" } } };
  const nodes = {
    n: { value: 5, next: "inner" },
    inner: { graph: "double", input: "${state.n}", next: "both" },
    both: { value: ["${state.n}", "${state.inner}"] },
  };
  expect((await run(rig, nodes, "Go.", { graphs: { double } })).output).toEqual([5, 10]);
});

test("a map keeps to its concurrency, and gives its results in order", async ({ rig }) => {
  const slow = rig.service(({ body }) => rig.clock.sleep(9000 - body.n * 1000).then(() => body.n));
  const each = {
    map: "${input}",
    concurrency: 2,
    do: { tool: "slow", input: { n: "${item + index}" } },
  };
  const task = await rig
    .configure({ tools: { slow }, graphs: flow({ each }) })
    .start("flow", [1, 2, 3]);
  expect(slow.calls).toHaveLength(2);
  expect((await task.rest()).output).toEqual([1, 3, 5]);
});

test.for([
  [[], "done", undefined],
  ["text", "failed", "each: map needs a list."],
  [Array(10_001).fill(0), "failed", "each: map has 10001 items, and takes at most 10000."],
])("a map over other things (%#)", async ([input, end, message], { rig }) => {
  const task = await run(rig, { each: { map: "${input}", do: { value: 1 } } }, input);
  expect([task.status, task.reason?.message]).toEqual([end, message]);
});

test("a sleep is an alarm, and outlasts a restart", async ({ rig }) => {
  const task = await rig.configure({ graphs: flow({ nap: { sleep: 86_400 } }) }).start("flow");
  expect([task.status, task.object.alarmAt]).toEqual(["running", rig.clock.time + 86_400_000]);
  task.object.crash();
  expect((await task.rest()).status).toBe("done");
});

test("a fail node's message is for the user", async ({ rig }) => {
  rig.configure({ graphs: flow({ no: { fail: "No ${input}." } }) });
  const task = await rig.run("flow", "kettles", user("ann"));
  expect((await task.view(user("ann"))).reason).toEqual({
    code: "refused",
    message: "No kettles.",
  });
});

test("onError runs a node again until maxVisits, and the error is in scope", async ({ rig }) => {
  const down = rig.service(status(404));
  const nodes = {
    ask: { tool: "down", onError: "ask", maxVisits: 3, onMaxVisits: "tell" },
    tell: { value: "${error.node} ${error.code} ${visits.ask}" },
  };
  expect((await run(rig, nodes, "Go.", { tools: { down } })).output).toBe("ask tool 3");
});

test("a visit past maxVisits is a limit", async ({ rig }) => {
  const nodes = {
    turn: { value: "${visits.turn}", maxVisits: 2, next: "again" },
    again: { switch: [{ when: "true", next: "turn" }, { next: "end" }] },
  };
  expect(await run(rig, nodes)).toMatchObject({
    status: "stopped",
    reason: { code: "maxVisits" },
    output: 1,
  });
});

test("a result that fails its schema fails the node", async ({ rig }) => {
  expect((await run(rig, { n: { value: "five", output: { type: "number" } } })).reason.code).toBe(
    "schema",
  );
});

test("a human node times out, and its ask closes", async ({ rig }) => {
  const task = await run(rig, { ask: { human: "Well?", timeoutSeconds: 60 } });
  await rig.clock.advance(60_000);
  expect(await task.look()).toMatchObject({ reason: { code: "timeout" }, asks: [] });
});

test.for([
  [{}, "failed", false],
  [{ optional: true }, "done", false],
  [{ critical: true }, "failed", true],
])("beside a failed branch marked %j", async ([mark, end, isAborted], { rig }) => {
  const tools = {
    slow: rig.service(() => rig.clock.sleep(5000).then(() => "late")),
    down: rig.service(() => rig.clock.sleep(1000).then(status(404))),
  };
  const parallel = { slow: { tool: "slow" }, down: { tool: "down", ...mark } };
  const task = await run(rig, { both: { parallel } }, "Go.", { tools });
  expect([task.status, tools.slow.calls[0].signal.aborted]).toEqual([end, isAborted]);
  expect(task.output).toEqual(mark.optional ? { slow: "late", down: null } : null);
});

test("one branch is answered while the others run: finished branches stay finished", async ({
  rig,
}) => {
  const quick = rig.service("found");
  const parallel = {
    first: { human: "One?" },
    second: { human: "Two?" },
    quick: { tool: "quick" },
  };
  const task = await run(rig, { all: { parallel } }, "Go.", { tools: { quick } });
  await task.answer("reply", { askId: task.asks[1].id, value: 2 });
  task.object.crash();
  expect((await task.answer("reply", { value: 1 })).output).toEqual({
    first: 1,
    second: 2,
    quick: "found",
  });
  expect(quick.calls).toHaveLength(1);
});

test("a join after a skipped branch, and after branches of unequal length, fires once", async ({
  rig,
}) => {
  const after = rig.service("joined");
  const long = { start: "a", nodes: { a: { sleep: 5, next: "b" }, b: { value: "long" } } };
  const skip = {
    start: "a",
    nodes: { a: { switch: [{ when: "false", next: "b" }, { next: "end" }] }, b: { value: 1 } },
  };
  const parallel = { long: { graph: "long" }, skip: { graph: "skip" }, short: { value: 1 } };
  await run(rig, { all: { parallel, next: "after" }, after: { tool: "after" } }, "Go.", {
    tools: { after },
    graphs: { long, skip },
  });
  expect(after.calls).toHaveLength(1);
});

test.for(["cancelled", "failed"])(
  "a cancel or a timeout reaches every descendant after a restart: %s",
  async (end, { rig }) => {
    const main = rig.model([never], { timeoutSeconds: 600 });
    const inner = {
      start: "all",
      nodes: {
        all: {
          parallel: { talk: { agent: "clerk" }, ask: { human: "Well?" }, nap: { sleep: 9999 } },
        },
      },
    };
    const graphs = {
      inner,
      ...flow({ each: { map: [1, 2], do: { graph: "inner" }, timeoutSeconds: 60 } }),
    };
    const task = await rig.configure({ ...clerk(main), graphs }).start("flow");
    task.object.crash();
    await task.look();
    await (end === "cancelled" ? task.cancel() : task.rest());
    expect([task.status, task.asks, task.object.alarmAt]).toEqual([end, [], undefined]);
    expect(main.requests.slice(-2).map(({ signal }) => signal.aborted)).toEqual([true, true]);
  },
);

test("only a node with history sees earlier turns and their writes, and only one with stream is heard", async ({
  rig,
}) => {
  const pay = rig.service({ receipt: "R1" }, { effect: "write", approval: "none" });
  const main = rig.model(["Unheard.", call("pay"), "Heard.", "Unheard.", "Heard again."]);
  const nodes = {
    quiet: { agent: "clerk", next: "loud" },
    loud: { agent: "clerk", history: true, stream: true },
  };
  const task = await run(rig, nodes, "FIRST", clerk(main, { pay }));
  await task.try("send", { input: "Second." });
  const stream = task.follow(task.seq);
  await task.rest();
  expect(main.requests[3].prompt).not.toMatch(/FIRST|R1/);
  expect(main.requests[4].prompt).toMatch(/FIRST.*R1/);
  expect(
    stream.frames.filter(({ data }) => data.type === "text.delta").map(({ data }) => data.text),
  ).toEqual(["Heard again."]);
});

test("a plugin's node type is checked and run like a built-in one", async ({ rig }) => {
  const repeat = nodeType({
    settings: () => z.object({ repeat: z.int() }),
    input: usualInput,
    next: (node, visit, view) => ({ end: done(view.keep(Array(node.repeat).fill(visit.value))) }),
  });
  rig.deploy({ plugins: [{ name: "echo", nodes: { repeat } }] });
  expect(rig.issuesIn({ graphs: flow({ n: { repeat: "two" } }) })).toMatchObject([
    { path: "graphs.flow.nodes.n.repeat" },
  ]);
  expect((await run(rig, { n: { repeat: 2 } }, "ho")).output).toEqual(["ho", "ho"]);
});
