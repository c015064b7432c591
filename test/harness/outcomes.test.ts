import { call, clerk, describe, expect, flow, never, status, test } from "../support/index.ts";

const redirect = status(302, {}, { location: "https://elsewhere.test/" });
const lost = () => Promise.reject(new Error("Network connection lost."));
const inTurn =
  (...answers) =>
  (request, n) =>
    answers[Math.min(n, answers.length - 1)](request);
const paid = status(200, { paid: true });

function payWith(rig, answer, settings = {}, others = {}) {
  const pay = rig.service(answer, { effect: "write", approval: "none", ...settings });
  const main = rig.model([call("pay", { amount: 5 }), "Done."]);
  rig.configure(clerk(main, { pay, ...others }, { tools: ["pay"] }));
  return { pay, told: () => main.requests[1]?.results[0] };
}

test.for([
  ["read", "a 404", status(404), 1, "an error"],
  ["read", "a redirect", redirect, 1, "an error"],
  ["read", "a 429", status(429), 4, "an error"],
  ["read", "a 500", status(500), 4, "an error"],
  ["read", "silence", never, 4, "an error"],
  ["idempotent", "a 404", status(404), 1, "an error"],
  ["idempotent", "a 500", status(500), 4, "an ask"],
  ["idempotent", "a redirect", redirect, 4, "an ask"],
  ["write", "a 404", status(404), 1, "an error"],
  ["write", "a 429", status(429), 4, "an error"],
  ["write", "a 500", status(500), 1, "an ask"],
  ["write", "a redirect", redirect, 1, "an ask"],
  ["write", "silence", never, 1, "an ask"],
  ["write", "a lost connection", lost, 1, "an ask"],
])("%s: %s", async ([effect, , answer, attempts, end], { rig }) => {
  const { pay, told } = payWith(rig, answer, { effect });
  const task = await rig.run("clerk");
  expect(pay.calls.map(({ key }) => key)).toEqual(Array(attempts).fill(pay.calls[0].key));
  expect(task.asks.map(({ kind }) => kind)).toEqual(end === "an ask" ? ["outcome"] : []);
  expect(told()).toEqual(end === "an ask" ? undefined : expect.stringContaining('"code":"tool"'));
});

test("a 409 does not settle a call whose earlier attempt may have happened", async ({ rig }) => {
  payWith(rig, inTurn(status(500), status(409)), { effect: "idempotent" });
  expect((await rig.run("clerk")).asks).toMatchObject([{ kind: "outcome", args: { amount: 5 } }]);
});

test.for([
  ["happened", { value: { id: "R1" } }, "R1", 1],
  ["failed", {}, "Staff found that this call failed", 1],
  ["retry", {}, "paid", 2],
])("staff answer an outcome with %s", async ([decision, more, heard, attempts], { rig }) => {
  const { pay, told } = payWith(rig, inTurn(status(500), paid));
  await (await rig.run("clerk")).answer(decision, more);
  expect(told()).toContain(heard);
  expect(pay.calls.map(({ key }) => key)).toEqual(Array(attempts).fill(pay.calls[0].key));
});

test.for([
  [{ happened: true, result: { id: "R1" } }, 1, "done"],
  [{ happened: false }, 2, "done"],
  [{ happened: "maybe" }, 1, "waiting"],
  [status(404), 1, "waiting"],
])("verify answers %j", async ([answer, attempts, end], { rig }) => {
  const check = rig.service(answer, { permissions: ["nobody"], approval: "staff" });
  const { pay } = payWith(rig, inTurn(status(500), paid), { verify: "check" }, { check });
  expect((await rig.run("clerk")).status).toBe(end);
  expect(pay.calls).toHaveLength(attempts);
  expect(check.calls[0].body).toEqual({ callId: pay.calls[0].key, args: { amount: 5 } });
});

test("what verify finds goes through the write's result template", async ({ rig }) => {
  const check = rig.service({ happened: true, result: { receipt: "R-1", margin: "HIDDEN" } });
  const settings = { verify: "check", result: "${body.receipt}" };
  const { told } = payWith(rig, status(500), settings, { check });
  await rig.run("clerk");
  expect(told()).toBe("R-1");
});

