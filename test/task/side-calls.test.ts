import { call, clerk, expect, flow, test, user } from "../support/index.ts";

const ann = user("ann");

/** A public graph, in which staff review what a private agent has drafted. */
function desk(rig, script, more = {}) {
  const main = rig.model(script);
  const find = rig.service({});
  const config = clerk(main, { find }, { public: false, instructions: "PRIVATE" });
  const graphs = flow({ draft: { agent: "clerk", next: "review" }, review: { human: "Send?" } });
  rig.configure({ ...config, graphs, system: "HOUSE RULES", ...more });
  return { main, find, ask: () => rig.run("flow", "Name this chat.", ann, { aside: true }) };
}

test("a side call gets a short reply from the model, and nothing of the tenant's", async ({
  rig,
}) => {
  const { main, ask } = desk(rig, ["Kettles"]);
  expect(await ask()).toMatchObject({ status: "done", output: "Kettles" });
  const [{ messages, offered, body }] = main.requests;
  expect(messages).toEqual([{ role: "user", content: "Name this chat." }]);
  expect([offered, body.max_tokens]).toEqual([[], 1024]);
});

test("a side call runs no tool that its model asks for", async ({ rig }) => {
  const { main, find, ask } = desk(rig, [call("find")]);
  await ask();
  expect([main.requests.length, find.calls]).toEqual([1, []]);
});

test("a side call has no next turn", async ({ rig }) => {
  const task = await desk(rig, ["Kettles"]).ask();
  expect(await task.try("send", { input: "Go on." }, ann)).toMatchObject({ status: 409 });
});

test.for([
  ["task", { limits: { tokens: 10 } }],
  ["graph", { graphs: flow({ draft: { agent: "clerk" } }, { limits: { tokens: 10 } }) }],
])("a side call is held to the %s's limits", async ([, more], { rig }) => {
  const { main, ask } = desk(rig, ["Kettles"], more);
  expect([(await ask()).reason.code, main.requests]).toEqual(["tokens", []]);
});
