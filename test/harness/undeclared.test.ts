import { call, clerk, expect, status, test } from "../support/index.ts";

const having = (...names) => ({
  type: "object",
  properties: Object.fromEntries(names.map((name) => [name, {}])),
});
const REFUND = { effect: "write", approval: "none", parameters: having("order", "amount") };

test("the model is told which argument is undeclared, and its reason is not one", async ({
  rig,
}) => {
  const refund = rig.service({}, REFUND);
  const main = rig.model([
    call("refund", { order: "A1", amout: 4, _why: "Asked." }),
    call("refund", { order: "A1", amount: 4, _why: "Asked." }),
    "Done.",
  ]);
  await rig.configure(clerk(main, { refund }, { explain: true })).run("clerk");
  expect(main.requests[1].results[0]).toContain("amout");
  expect(refund.calls.map(({ body }) => body)).toEqual([{ order: "A1", amount: 4 }]);
});

test("staff cannot add an undeclared argument", async ({ rig }) => {
  const refund = rig.service({}, { ...REFUND, approval: "staff" });
  const main = rig.model([call("refund", { order: "A1" }), "Done."]);
  const task = await rig.configure(clerk(main, { refund })).run("clerk");
  await expect(task.answer("approve", { value: { order: "A1", to: "GB99" } })).rejects.toThrow(
    /no parameter/,
  );
  expect(refund.calls).toEqual([]);
});

test("a verify tool and a fallback need not declare all that they are given", async ({ rig }) => {
  const read = { effect: "read", retries: 0 };
  const tools = {
    refund: rig.service(status(500), { ...REFUND, verify: "made" }),
    made: rig.service({ happened: true }, { ...read, parameters: having("callId") }),
    find: rig.service(status(503), {
      ...read,
      parameters: having("order", "fresh"),
      fallback: "cached",
    }),
    cached: rig.service("From the cache.", { ...read, parameters: having("order") }),
  };
  const main = rig.model([
    call("refund", { order: "A1" }),
    call("find", { order: "A1", fresh: true }),
    "Done.",
  ]);
  expect((await rig.configure(clerk(main, tools)).run("clerk")).status).toBe("done");
  expect([tools.made.calls.length, tools.cached.calls.length]).toEqual([1, 1]);
});

test("a graph that is called as a tool takes only what its input declares", async ({ rig }) => {
  const input = { properties: { to: { $ref: "#/$defs/to" } }, $defs: { to: having("city") } };
  const graphs = { ship: { input, start: "say", nodes: { say: { value: "Shipped." } } } };
  const main = rig.model([call("ship", { input: { to: { city: "Lyon", locker: 7 } } }), "Done."]);
  await rig.configure({ ...clerk(main, {}, { tools: ["ship"] }), graphs }).run("clerk");
  expect(main.requests[1].results[0]).toContain("input.to.locker");
});
