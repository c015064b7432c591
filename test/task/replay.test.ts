import { call, clerk, expect, flow, never, staff, test, user } from "../support/index.ts";

function shop(rig, pay = { paid: true }) {
  const tools = {
    price: rig.service({ total: 40 }),
    pay: rig.service(pay, { effect: "write", approval: "none" }),
  };
  const main = rig.model(["Thanks."], { price: { input: 1, output: 1 } });
  const configure = ({ instructions = "Be kind.\nBe brief.", limit = 50, last = "thank" } = {}) => {
    const nodes = {
      price: { tool: "price", next: "route" },
      route: { switch: [{ when: `state.price.total < ${limit}`, next: "pay" }, { next: last }] },
      pay: { tool: "pay", input: "${state.price}", next: last },
      [last]: { agent: "clerk" },
    };
    return rig.configure({
      ...clerk(main, tools, { instructions, tools: [] }),
      graphs: flow(nodes),
    });
  };
  configure();
  return { ...tools, main, configure };
}

const seqOf = async (task, type, path) =>
  (await task.events(type)).find((event) => event.path.startsWith(path)).seq;

test("a replay makes no call, and says which lines of a prompt have changed", async ({ rig }) => {
  const { main, pay, configure } = shop(rig);
  const task = await rig.run("flow");
  configure({ instructions: "Be kind.\nBe thorough." });
  expect(await task.replay("pinned")).toEqual({ same: true });
  expect((await task.replay("current")).difference).toMatchObject({
    seq: await seqOf(task, "model.started", "flow"),
    lines: ["- Be brief.", "+ Be thorough."],
  });
  expect([main.requests.length, pay.calls.length]).toEqual([1, 1]);
});

test("a replay says where a graph would now go", async ({ rig }) => {
  const { configure } = shop(rig);
  const task = await rig.run("flow");
  configure({ limit: 10 });
  expect((await task.replay("current")).difference).toMatchObject({
    path: "flow/route",
    recorded: 'It ends with "pay".',
    replayed: 'It ends with "thank".',
  });
});

test("a fork goes on with edited state, and its write needs staff and has a new key", async ({
  rig,
}) => {
  const { price, pay } = shop(rig);
  const task = await rig.run("flow", "Go.", user("ann"));
  const before = await task.events();
  const fork = await task.fork({
    seq: await seqOf(task, "node.finished", "flow/price"),
    state: { price: { total: 7 } },
  });
  expect(fork.asks).toMatchObject([{ kind: "approval", for: "staff", args: { total: 7 } }]);

  expect((await fork.answer("approve")).status).toBe("done");
  expect([price.calls.length, new Set(pay.calls.map(({ key }) => key)).size]).toEqual([1, 2]);
  expect(await task.events()).toEqual(before);
  expect(await fork.view(user("ann"))).toMatchObject({ status: 404 });
});

test.for([
  [40, true],
  [7, false],
])(
  "a fork's approval of %i says whether the original paid that",
  async ([total, repeats], { rig }) => {
    shop(rig);
    const task = await rig.run("flow");
    const seq = await seqOf(task, "node.finished", "flow/price");
    const [ask] = (await task.fork({ seq, state: { price: { total } } })).asks;
    expect(ask.fork).toEqual({ of: task.id, repeats, made: ['{"total":40}'] });
    expect(ask.message.includes('called this tool with {"total":40}')).toBe(!repeats);
    expect(ask.message.includes("its original made this call")).toBe(repeats);
  },
);

test("a fork's call that staff edit into the original's is asked about again", async ({ rig }) => {
  const { pay } = shop(rig);
  const task = await rig.run("flow");
  const seq = await seqOf(task, "node.finished", "flow/price");
  const fork = await task.fork({ seq, state: { price: { total: 7 } } });
  await fork.answer("approve", { value: { total: 40 } });
  expect([fork.asks[0].fork.repeats, pay.calls.length]).toEqual([true, 1]);
  expect((await fork.answer("approve")).status).toBe("done");
});

test.for([
  ["url", (url) => ({ http: { url: `${url}/v2` } })],
  ["query", (url) => ({ http: { url, query: { dry: true } } })],
  ["body", (url) => ({ http: { url, body: { sum: "${args.total}" } } })],
  ["result", () => ({ result: "${body.paid}" })],
])(
  "a replay differs at the call of a tool whose %s has changed",
  async ([key, change], { rig }) => {
    const { pay, configure } = shop(rig);
    const task = await rig.run("flow");
    Object.assign(pay.config, change(pay.url));
    configure();
    expect((await task.replay("current")).difference).toMatchObject({
      seq: await seqOf(task, "tool.started", "flow/pay"),
      replayed: expect.stringContaining(`which has ${key}`),
    });
  },
);

test("a fork can be made at every event but those of an unsettled write", async ({ rig }) => {
  shop(rig);
  const task = await rig.run("flow");
  const refused = [];
  for (let seq = 1; seq <= task.seq; seq++) {
    const fork = await task.fork({ seq });
    if (fork.error) refused.push(seq);
    else expect((fork.asks[0] ? await fork.answer("approve") : fork).output).toBe("Thanks.");
  }
  expect(refused).toEqual([await seqOf(task, "tool.started", "flow/pay")]);
});

test("a fork may take the current config, unless that lacks an open node", async ({ rig }) => {
  const { main, configure } = shop(rig);
  const task = await rig.run("flow");
  const seq = await seqOf(task, "node.started", "flow/thank");
  configure({ instructions: "Be grand." });
  await task.fork({ seq, config: "current" });
  expect(main.requests[1].prompt).toContain("Be grand.");
  configure({ last: "other" });
  expect(await task.fork({ seq, config: "current" })).toMatchObject({ status: 409 });
});

test("a fork holds no permission that its caller lacks", async ({ rig }) => {
  const secret = rig.service({}, { permissions: ["payroll"] });
  const task = await rig
    .configure({ tools: { secret }, graphs: flow({ read: { tool: "secret" } }) })
    .run("flow");
  expect((await task.fork({ seq: 3 }, staff("sam"))).reason.code).toBe("forbidden");
});

test("a fork drops an approval that was not yet used", async ({ rig }) => {
  const pay = rig.service(never, { effect: "write" });
  const task = await rig.configure(clerk(rig.model([call("pay")]), { pay })).run("clerk");
  await task.answer("approve");
  const fork = await task.fork({ seq: await seqOf(task, "ask.answered", "clerk") });
  expect([fork.asks[0].kind, pay.calls.length]).toEqual(["approval", 1]);
});

test("a trace is the tree of runs, each with its time, usage, input and outcome", async ({
  rig,
}) => {
  shop(rig, () => rig.clock.sleep(2000).then(() => "Paid."));
  const task = await rig.run("flow");
  const { turns } = await task.query("trace");
  expect(turns[0].usage).toEqual(task.usage);
  expect(turns[0].children[0].children).toMatchObject([
    { name: "price" },
    { name: "route" },
    { name: "pay", durationMs: 2000, input: { total: 40 }, output: "Paid.", status: "done" },
    {
      name: "thank",
      usage: { modelCalls: 1, costUsd: task.usage.costUsd },
      children: [{ kind: "agent" }],
    },
  ]);
});