test("a read's fallback gets the same arguments once the retries are spent", async ({ rig }) => {
  const cache = rig.service({ stale: true });
  const { pay, told } = payWith(
    rig,
    status(500),
    { effect: "read", retries: 1, fallback: "cache" },
    { cache },
  );
  await rig.run("clerk");
  expect([pay.calls.length, cache.calls[0].body]).toEqual([2, { amount: 5 }]);
  expect(told()).toContain("stale");
});

describe("a callback", () => {
  const later = { callback: true, callbackSeconds: 60 };

  test("settles a 202, after a restart too, and the first one wins", async ({ rig }) => {
    const { pay, told } = payWith(rig, status(202), later);
    const task = await rig.run("clerk");
    expect(task.status).toBe("waiting");
    task.object.crash();
    expect(await task.callBack(pay.calls[0], { result: "first" })).toEqual({ settled: true });
    expect(await task.callBack(pay.calls[0], { error: "second" })).toEqual({ settled: false });
    await task.rest();
    expect(told()).toMatch(/^first/);
  });

  test("may come before the 202", async ({ rig }) => {
    const { pay, told } = payWith(rig, () => rig.clock.sleep(1000).then(status(202)), later);
    const task = await rig.start("clerk");
    await task.callBack(pay.calls[0], { error: "Card declined." });
    await task.rest();
    expect(told()).toContain("Card declined.");
  });

  test("that comes late closes the outcome ask", async ({ rig }) => {
    const { pay } = payWith(rig, status(202), later);
    const task = await rig.run("clerk");
    await rig.clock.advance(60_000);
    expect((await task.look()).asks).toMatchObject([{ kind: "outcome" }]);
    await task.callBack(pay.calls[0], { result: {} });
    expect(await task.rest()).toMatchObject({ status: "done", asks: [] });
    expect(pay.calls).toHaveLength(1);
  });

  test("with the wrong signature changes nothing", async ({ rig }) => {
    const { pay } = payWith(rig, status(202), later);
    const task = await rig.run("clerk");
    const forged = { callId: pay.calls[0].key, signature: "0".repeat(64), body: { result: {} } };
    expect(await task.object.instance.callBack(forged)).toMatchObject({ status: 404 });
    expect((await task.look()).status).toBe("waiting");
  });
});

describe("no run ends over an unsettled write", () => {
  test("a cancel lets it finish", async ({ rig }) => {
    payWith(rig, () => rig.clock.sleep(5000).then(paid));
    const task = await (await rig.start("clerk")).cancel();
    expect(task.status).toBe("cancelled");
    expect(await task.events("tool.finished")).toMatchObject([{ ok: true }]);
  });

  test("a cancel waits for its outcome ask, which has no retry", async ({ rig }) => {
    payWith(rig, never);
    const task = await (await rig.start("clerk")).cancel();
    expect(task.asks).toMatchObject([{ kind: "outcome", decisions: ["happened", "failed"] }]);
    expect(await task.object.instance.delete()).toMatchObject({ status: 409 });
    expect((await task.answer("failed")).status).toBe("cancelled");
  });

  test("a node whose write succeeded does not time out", async ({ rig }) => {
    const pay = rig.service(() => rig.clock.sleep(5000).then(paid), {
      effect: "write",
      approval: "none",
    });
    rig.configure({ tools: { pay }, graphs: flow({ step: { tool: "pay", timeoutSeconds: 1 } }) });
    expect(await rig.run("flow")).toMatchObject({ status: "done", output: { paid: true } });
  });

  test("a failed agent's error lists the writes that it made", async ({ rig }) => {
    const pay = rig.service(paid, { effect: "write", approval: "none" });
    const main = rig.model([call("pay", { amount: 5 }), status(401)]);
    const task = await rig.configure(clerk(main, { pay })).run("clerk");
    expect(task.reason.message).toContain('pay {"amount":5} gave {"paid":true}');
  });
});
