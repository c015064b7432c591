import { clerk, expect, status, test } from "../support/index.ts";

const lost = () => Promise.reject(new Error("Network connection lost."));
const NOTHING = { modelCalls: 0, inputTokens: 0, outputTokens: 0 };

test("a request whose connection is refused costs nothing, and its retries end", async ({
  rig,
}) => {
  let attempts = 0;
  const baseUrl = rig.mount(() => ++attempts && lost());
  const userDaily = { modelCalls: 1 };
  rig.configure({ ...clerk({ baseUrl, model: "down", retries: 2 }), userDaily });
  expect(await rig.run("clerk")).toMatchObject({ reason: { code: "model" }, usage: NOTHING });
  expect(attempts).toBe(3);
  rig.configure({ ...clerk(rig.model(["Back."])), userDaily });
  expect((await rig.run("clerk")).output).toBe("Back.");
});

test.for([
  ["a missing variable", ["Never."], { apiKey: "${env.MISSING}" }],
  ["a host that Cloudflare cannot resolve", [status(530)], {}],
])("%s costs nothing", async ([, script, settings], { rig }) => {
  const task = await rig.configure(clerk(rig.model(script, settings))).run("clerk");
  expect(task).toMatchObject({ status: "failed", usage: NOTHING });
});

test("a request that the provider read before it hung up is charged", async ({ rig }) => {
  const task = await rig.configure(clerk(rig.model([lost], { retries: 0 }))).run("clerk");
  expect(task.usage.modelCalls).toBe(1);
  expect(task.usage.inputTokens).toBeGreaterThan(0);
});
