import { call, clerk, expect, flow, never, status, test } from "../support/index.ts";

const lastSaid = (request) => request.messages.at(-1).content;

function looping(rig, reply, answer, agent = {}, tool = {}) {
  const main = rig.model((_, n) => reply(n));
  const look = rig.service(answer, { approval: "none", ...tool });
  rig.configure(clerk(main, { look }, agent));
  return { main, look };
}

test("the same call with the same result is warned at two, and stopped at three with what it had", async ({
  rig,
}) => {
  const { main } = looping(rig, () => call("look"), { found: "kettle" });
  const task = await rig.run("clerk");
  expect(task).toMatchObject({ status: "stopped", reason: { code: "repeats" } });
  expect(main.requests.map((each) => lastSaid(each).includes("Once more"))).toEqual([
    false,
    false,
    true,
  ]);
  expect(JSON.stringify(task.output)).toContain("kettle");
});

test("A, B, A, B counts", async ({ rig }) => {
  const { look } = looping(
    rig,
    (n) => call("look", { side: n % 2 }),
    ({ body }) => body,
  );
  expect((await rig.run("clerk")).reason.code).toBe("repeats");
  expect(look.calls).toHaveLength(5);
});

test("new calls that bring nothing new are warned, then stopped", async ({ rig }) => {
  const { main } = looping(rig, (n) => call("look", { n }), []);
  expect((await rig.run("clerk")).reason.code).toBe("staleRounds");
  expect(main.requests.map((each) => lastSaid(each).includes("nothing new"))).toEqual([
    false,
    false,
    false,
    true,
  ]);
});

test("after two calls that are alike, the model sees both results and is asked", async ({
  rig,
}) => {
  const reply = (n) =>
    n < 2 ? call("look", { query: `blue kettle with a whistle ${n}` }) : "None.";
  const { main } = looping(rig, reply, ({ body }) => `Nothing for ${body.query}`);
  await rig.run("clerk");
  expect(lastSaid(main.requests[2])).toMatch(/Before: .*whistle 0\nNow: .*whistle 1\nIs it worth/);
});

test.for([
  ["polling with changing results", () => ({}), (_, n) => ({ percent: n }), "read"],
  ["a run of distinct writes", (n) => ({ n }), { ok: true }, "write"],
])("%s is never stopped", async ([, args, answer, effect], { rig }) => {
  looping(rig, (n) => (n < 15 ? call("look", args(n)) : "Done."), answer, {}, { effect });
  expect((await rig.run("clerk")).output).toBe("Done.");
});

test("the model hears of its budget only when that runs low, and the notice stays", async ({
  rig,
}) => {
  const { main } = looping(
    rig,
    (n) => call("look", { n }),
    (_, n) => n,
    { limits: { rounds: 4 } },
  );
  expect((await rig.run("clerk")).reason.code).toBe("rounds");
  expect(main.requests.map(lastSaid)).toEqual([
    "Go.",
    "0",
    expect.stringContaining("2 rounds"),
    expect.stringContaining("best answer now"),
  ]);
  expect(main.requests[3].results[1]).toContain("2 rounds");
});

test("a limit ask shows staff what it had, and continue gives the same allowance again", async ({
  rig,
}) => {
  const reply = (n) => ({ text: `Step ${n}.`, ...call("look", { n }) });
  const { main } = looping(rig, reply, (_, n) => n, { limits: { rounds: 2 }, onLimit: "ask" });
  const task = await rig.run("clerk");
  expect(task.asks).toMatchObject([{ kind: "limit", reason: { code: "rounds" }, data: "Step 1." }]);
  await (await task.answer("continue")).answer("stop");
  expect([task.status, task.output, main.requests.length]).toEqual(["stopped", "Step 3.", 4]);
});

test("a task's limit spans its turns, and retries count", async ({ rig }) => {
  const main = rig.model([status(500), "One.", "Two.", "Three."]);
  const task = await rig.configure({ ...clerk(main), limits: { modelCalls: 3 } }).run("clerk");
  expect((await task.say("More.")).output).toBe("Two.");
  expect((await task.say("More.")).reason.code).toBe("modelCalls");
  expect(main.requests).toHaveLength(3);
});

test("output is capped to the tokens that are left", async ({ rig }) => {
  const main = rig.model([{ text: "Long.", outputTokens: 9999 }]);
  await rig.configure(clerk(main, {}, { limits: { tokens: 500 } })).run("clerk");
  expect(main.tokens).toBeGreaterThan(400);
  expect(main.tokens).toBeLessThanOrEqual(500);
});

test("seconds count work and cut a call off, but do not count waiting for a person", async ({
  rig,
}) => {
  const main = rig.model([call("ask_user", { question: "Which?" }), never]);
  const task = await rig
    .configure(clerk(main, {}, { tools: ["ask_user"], limits: { seconds: 5 } }))
    .run("clerk");
  await rig.clock.advance(86_400_000);
  expect((await task.say("That one.")).reason.code).toBe("seconds");
  expect(main.requests[1].signal.aborted).toBe(true);
});

test("parallel branches share their graph's limit, and one ask", async ({ rig }) => {
  const main = rig.model(["Hi."]);
  const parallel = Object.fromEntries([..."abcd"].map((name) => [name, { agent: "clerk" }]));
  const graphs = flow({ all: { parallel } }, { limits: { modelCalls: 2 }, onLimit: "ask" });
  const task = await rig.configure({ ...clerk(main), graphs }).run("flow");
  expect([task.asks.length, main.requests.length]).toEqual([1, 2]);
  expect((await task.answer("continue")).status).toBe("done");
});
