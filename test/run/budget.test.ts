import { expect, test } from "vitest";
import { addUsage, admit, leftOf, openAccount, release, reserve } from "../../src/run/budget.ts";

const budget = (limits) => ({ limits, account: openAccount() });
const need = {
  usage: { modelCalls: 1, inputTokens: 100 },
  output: { maxTokens: 1000, usdPerToken: 1 / 1024 },
};

test.for([
  [{}, 1000],
  [{ tokens: 400 }, 300],
  [{ costUsd: 0.25 }, 256],
])("under %j a call may give %i tokens", ([limits, outputTokens]) => {
  const { share } = admit([budget({ tokens: 5000 }), budget(limits)], need, 0);
  expect(share).toMatchObject({ outputTokens });
});

test.for([{ modelCalls: 0 }, { tokens: 120 }, { costUsd: 0.01 }])(
  "a call that cannot fit %j is refused in that limit's name",
  (limits) => {
    const over = budget(limits);
    const reason = { code: Object.keys(limits)[0] };
    expect(admit([budget({}), over], need, 0)).toMatchObject({ over, reason });
  },
);

test("a call that fits once another settles waits for it", () => {
  const shared = budget({ tokens: 1500 });
  const { share } = admit([shared], need, 0);
  reserve(shared.account, share, 0);
  expect(admit([shared], need, 0)).toEqual({ wait: true });

  release(shared.account, share, 0);
  addUsage(shared.account.spent, { inputTokens: 100, outputTokens: 400 });
  expect(admit([shared], need, 0).share.outputTokens).toBe(900);
});

test("seconds count overlapping calls once, and waiting not at all", () => {
  const timed = budget({ seconds: 10 });
  for (const at of [0, 1000]) reserve(timed.account, {}, at);
  for (const at of [2000, 3000]) release(timed.account, {}, at);
  expect(leftOf([timed], 60_000)).toEqual({ seconds: 7 });
});

test("a continue grants the same allowance of that limit again", () => {
  const raised = budget({ modelCalls: 3, toolCalls: 3 });
  addUsage(raised.account.spent, { modelCalls: 3 });
  raised.account.continued.modelCalls = 1;
  expect(leftOf([raised], 0)).toEqual({ modelCalls: 3, toolCalls: 3 });
});
