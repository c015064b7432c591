import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PENDING, ToolError, tool, z } from "../../src/index.ts";
import { call, testDeployment } from "../../src/testing/public/index.ts";
import { folder } from "../support/cli.ts";

const main = {
  baseUrl: "https://api.anthropic.com/v1",
  model: "claude",
  apiKey: "${env.MODEL_KEY}",
};
const desk = (clerk = {}, more = {}) => ({
  models: { main },
  agents: { clerk: { model: "main", public: true, ...clerk } },
  ...more,
});
const simple = (run, settings = {}) =>
  tool({ description: "A tool.", parameters: z.object({}), effect: "read", run, ...settings });

test("a refund waits for staff for days, and is then made with the test's env", async () => {
  const paid = [];
  const refund = tool({
    description: "Refunds an order.",
    parameters: z.object({ order: z.string() }),
    run: ({ order }, { env, user }) => env.paid.push([user.id, order]),
  });
  const deployment = await testDeployment({
    config: desk({ tools: ["refund"] }, { hosts: ["api.anthropic.com"] }),
    tools: { refund },
    env: { paid },
    model: [call("refund", { order: "A-1" }), "Refunded.", "You are welcome."],
    now: new Date("2027-01-01"),
  });
  const task = await deployment.start("clerk", "Refund A-1.", { user: "ann" });
  await deployment.advance({ days: 3, hours: 1 });
  expect(task).toMatchObject({ status: "waiting", asks: [{ tool: "refund" }], calls: [] });

  await task.answer("approve", { value: { order: "A-2" } });
  expect(task).toMatchObject({ output: "Refunded.", asks: [], waitingSince: undefined });
  expect(task.calls).toMatchObject([{ tool: "refund", args: { order: "A-2" }, ok: true }]);
  expect([paid, deployment.now]).toEqual([[["ann", "A-2"]], new Date("2027-01-04T01:00Z")]);

  await task.say("Thanks.");
  expect(task.messages.map(({ content }) => content).slice(2)).toEqual([
    "Thanks.",
    "You are welcome.",
  ]);
  expect(deployment.prompts[0]).toMatchObject({ model: "main", tools: ["refund"] });
  await expect(task.answer("approve")).rejects.toThrow("The task is done, and has no such ask");
});

test("a config file with a BOM and CRLF is read, and a faulty one is refused with its lines", async () => {
  const text = "\uFEFFgraphs:\r\n  hi: { public: true, start: a, nodes: { a: { value: 1 } } }\r\n";
  const cwd = folder({ "good.yaml": text, "bad.yaml": "agents:\n  clerk:\n    model: mian\n" });
  const deployment = await testDeployment({ configFile: join(cwd, "good.yaml") });
  expect((await deployment.start("hi", "Hi.")).output).toBe(1);
  await expect(testDeployment({ configFile: join(cwd, "bad.yaml") })).rejects.toThrow(
    'line 3: agents.clerk.model: no model "mian"',
  );
});

test.for([
  ["a script that runs out", { model: [] }, /"main" has no reply 1\. It was last told: .*Hi\./],
  ["a script that gives nothing", { model() {} }, "gave no reply"],
  ["an assertion in a script", { model: () => expect(1).toBe(2) }, "expected 1 to be 2"],
  ["a script for no model", { models: { mian: [] } }, 'Did you mean "main"?'],
  ["documents for no base", { knowledge: { help: [] } }, 'no knowledge base "help"'],
  ["an agent that is not public", { config: desk({ public: false }) }, "not open to customer"],
  ["an agent that does not exist", { config: {} }, 'no agent or graph "clerk"'],
  ["a path given as the config", { config: "troika.yaml" }, "Give a path as configFile"],
  ["a script that is only text", { model: "Hello." }, "A script is a list of replies"],
  ["forgetting the tools", { config: desk({ tools: ["find"] }) }, "was given no tools"],
  ["two configs", { configFile: "troika.yaml" }, "not both"],
  ["a missing binding", { plugins: [{ name: "crm", bindings: ["CRM"] }] }, "CRM is missing"],
  [
    "a request with no fetch",
    {
      config: desk(
        { tools: ["find"] },
        {
          tools: {
            find: { description: "Finds.", effect: "read", http: { url: "https://a.test/" } },
          },
        },
      ),
      model: [call("find"), "No."],
    },
    "Nothing answers POST https://a.test/",
  ],
])("%s fails the test, and says why", async ([, setup, message]) => {
  const started = testDeployment({ config: desk(), ...setup }).then((deployment) =>
    deployment.start("clerk", "Hi."),
  );
  await expect(started).rejects.toThrow(message);
});

test.for([{}, { day: 1 }, { days: -1 }, { days: Infinity }])("%o is no duration", async (given) => {
  const deployment = await testDeployment({ config: {} });
  await expect(deployment.advance(given)).rejects.toThrow("Give a duration");
});

test("each model may have its own script, and an error in one leads to a retry or the fallback", async () => {
  const busy = new Response("", { status: 503 });
  const models = { main: { ...main, retries: 1, fallback: "spare" }, spare: main };
  const deployment = await testDeployment({
    config: desk({}, { models }),
    models: { main: [busy, "First.", busy, busy], spare: ({ model }) => `From ${model}.` },
  });
  const task = await deployment.start("clerk", "Hi.");
  expect(task.output).toBe("First.");
  await task.say("Again.");
  expect(task.output).toBe("From spare.");
});

