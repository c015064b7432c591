import { call, clerk, expect, status, test, user } from "../support/index.ts";

async function judged(rig, verdict, { amount = 10, ...settings } = {}) {
  const main = rig.model([call("find"), call("refund", { amount }), "Done."]);
  const strong = rig.model([verdict], { retries: 0 });
  const judge = { model: "strong", criteria: "She asked for it." };
  const refund = rig.service(
    {},
    { effect: "write", approval: "none", require: "args.amount < 100", judge, ...settings },
  );
  rig.configure({
    ...clerk(main, { find: rig.service({ state: "broken" }), refund }),
    models: { main, strong },
  });
  return { main, strong, refund, task: await rig.run("clerk", "My kettle leaks.", user("ann")) };
}

test("a judge sees the conversation, the results and the call, before any approval", async ({
  rig,
}) => {
  const { strong, refund, task } = await judged(rig, '{"pass": true}', { approval: "staff" });
  expect(strong.requests[0].prompt).toMatch(
    /She asked for it.*kettle leaks.*broken.*refund.*amount.*10/s,
  );
  await task.answer("approve");
  expect([strong.requests.length, refund.calls.length]).toEqual([1, 1]);
});

test("a call that a rule refuses costs no judge", async ({ rig }) => {
  const { strong, refund } = await judged(rig, '{"pass": true}', { amount: 100 });
  expect([strong.requests, refund.calls]).toEqual([[], []]);
});

test.for([
  '{"pass": false, "reason": "She never asked."}',
  "Maybe. She never asked.",
  'Yes, a refund. {"pass": false, "reason": "She never asked."}',
  "Pass/fail: fail. She never asked.",
])("%s refuses the call, and the model is told why", async (verdict, { rig }) => {
  const { main, refund } = await judged(rig, verdict);
  expect([refund.calls, main.requests[2].results.at(-1)]).toEqual([
    [],
    expect.stringContaining("She never asked."),
  ]);
});

test("staff stand in for a judge that is down, and not for the user", async ({ rig }) => {
  const { refund, task } = await judged(rig, status(503), { approval: "user" });
  await task.say("yes", {}, user("ann"));
  expect([task.asks, refund.calls]).toMatchObject([
    [{ for: "staff", message: expect.stringContaining("judge") }],
    [],
  ]);
  await task.answer("approve");
  expect(refund.calls).toHaveLength(1);
});
