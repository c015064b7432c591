import { call, clerk, expect, flow, status, test, user } from "../support/index.ts";

const WRITE = { effect: "write", approval: "none", retries: 0 };
const step = (id, more = {}) => ({
  tool: "make",
  input: { id },
  undo: { tool: "unmake", input: { id: "${result.id}" } },
  ...more,
});

/** `make` takes as many seconds as its id has letters. */
function open(rig, nodes, { graphs = {}, unmake: answer = {}, ...more } = {}) {
  const make = rig.service(
    ({ body }) => rig.clock.sleep(1000 * body.id.length).then(() => body),
    WRITE,
  );
  const unmake = rig.service(answer, WRITE);
  const config = clerk(more.main ?? rig.model("Hi."), { make, unmake }, { tools: ["flow"] });
  const { main, ...settings } = more;
  rig.configure({ ...config, graphs: { ...flow(nodes), ...graphs }, ...settings });
  return () => unmake.calls.map(({ body }) => body.id);
}
const inner = (nodes) => flow(nodes).flow;

test("each visit and each item is undone, last finished first, finished subgraphs too, outside every budget", async ({
  rig,
}) => {
  const undone = open(
    rig,
    {
      again: step("v${visits.again}", { maxVisits: 2, onMaxVisits: "items", next: "again" }),
      items: { map: ["slow", "f"], do: step("${item}"), next: "sub" },
      sub: { graph: "sub", next: "last" },
      last: step("over"),
    },
    { graphs: { sub: inner({ a: step("sub") }) }, limits: { toolCalls: 5 } },
  );
  const task = await rig.run("flow");
  expect([task.status, task.usage.toolCalls, undone()]).toEqual([
    "stopped",
    5,
    ["sub", "slow", "f", "v1", "v0"],
  ]);
});

test("a failed subgraph undoes itself at once, and a failure that onError takes undoes no more", async ({
  rig,
}) => {
  const graphs = { sub: inner({ a: step("in", { next: "b" }), b: { fail: "No." } }) };
  const undone = open(
    rig,
    {
      a: step("out", { next: "sub" }),
      sub: { graph: "sub", onError: "say" },
      say: { value: "${error.message}" },
    },
    { graphs },
  );
  expect([(await rig.run("flow")).output, undone()]).toEqual(["No.", ["in"]]);
});

test("a write that fails its node's schema, or finishes after a cancel, is undone", async ({
  rig,
}) => {
  const first = open(rig, { a: step("odd", { output: { required: ["receipt"] } }) });
  expect([(await rig.run("flow")).reason.code, first()]).toEqual(["schema", ["odd"]]);

  const waits = (id) => inner({ a: step(id, { next: "b" }), b: { human: "Well?" } });
  const graphs = { one: waits("a"), two: waits("bb") };
  const second = open(
    rig,
    { all: { parallel: { one: { graph: "one" }, late: step("longest"), two: { graph: "two" } } } },
    { graphs },
  );
  const task = await rig.start("flow");
  await rig.clock.advance(3000);
  await task.try("cancel");
  expect(await task.object.instance.delete()).toMatchObject({ status: 409 });
  expect([(await task.rest()).status, second()]).toEqual(["cancelled", ["longest", "bb", "a"]]);
});

test("an undo that fails waits for staff for ever, and neither a cancel nor a takeover changes the end", async ({
  rig,
}) => {
  const unmake = (_request, n) => (n === 0 ? status(400) : {});
  const undone = open(
    rig,
    { a: step("a", { next: "b" }), b: { fail: "Sold out." } },
    { unmake, askTimeoutSeconds: 5 },
  );
  const task = await rig.run("flow", "Go.", user("ann"));
  await rig.clock.advance(86_400_000);
  await task.cancel();
  await task.change("takeOver", { releaseAfterSeconds: 1 });
  await rig.clock.advance(2000);
  expect((await task.look()).asks).toMatchObject([
    { kind: "undo", tool: "unmake", args: { id: "a" } },
  ]);
  expect([(await task.answer("retry")).reason, undone()]).toEqual([
    { code: "refused", message: "Sold out." },
    ["a", "a"],
  ]);
});

test("a fork never undoes its original's write, wherever it begins", async ({ rig }) => {
  const undone = open(rig, { a: step("a", { next: "b" }), b: { human: "Well?" } });
  const task = await rig.run("flow");
  const [{ seq: returned }] = await task.events("tool.returned");
  for (let seq = returned; seq <= task.seq; seq++)
    expect((await (await task.fork({ seq })).cancel()).status).toBe("cancelled");
  expect(undone()).toEqual([]);
});

test("an agent is told only of the writes that still stand after its graph has failed", async ({
  rig,
}) => {
  const main = rig.model([call("flow"), "Sorry."]);
  open(
    rig,
    {
      a: step("undone", { next: "b" }),
      b: { tool: "make", input: { id: "kept" }, next: "c" },
      c: { fail: "Sold out." },
    },
    { main },
  );
  await rig.run("clerk");
  expect(main.requests[1].results[0]).toMatch(/Sold out.*kept/);
  expect(main.requests[1].results[0]).not.toContain("undone");
});

test("the check covers undos, and a cycle through an agent", ({ rig }) => {
  const graphs = flow({
    a: {
      agent: "clerk",
      output: { properties: { id: {} } },
      undo: { tool: "pai", input: "${result.di}" },
      next: "b",
    },
    b: { value: 1, undo: { tool: "pay" } },
  });
  const config = {
    ...clerk(rig.model("Hi."), { pay: rig.service({}, { effect: "write" }) }, { tools: ["flow"] }),
    graphs,
  };
  const { issues, warnings } = rig.configs.build(JSON.parse(JSON.stringify(config)));
  expect(issues.map(({ path }) => path)).toEqual([
    "graphs.flow.nodes.a.undo.tool",
    "graphs.flow.nodes.a.undo.input",
    "agents.clerk.tools",
  ]);
  expect(warnings).toMatchObject([{ path: "graphs.flow.nodes.b.undo.tool" }]);
});
