import { call, clerk, expect, flow, staff, status, test, user } from "../support/index.ts";

const ann = user("ann");

const allSeen = async (rig, task) =>
  JSON.stringify([
    await task.view(ann),
    await task.events(undefined, ann),
    await task.query("messages", {}, ann),
    rig.tenant.index.tasks(ann, { limit: 9 }),
    rig.tenant.index.asks(ann, { limit: 9 }),
  ]);

test("a user sees tools' names, but no instructions, arguments, results or errors", async ({
  rig,
}) => {
  const main = rig.model([
    call("refund", { to: "SECRET" }),
    status(400, { error: { message: "SECRET" } }),
  ]);
  const refund = rig.service({ receipt: "SECRET" }, { effect: "write" });
  rig.configure(clerk(main, { refund }, { instructions: "SECRET" }));
  const task = await rig.run("clerk", "Go.", ann);
  expect(await allSeen(rig, task)).not.toContain("SECRET");

  expect((await task.answer("approve", { note: "SECRET" })).reason.message).toContain("SECRET");
  expect(await allSeen(rig, task)).not.toContain("SECRET");
  expect(await task.events("tool.finished", ann)).toMatchObject([{ tool: "refund", ok: true }]);
});

test("a user sees no draft of a graph that was cancelled", async ({ rig }) => {
  const graphs = flow({ draft: { agent: "clerk", next: "ask" }, ask: { human: "SECRET" } });
  const task = await rig
    .configure({ ...clerk(rig.model(["SECRET"])), graphs })
    .run("flow", "Go.", ann);
  expect(await allSeen(rig, await task.cancel())).not.toContain("SECRET");
});

test("a user sees a subgraph's refusal, but not the writes before it", async ({ rig }) => {
  const pay = rig.service({ receipt: "SECRET" }, { effect: "write", approval: "none" });
  const nodes = {
    pay: { tool: "pay", input: { to: "SECRET" }, next: "no" },
    no: { fail: "Sold out." },
  };
  const graphs = { ...flow({ sub: { graph: "inner" } }), inner: { start: "pay", nodes } };
  const task = await rig.configure({ tools: { pay }, graphs }).run("flow", "Go.", ann);
  expect((await task.view(ann)).reason).toEqual({ code: "refused", message: "Sold out." });
});

test("somebody else's task does not exist", async ({ rig }) => {
  const task = await rig.configure(clerk(rig.model(["Hi."]))).run("clerk", "Go.", ann);
  const bob = user("bob");
  const tries = [task.view(bob), task.try("cancel", {}, bob), task.query("messages", {}, bob)];
  expect((await Promise.all(tries)).map((each) => each.status)).toEqual([404, 404, 404]);
  expect(rig.tenant.index.tasks(bob, { limit: 9, user: "ann" }).tasks).toEqual([]);
});

test("the log has a line for each call and change of status, and nobody's text", async ({
  rig,
}) => {
  const main = rig.model([call("find", { name: "SECRET" }), "SECRET"]);
  const task = await rig
    .configure(clerk(main, { find: rig.service("SECRET") }))
    .run("clerk", "SECRET");

  const said = rig.logs.map((line) => line.status ?? line.model ?? line.tool);
  expect(said).toEqual(["running", "main", "find", "main", "done"]);
  const common = { traceId: task.traceId, task: task.id, path: expect.any(String), durationMs: 0 };
  for (const line of rig.logs) expect(line).toMatchObject(common);
  expect(rig.logs.filter((line) => line.outputTokens).map((line) => line.outputTokens)).toEqual([
    10, 10, 20,
  ]);
  expect(JSON.stringify(rig.logs)).not.toContain("SECRET");
});

test("a user who has the id of one of the staff does not have their tasks", async ({ rig }) => {
  const task = await rig.configure(clerk(rig.model(["Secret."]))).run("clerk", "Go.", staff("42"));
  expect(await task.view(user("42"))).toMatchObject({ status: 404 });
  expect(rig.tenant.index.tasks(user("42"), { limit: 9 }).tasks).toEqual([]);
});

test("an agent that is no longer public takes no more turns from users", async ({ rig }) => {
  const main = rig.model(["Hello."]);
  const task = await rig.configure(clerk(main)).run("clerk", "Hi.", user("ann"));
  rig.configure(clerk(main, {}, { public: false }));
  expect(await task.try("send", { input: "More." }, user("ann"))).toMatchObject({ status: 409 });
});
