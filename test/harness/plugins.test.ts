import { z } from "zod";
import { missingBinding } from "../../src/config/extensions.ts";
import { ToolError } from "../../src/harness/tool/code.ts";
import { call, clerk, expect, flow, test, user } from "../support/index.ts";

const toolThat = (run, settings = {}) => ({
  description: "Pays.",
  parameters: z.object({ amount: z.number().default(1) }),
  approval: "none",
  run,
  ...settings,
});
const PAYING = { graphs: flow({ step: { tool: "pay" } }) };
const fails = (thrown) => () => Promise.reject(thrown);

test("a tool in TypeScript gets parsed arguments, its user, and one callId for all attempts", async ({
  rig,
}) => {
  const seen = [];
  const pay = toolThat((args, context) => {
    if (seen.push({ ...args, user: context.user.id, id: context.callId }) > 1) return "Paid.";
    throw new ToolError("Busy.", { retry: true });
  });
  rig.deploy({ tools: { pay } });
  const task = await rig.configure(PAYING).run("flow", "Go.", user("ann"));
  const [{ callId }] = await task.events("tool.finished");
  expect(seen).toEqual(Array(2).fill({ amount: 1, user: "ann", id: callId }));
});

test.for([
  [new ToolError("Declined."), "failed"],
  [new Error("Socket closed."), "waiting"],
])("a write that throws %s leaves the task %s", async ([thrown, end], { rig }) => {
  rig.deploy({ tools: { pay: toolThat(fails(thrown)) } });
  expect((await rig.configure(PAYING).run("flow")).status).toBe(end);
});

test("a config entry overrides a tool's settings, and with http replaces it", async ({ rig }) => {
  rig.deploy({ tools: { pay: toolThat(() => "From code.") } });
  const gated = await rig
    .configure({ ...PAYING, tools: { pay: { approval: "staff" } } })
    .run("flow");
  expect((await gated.answer("approve")).output).toBe("From code.");
  rig.configure({ ...PAYING, tools: { pay: rig.service("From HTTP.") } });
  expect((await rig.run("flow")).output).toBe("From HTTP.");
});

test("the call of a tool that a deploy has removed can only be rejected", async ({ rig }) => {
  rig.deploy({ tools: { pay: toolThat(() => "Paid.", { approval: "staff" }) } });
  const main = rig.model([call("pay"), "Sorry."]);
  const task = await rig.configure(clerk(main, {}, { tools: ["pay"] })).run("clerk");
  rig.deploy();
  rig.tasks = [];
  const refusal = await task.try("answer", { askId: task.asks[0].id, decision: "approve" });
  expect([refusal.status, (await task.answer("reject")).output]).toEqual([409, "Sorry."]);
});

test("a plugin reaches only the hosts that it declared", async ({ rig }) => {
  const { url, calls } = rig.service({});
  const tools = { pay: toolThat(async (_args, { fetch }) => (await fetch(url)).status) };
  rig.deploy({ plugins: [{ name: "bank", tools, hosts: ["world.test"] }] });
  expect((await rig.configure(PAYING).run("flow")).output).toBe(200);
  rig.deploy({ plugins: [{ name: "bank", tools }] });
  expect((await rig.run("flow")).reason.message).toBe(
    'The plugin "bank" did not declare the host world.test.',
  );
  expect(calls).toHaveLength(1);
});

test.for([
  [
    [
      { name: "till", tools: { pay: toolThat(() => {}) } },
      { name: "bank", tools: { pay: toolThat(() => {}) } },
    ],
    'Plugin "bank": the tool name "pay" is already taken by Plugin "till".',
  ],
  [[{ name: "bank" }, { name: "bank" }], 'Plugin "bank": the plugin name "bank" is already taken'],
  [
    [{ name: "bank", tools: { pay: toolThat(() => {}, { permissions: ["pay"] }) } }],
    'Plugin "bank": the tool pay needs "pay"',
  ],
  [
    [{ name: "bank", tools: { pay: toolThat(() => {}, { effect: "safe" }) } }],
    'Plugin "bank": the tool pay.effect',
  ],
])("a bad plugin stops start-up (%#)", ([plugins, message], { rig }) => {
  expect(() => rig.deploy({ plugins })).toThrow(message);
});

test("a plugin's missing binding, or a host that the config lacks, is named with the plugin", ({
  rig,
}) => {
  rig.deploy({ plugins: [{ name: "bank", bindings: ["VAULT"], hosts: ["bank.test"] }] });
  expect(missingBinding(rig.configs.extensions, {})).toMatch(/"bank".*VAULT/);
  expect(rig.issuesIn({ hosts: ["shop.test"] })).toMatchObject([
    { message: expect.stringMatching(/"bank".*bank\.test/) },
  ]);
});
