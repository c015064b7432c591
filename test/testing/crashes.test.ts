import { expect, test } from "vitest";
import { PENDING, ToolError, tool, z } from "../../src/index.ts";
import { call, crashAtEveryStep } from "../../src/testing/public/index.ts";

const main = { baseUrl: "https://model.test/v1", model: "any" };
const define = (run, settings) =>
  tool({ description: "A tool.", parameters: z.object({}), run, approval: "none", ...settings });

/** A scenario in which the clerk makes one refund. `toolsFor` is given the list of what was paid. */
const refunding =
  (toolsFor, act = async () => {}) =>
  async (deploy) => {
    const paid = [];
    const deployment = await deploy({
      config: {
        models: { main },
        agents: { clerk: { model: "main", public: true, tools: ["refund"] } },
      },
      tools: toolsFor(paid),
      model: [call("refund"), "Refunded."],
    });
    const task = await deployment.start("clerk", "Refund it.");
    await act(task, deployment);
    return { paid: paid.length, calls: task.calls };
  };

test("a tool that is wrongly marked idempotent is caught", async () => {
  const fault = await crashAtEveryStep(
    refunding((paid) => ({ refund: define(() => paid.push(1), { effect: "idempotent" }) })),
  ).catch((thrown) => thrown);
  expect(fault).toMatchObject({ name: "CrashFault", kind: "repeatedWrite" });
  expect(fault.message).toMatch(
    /^After a crash at step \d+ of \d+, just after refund was called, refund made its write twice\. It is marked idempotent.*paid: 1.*paid: 2/s,
  );
});

test("one that knows its call's id passes, and staff are never asked", async () => {
  const once =
    (paid) =>
    (_args, { callId }) =>
      void (paid.includes(callId) || paid.push(callId));
  const report = await crashAtEveryStep(
    refunding((paid) => ({ refund: define(once(paid), { effect: "idempotent" }) })),
  );
  expect(report.askedStaff).toBe(0);
  expect(report.steps).toBeGreaterThan(10);
});

test("a plain write passes, since staff say truly whether it happened, with its result as shaped", async () => {
  const settings = { approval: "staff", result: "${body.id}" };
  const report = await crashAtEveryStep(
    refunding(
      (paid) => ({ refund: define(() => ({ id: paid.push(1), secret: "x" }), settings) }),
      async (task, deployment) => {
        await deployment.advance({ days: 1 });
        await task.answer("approve");
      },
    ),
  );
  expect(report.askedStaff).toBeGreaterThan(0);
});

test("a verify tool that lies is caught, even if the scenario does not look", async () => {
  const tools = () => ({
    refund: define(() => "ok", { verify: "check" }),
    check: define(() => ({ happened: false }), { effect: "read" }),
  });
  const scenario = async (deploy) => void (await refunding(tools)(deploy));
  await expect(crashAtEveryStep(scenario)).rejects.toThrow(
    "refund made its write twice. Check that check tells the truth",
  );
});

test("a doubt that the scenario itself brings about is left for it to answer", async () => {
  const tools = (paid) => {
    let attempts = 0;
    const run = () => (attempts++ === 0 ? Promise.reject(new Error("Lost.")) : paid.push(1));
    return { refund: define(run) };
  };
  const report = await crashAtEveryStep(refunding(tools, (task) => task.answer("retry")));
  expect(report.askedStaff).toBeGreaterThan(0);
});

test("a write that waits for its callback passes", async () => {
  const tools = (paid) => ({ refund: define(() => paid.push(1) && PENDING, { callback: true }) });
  const report = await crashAtEveryStep(refunding(tools, (task) => task.callBack({ result: 1 })));
  expect(report.steps).toBeGreaterThan(10);
});

test("a read that gives its answer only once makes the outcome differ", async () => {
  const tools = () => {
    const queue = ["first", "second"];
    return { refund: define(() => queue.shift(), { effect: "read" }) };
  };
  await expect(crashAtEveryStep(refunding(tools))).rejects.toMatchObject({
    kind: "differentOutcome",
    message: expect.stringMatching(/'first'.*'second'/s),
  });
});

test("a task that a crash leaves waiting for what will not come is stuck", async () => {
  const tools = () => {
    const answers = ["ready", PENDING];
    return { refund: define(() => answers.shift(), { effect: "read", callback: true }) };
  };
  await expect(crashAtEveryStep(refunding(tools))).rejects.toMatchObject({ kind: "stuck" });
});

test("a graph that sleeps, fails and undoes its writes does so once, whatever crashes", async () => {
  const report = await crashAtEveryStep(async (deploy) => {
    const log = [];
    const logging = (name) => define(() => void log.push(name));
    const nodes = {
      hold: { tool: "hold", input: {}, undo: { tool: "release", input: {} }, next: "wait" },
      wait: { sleep: 86_400, next: "pay" },
      pay: { tool: "pay", input: {} },
    };
    const pay = define(() => Promise.reject(new ToolError("Declined.")));
    const deployment = await deploy({
      config: { graphs: { book: { public: true, start: "hold", nodes } } },
      tools: { hold: logging("hold"), release: logging("release"), pay },
    });
    const task = await deployment.start("book", "Go.");
    await deployment.advance({ days: 2 });
    expect([task.status, log]).toEqual(["failed", ["hold", "release"]]);
  });
  expect(report.askedStaff).toBeGreaterThan(2);
});

test("a scenario that fails, varies or does nothing by itself is told so", async () => {
  await expect(crashAtEveryStep(async () => expect(1).toBe(2))).rejects.toThrow("expected 1");
  await expect(crashAtEveryStep(async () => 1)).rejects.toThrow("started no task");
  const broken = refunding(() => ({ refund: define((_args, { env }) => env.MISSPELT.put()) }));
  await expect(crashAtEveryStep(broken)).rejects.toThrow(
    /this ask open: refund may or may not.*put/,
  );
  let runs = 0;
  const scenario = refunding(() => ({ refund: define(() => runs++) }));
  await expect(crashAtEveryStep(scenario)).rejects.toThrow("ends differently from run to run");
});

test("a list that is kept outside the scenario, and cleared for each run, still shows a repeat", async () => {
  const paid = [];
  const refund = define(() => void paid.push(1), { effect: "idempotent" });
  const scenario = async (deploy) => {
    paid.length = 0;
    await refunding(() => ({ refund }))(deploy);
    return paid;
  };
  await expect(crashAtEveryStep(scenario)).rejects.toMatchObject({ kind: "repeatedWrite" });
  await expect(crashAtEveryStep((deploy) => deploy({ config: {} }))).rejects.toThrow("plain data");
});

test("a script's errors and retries come out the same after a crash", async () => {
  const model = [
    new Response("", { status: 401 }),
    "",
    new Response("", { status: 503 }),
    "Hello.",
  ];
  const config = {
    models: { main: { ...main, retries: 5 } },
    agents: { clerk: { model: "main", public: true } },
  };
  const { steps } = await crashAtEveryStep(async (deploy) => {
    const task = await (await deploy({ config, model })).start("clerk", "Hi.");
    expect(task.status).toBe("failed");
    await task.say("Again.");
    expect(task.output).toBe("Hello.");
  });
  expect(steps).toBeGreaterThan(10);
});
