import { evaluate } from "../../src/expr/expression.ts";
import { call, clerk, expect, flow, Rig, status, test, user } from "../support/index.ts";

const WRITE = { effect: "write", approval: "none" };
const ORDERS = { A1: { status: "delivered", total: 50 }, B2: { status: "pending", total: 70 } };
const define = { order: "last('find', {'id': args.id})", delivered: "order.status == 'delivered'" };

function shop(rig, script, settings, more = {}) {
  const main = rig.model([...script, "Done."]);
  const find = rig.service(({ body }) => ORDERS[body.id] ?? status(404));
  const refund = rig.service({}, { ...WRITE, ...settings });
  const config = {
    ...clerk(main, { find, refund }, { limits: { staleRounds: 9 } }),
    define,
    ...more,
  };
  return { main, refund, config, told: () => main.requests.at(-1).results.at(-1) };
}

test("a definition serves rules and templates, and follows the call's own arguments", async ({
  rig,
}) => {
  const script = ["A1", "B2"].map((id) => call("find", { id }));
  script.push(...["B2", "C3", "A1"].map((id) => call("refund", { id })));
  const require = [{ rule: "delivered", message: "Not delivered." }];
  const { refund, config } = shop(rig, script, { require, show: { paid: "${order.total}" } });
  refund.config.http.body = { id: "${args.id}", total: "${order.total}" };
  const task = await rig.configure(config).run("clerk");
  expect(refund.calls.map(({ body }) => body)).toEqual([{ id: "A1", total: 50 }]);
  expect((await task.events("tool.finished")).at(-1).card).toEqual({ paid: 50 });
});

test("a definition keeps its type, and one that is not read is not evaluated", async ({ rig }) => {
  const more = {
    define: { today: "timestamp('2024-05-15T15:00:00Z')", broken: "last('refund').x" },
  };
  const require = "today - timestamp(args.booked) < duration('24h') && args.constructor == 1";
  const args = { booked: "2024-05-15T01:00:00Z", constructor: 1 };
  const { refund, config } = shop(rig, [call("refund", args)], { require }, more);
  await rig.configure(config).run("clerk");
  expect(refund.calls).toHaveLength(1);
});

test("last and called wait for a write that is under way", async ({ rig }) => {
  const pay = rig.service({}, { ...WRITE, require: "!called('pay')" });
  const graphs = flow({
    both: {
      parallel: { one: { tool: "pay", input: { n: 1 } }, two: { tool: "pay", input: { n: 2 } } },
    },
  });
  const task = await rig.configure({ tools: { pay }, graphs }).run("flow");
  expect([task.reason.code, pay.calls.length]).toEqual(["forbidden", 1]);
});

test.for([
  ["[0.1, 0.2].sum()", 0.3],
  ["[1, 2].sum() / 2", 1],
  ["[].sum()", 0],
  ["[[2, 0.5], [3]].flatten().min()", 0.5],
  ["['2024-05-01', '2024-06-01'].max()", "2024-06-01"],
  ["range(3).map(at, at * 2)", [0, 2, 4]],
  ["range(-1)", []],
])("%s", ([source, value]) => {
  expect(evaluate(source, {})).toEqual({ ok: true, value });
});

test.for(["['1'].sum()", "[].max()", "[1, 'a'].min()", "range(10001)", "range(0.5)"])(
  "%s is an error",
  (source) => {
    expect(evaluate(source, {}).ok).toBe(false);
  },
);

test.for([
  [{ hen: "egg", egg: "hen" }, "true", /uses itself: hen > egg > hen/],
  [{ args: "1" }, "true", /already taken/],
  [{ null: "1" }, "true", /already taken/],
  [{ "an-order": "1" }, "true", /letters, digits or _/],
  [{ key: "env.KEY" }, "true", /"env" is not in scope/],
  [{ id: "args.idd" }, "true", /no tool has the parameter "idd"/],
  [{}, "called('fnid')", /Did you mean "find"/],
  [{}, "called(['find'], {'idd': 1})", /find has no parameter "idd"/],
  [{}, [{ check: "fits" }], /no check "fits"/],
])("a slip in %j or %j is an issue", ([define, require, message], { rig }) => {
  const parameters = { type: "object", properties: { id: { type: "string" } } };
  const find = { http: { url: "https://shop.example/" }, parameters, require };
  expect(rig.issuesIn({ define, tools: { find } })).toMatchObject([
    { message: expect.stringMatching(message) },
  ]);
});

test.for([
  [
    "passes",
    ({ args, calls, user }) =>
      args.id === calls[0].args.id && user.id === "ann" ? undefined : "No.",
    undefined,
  ],
  ["gives a problem", () => "Too much.", /Too much/],
  ["throws", ({ args }) => args.nothing.more, /The check fits failed/],
  ["is async", async () => undefined, /must return a text or undefined/],
  ["gives false", () => false, /must return a text or undefined/],
])("a check in TypeScript that %s", async ([, fits, refusal]) => {
  const rig = new Rig({ checks: { fits } });
  const script = [call("find", { id: "A1" }), call("refund", { id: "A1" })];
  const { refund, config, told } = shop(rig, script, { require: [{ check: "fits" }] });
  await rig.configure(config).run("clerk", "Hi.", user("ann"));
  expect([refund.calls.length, told()]).toEqual([
    refusal ? 0 : 1,
    expect.stringMatching(refusal ?? ""),
  ]);
  await rig.audit();
});

test("a group's instructions come when it opens, and stay in later turns", async ({ rig }) => {
  const groups = {
    returns: { description: "Returns.", instructions: "Ask ${user.id} why.", tools: ["refund"] },
  };
  const { main, config } = shop(rig, [call("returns"), "Why?"], {}, { groups });
  config.agents.clerk.tools = ["returns"];
  await (await rig.configure(config).run("clerk", "Hi.", user("ann"))).say("It leaks.");
  expect(main.requests.map(({ prompt }) => prompt.includes("Ask ann why."))).toEqual([
    false,
    true,
    true,
  ]);
});