test("an HTTP tool reaches the test's fetch, with the user's secret, and input is masked as in production", async () => {
  const http = { url: "https://shop.test/me", headers: { "x-key": "${user.secrets.KEY}" } };
  const keys = [];
  const deployment = await testDeployment({
    config: desk(
      { tools: ["me"] },
      { redactInput: ["card"], tools: { me: { description: "Me.", effect: "read", http } } },
    ),
    fetch: ({ headers }) => Response.json(keys.push(headers.get("x-key"))),
    model: [call("me"), "Done."],
  });
  await deployment.start("clerk", "It is 4242 4242 4242 4242.", { secrets: { KEY: "hush-hush" } });
  expect(keys).toEqual(["hush-hush"]);
  expect(JSON.stringify(deployment.prompts)).not.toContain("4242 4242");
});

test("the clock waits for a tool that does real work, but lets one that hangs time out", async () => {
  const tools = {
    read: simple(async () => JSON.parse(await readFile("package.json", "utf8")).name),
    hang: simple(() => new Promise(() => {}), { retries: 0 }),
    refuse: simple(() => Promise.reject(new ToolError("No."))),
  };
  const callsOf = async (name, patienceMs) => {
    const config = desk({ tools: [name] });
    const deployment = await testDeployment({
      config,
      tools,
      patienceMs,
      model: [call(name), "."],
    });
    return (await deployment.start("clerk", "Go.")).calls;
  };
  expect(await callsOf("read", 30_000)).toMatchObject([{ result: "troika-agents" }]);
  expect(await callsOf("refuse")).toMatchObject([{ ok: false, error: "No." }]);
  expect(await callsOf("hang", 1)).toMatchObject([{ error: "It timed out after 30 s." }]);
});

test("a service calls back, a user confirms, and a task is cancelled", async () => {
  const ship = simple(() => PENDING, { effect: "write", approval: "user", callback: true });
  const deployment = await testDeployment({
    config: desk({ tools: ["ship"] }),
    tools: { ship },
    model: [call("ship"), "Shipped.", call("ship")],
  });
  const task = await deployment.start("clerk", "Ship it.");
  await expect(task.callBack({ result: 1 })).rejects.toThrow("No call of this task waits");
  await task.answer("approve");
  await task.callBack({ result: "Z-9" });
  expect(task).toMatchObject({ output: "Shipped.", calls: [{ result: "Z-9" }] });
  await task.say("Once more.");
  await task.cancel();
  expect(task.status).toBe("cancelled");
});

test("answers cite the test's documents, with no embedding model", async () => {
  const deployment = await testDeployment({
    config: desk(
      { tools: ["help"] },
      { knowledge: { help: { description: "Help.", embedding: "main" } } },
    ),
    knowledge: { help: [{ id: "returns", title: "Returns", text: "Returns take 30 days." }] },
    model: [call("help", { query: "returns" }), "30 days [1]."],
  });
  const task = await deployment.start("clerk", "Returns?");
  expect(task.messages.at(-1).sources).toMatchObject([{ document: "returns" }]);
});

test("schedules start tasks as time passes, and retention deletes them", async () => {
  const deployment = await testDeployment({
    config: {
      graphs: { report: { start: "a", nodes: { a: { value: "Sent." } } } },
      schedules: { weekly: { cron: "0 9 * * 1", agent: "report", input: "Go." } },
      retentionDays: 10,
    },
  });
  for (const _ of [1, 2, 3]) await deployment.advance({ days: 7 });
  expect(deployment.tasks.map(({ output }) => output)).toEqual(["Sent.", "Sent.", "Sent."]);
});

test("the test's fetch may throw as a network does, but a failed assertion in it fails the test", async () => {
  const find = {
    description: "Finds.",
    effect: "read",
    retries: 0,
    http: { url: "https://a.test/" },
  };
  const start = async (fetch) => {
    const config = desk({ tools: ["find"] }, { tools: { find } });
    return (await testDeployment({ config, fetch, model: [call("find"), "No."] })).start(
      "clerk",
      "Hi.",
    );
  };
  const lost = await start(() => Promise.reject(new TypeError("Connection lost.")));
  expect(lost.calls).toMatchObject([{ ok: false, error: "Connection lost." }]);
  await expect(start(({ method }) => expect(method).toBe("GET"))).rejects.toThrow("'POST'");
});

test("a task lists why each call was refused", async () => {
  const pay = simple(() => 1, { require: [{ rule: "false", message: "Never." }] });
  const deployment = await testDeployment({
    config: desk({ tools: ["pay"] }),
    tools: { pay },
    model: [call("pay"), call("pya"), "No."],
  });
  expect(await deployment.start("clerk", "Pay.")).toMatchObject({
    calls: [],
    refusedCalls: [
      { tool: "pay", error: expect.stringContaining("Never.") },
      { tool: "pya", error: expect.stringContaining("pya") },
    ],
  });
  await expect(deployment.start("clerk", "Pay.", "ann")).rejects.toThrow('{ user: "ann" }');
});
