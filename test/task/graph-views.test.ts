import { call, clerk, expect, flow, status, test } from "../support/index.ts";

const graphs = flow({
  size: { value: "${input}", next: "label" },
  label: { value: "Size ${state.size}", next: "pick" },
  pick: {
    switch: [
      { when: "state.label == 'Size 1'", next: "pack" },
      { when: "state.label == 'Size 2'", next: "pack" },
      { next: "end" },
    ],
  },
  pack: { value: "Packed ${state.label}" },
});

async function seqOf(task, type, path) {
  return (await task.events(type)).find((event) => event.path === path).seq;
}

test("a run's graph is the one that it ran on, with the case that held", async ({ rig }) => {
  const task = await rig.configure({ graphs }).run("flow", 2);
  rig.configure({ graphs: flow({ other: { value: 1 } }) });
  const picture = await task.query("graph", { seq: await seqOf(task, "run.started", "flow") });
  expect(picture.nodes.map(({ name }) => name)).toEqual(["size", "label", "pick", "pack"]);
  expect(picture.cases).toEqual({ [await seqOf(task, "node.finished", "flow/pick")]: 1 });
  expect((await task.query("graph", { seq: 1 })).status).toBe(404);
});

test("a fork may change only what something will read", async ({ rig }) => {
  const task = await rig.configure({ graphs }).run("flow", 2);
  const before = await seqOf(task, "node.started", "flow/label");
  const after = await seqOf(task, "node.finished", "flow/label");
  expect(await task.query("graphState", { seq: before })).toMatchObject({
    state: { size: 2 },
    changeable: ["size"],
  });
  const refusal = async (seq, state) => (await task.fork({ seq, state })).error.message;
  expect(await refusal(before, { sise: 1 })).toContain('Did you mean "size"?');
  expect(await refusal(before, { label: "Size 1" })).toContain("no effect");
  expect(await refusal(after, { size: 1 })).toContain("no effect");
  expect((await task.fork({ seq: before, state: { size: 1 } })).output).toBe("Packed Size 1");
  expect((await task.fork({ seq: after, state: { label: "Size 1" } })).output).toBe(
    "Packed Size 1",
  );
});

test.for([
  ["an index", { value: "${state['size']}" }],
  ["the whole state", { value: "${state}" }],
  ["a new line", { value: "${1 +\nstate.size}" }],
  ["a branch", { parallel: { only: { value: "${state.size}" } } }],
])("a key that is read through %s can be changed", async ([, reader], { rig }) => {
  const nodes = { size: { value: 2, next: "wait" }, wait: { sleep: 1, next: "reader" }, reader };
  const task = await rig.configure({ graphs: flow(nodes) }).run("flow");
  const seq = await seqOf(task, "node.finished", "flow/wait");
  expect((await task.fork({ seq, state: { size: 7 } })).output).not.toEqual(task.output);
});

test("a trace says why each attempt failed, and how often a limit was passed", async ({ rig }) => {
  const find = rig.service((_request, n) => (n === 0 ? status(503) : {}));
  const main = rig.model([call("find"), "Done."]);
  rig.configure(clerk(main, { find }, { limits: { modelCalls: 1 }, onLimit: "ask" }));
  const task = await (await rig.run("clerk")).answer("continue");
  const [agent] = (await task.query("trace", {})).turns[0].children;
  expect(agent.continued).toEqual({ modelCalls: 1 });
  const errors = agent.children
    .find(({ name }) => name === "find")
    .attempts.map((each) => each.error);
  expect(errors).toEqual([expect.stringContaining("503"), undefined]);
});
