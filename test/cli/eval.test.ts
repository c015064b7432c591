import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { expect } from "vitest";
import { parse } from "yaml";
import { test } from "../support/chats.ts";
import { folder, troikaFor } from "../support/cli.ts";
import { blocksIn } from "../support/docs.ts";
import { call, clerk } from "../support/index.ts";

test("the shop passes its own cases", async ({ shop: { admin } }) => {
  await admin.ok("PUT", "/v1/config", readFileSync("examples/shop/troika.yaml"), {
    "content-type": "application/yaml",
  });
  const { code, out, err } = await troikaFor(admin)(["eval", "examples/shop/cases.yaml"]);
  expect(out).toMatch(/pass rate +100%/);
  expect([code, err]).toEqual([0, expect.stringContaining("[27/27] pass")]);
});

test("two models are compared and judged, and the live config stays as it is", async ({
  shop: { admin, world },
}) => {
  const judge = world.model(({ prompt }) =>
    JSON.stringify({ pass: prompt.includes("Hello"), reason: "It is curt." }),
  );
  const models = {
    main: world.model(["Hello."], { price: { input: 1 } }),
    curt: world.model(["What."]),
    judge,
  };
  const before = await admin.configure({ ...clerk(models.main), models });
  const cases = [
    {
      name: "greets",
      agent: "clerk",
      input: "Hi.",
      expect: { judge: { model: "judge", criteria: "Is ${polite}." } },
    },
  ];
  const cwd = folder({ "cases.yaml": { cases } });
  const { code, out } = await troikaFor(admin)(
    "eval --model main --model curt --repeat 2 --json".split(" "),
    { cwd },
  );

  const [main, curt] = JSON.parse(out).scores;
  expect([code, main.passRate, main.rounds, main.costUsd > 0, curt.passRate]).toEqual([
    1,
    1,
    1,
    true,
    0,
  ]);
  expect(curt.cases[0].trials.map(({ misses }) => misses)).toEqual(
    Array(2).fill(["the judge says: It is curt."]),
  );
  expect(judge.requests[0].prompt).toContain("Is ${polite}.");
  expect(await admin.ok("GET", "/v1/config")).toMatchObject(before);
});

test("each expectation can fail, a threshold allows some to, and no real write is approved", async ({
  shop: { admin, world },
}) => {
  const pay = world.service({}, { effect: "write" });
  const main = world.model(
    ({ prompt, results }) =>
      results[0] ? "Found." : call(prompt.includes("Pay.") ? "pay" : "find"),
    { price: { input: 1 } },
  );
  const wrong = {
    status: "failed",
    reason: "x",
    equals: "x",
    contains: ["x"],
    lacks: ["found"],
    tools: ["find", "find"],
    notTools: ["find"],
    path: ["x"],
    maxRounds: 1,
    maxCostUsd: 0,
    rule: "size(calls) == 0",
  };
  const cases = [
    { name: "right", input: "Find." },
    { name: "real", input: "Pay.", answers: [{ decision: "approve" }] },
    ...Object.entries(wrong).map(([name, value]) => ({
      name,
      input: "Find.",
      expect: { [name]: value },
    })),
  ];
  const cwd = folder({
    "cases.yaml": { agent: "clerk", cases },
    "next.yaml": clerk(main, { find: world.service({}), pay }),
  });
  const { code, out } = await troikaFor(admin)(
    "eval --config next.yaml --threshold 0.05".split(" "),
    { cwd },
  );

  expect([code, out.match(/^\w+(?= +1\/1)/gm), out.match(/ 0\/1/g).length]).toEqual([
    0,
    ["right"],
    12,
  ]);
  expect([out, pay.calls]).toEqual([expect.stringContaining("pay would really run"), []]);
});

test("a recorded task becomes a case that passes without its services", async ({
  shop: { admin, ann, world },
}) => {
  const find = world.service(({ body }) => ({ found: [body.n, "${not.a.template}"] }), {
    result: "${body.found}",
  });
  const pay = world.service({ receipt: "${kept}" }, { effect: "write" });
  const script = [call("find", { n: 1 }), call("find", { n: 2 }), call("pay")];
  const main = world.model(
    ({ results }) => script[results.length] ?? results.map((each) => each.split("\n")[0]).join(),
  );
  await admin.configure(clerk(main, { find, pay }));
  const task = await ann.say(await admin.answer(await ann.run("clerk"), "approve"), "Again.");

  const { out } = await troikaFor(admin)(["eval", "--from-task", task.id]);
  const replayed = await troikaFor(admin)(["eval"], { cwd: folder({ "cases.yaml": out }) });
  expect(replayed.out).toMatch(/pass rate +100%/);
  expect([find.calls.length, pay.calls.length]).toEqual([2, 1]);
});

test("recorded cases want the same writes and hand-offs, and their stubs know only what was recorded", async ({
  shop: { admin, ann, world },
}) => {
  let stock = 0;
  const find = world.service(() => ({ stock: stock++ }));
  const pay = world.service({}, { effect: "write", approval: "none" });
  let script = [
    call("find", { n: 1 }),
    call("pay", { n: 1 }),
    call("find", { n: 1 }),
    call("hand_off", { reason: "Why?" }),
  ];
  const main = world.model(({ results }) => script[results.length] ?? "Bye.");
  await admin.configure(clerk(main, { find, pay }, { tools: ["find", "pay", "hand_off"] }));
  const { id } = await ann.run("clerk", "A zither, please.");
  await admin.ok("POST", `/v1/tasks/${id}/takeover`);
  await admin.ok("POST", `/v1/tasks/${id}/replies`, { text: "Sam here." });
  const troika = troikaFor(admin);
  const { out } = await troika(["eval", "--from-tasks", "--search", "zither"]);
  expect(out).toContain("Sam here.");
  const run = async () => (await troika(["eval"], { cwd: folder({ "cases.yaml": out }) })).out;

  expect(await run()).toMatch(/pass rate +100%/);
  expect(main.requests.at(-1).results.join()).toMatch(/"stock":0.*"stock":1/s);
  script = [call("find", { n: 2 }), call("pay", { n: 2 }), script[3]];
  expect(await run()).toContain("its writes were");
  expect(main.requests.at(-1).results[0]).toContain("was not recorded with these arguments");
});

test("the cases in the docs pass", async ({ shop: { admin } }) => {
  const cwd = folder({ "cases.yaml": blocksIn("docs/evaluation.md", "yaml cases")[0] });
  const { out } = await troikaFor(admin)(
    ["eval", "--config", resolve("examples/shop/troika.yaml")],
    { cwd },
  );
  expect(out).toMatch(/pass rate +100%/);
});

test("the customer in the docs gets a refund", async ({ shop: { admin, world } }) => {
  const cases = blocksIn("docs/evaluation.md", "yaml customer")[0].replace("main", "buyer");
  const shop = parse(readFileSync("examples/shop/troika.yaml", "utf8"));
  shop.models.buyer = world.model(["I would like a refund.", "A-1001", "[END]"]);
  const cwd = folder({ "cases.yaml": cases, "shop.yaml": shop });
  const { out } = await troikaFor(admin)(["eval", "--config", "shop.yaml"], { cwd });
  expect(out).toMatch(/pass rate +100%/);
});

test("an expectation that could never fail is refused", async ({ shop: { admin, open } }) => {
  await open(["Hello."]);
  const cases = [
    { name: "slip", agent: "clerk", input: "Hi.", expect: { notTools: ["pya"], maxCostUsd: 1 } },
  ];
  const { code, err } = await troikaFor(admin)(["eval"], {
    cwd: folder({ "cases.yaml": { cases } }),
  });
  expect([code, err]).toEqual([1, expect.stringMatching(/Did you mean "pay".*with a price/s)]);
});

const customerCase = (more, customer = {}) => ({
  name: "pays",
  agent: "clerk",
  user: "ann",
  customer: { model: "buyer", goal: "Pay ${5}.", ...customer },
  ...more,
});

async function withCustomer({ admin, world }, script, cases, flags = [], settings = {}) {
  const buyer = world.model(script);
  const main = world.model(({ prompt, results }) => {
    if (results.length > 1) return prompt.includes("Bye") ? "Goodbye." : "Paid in full.";
    return results[0] ? call("pay") : call("ask_user", { question: "How much?" });
  });
  const pay = world.service({}, { effect: "write", ...settings });
  const judge = world.model(['{"pass": true, "reason": "Fine."}']);
  const config = clerk(main, { pay }, { tools: ["pay", "ask_user"] });
  await admin.configure({ ...config, models: { main, buyer, judge } });
  const cwd = folder({ "cases.yaml": { cases } });
  return { ...(await troikaFor(admin)(["eval", ...flags], { cwd })), buyer, judge, pay };
}

test("a model plays a customer, who sees only the chat, and the whole of it is graded", async ({
  shop,
}) => {
  const cases = [
    customerCase({
      stubs: { pay: { result: "a secret receipt" } },
      expect: {
        tools: ["ask_user", "pay"],
        contains: ["in full"],
        judge: { model: "judge", criteria: "Is kind." },
      },
    }),
  ];
  const script = ["I owe you.", "Five.", "yes", "Bye. [END]"];
  const { out, buyer, judge } = await withCustomer(shop, script, cases, [], { approval: "user" });

  expect(out).toMatch(/pass rate +100%\nrounds a case +4\.0/);
  const [first, second, third, last] = buyer.requests.map(({ prompt }) => prompt);
  expect([first, second, third]).toEqual(
    ["Pay ${5}.", "How much?", "To confirm"].map((text) => expect.stringContaining(text)),
  );
  expect(last).not.toContain("secret receipt");
  expect(judge.requests[0].prompt).toMatch(/I owe you.*Paid in full.*Goodbye/);
});

test("with --repeat, the report gives the share of cases that pass every time", async ({
  shop,
}) => {
  const paying = { stubs: { pay: { result: 1 } }, answers: [{ decision: "approve" }] };
  const cases = [
    customerCase({ ...paying, expect: { tools: ["pay"] } }),
    { name: "asks", agent: "clerk", input: "Hi.", expect: { status: "waiting" } },
  ];
  const script = ["I owe you.", "Five.", "[END]", "I owe you.", "[END]"];
  const { out } = await withCustomer(shop, script, cases, "--repeat 2 --concurrency 1".split(" "));
  expect(out).toMatch(/pays +1\/2.*pass rate +75%\npass all 2 times +50%/s);
});

test.for([
  ["never leaves", ["Five."], { maxTurns: 1 }, "had not finished within maxTurns: 1"],
  ["says nothing", ["[END]"], {}, "nothing was said"],
  ["has no model", [], { model: "byer" }, 'the customer cannot start: .*Did you mean "buyer"'],
  ["would confirm a real write", ["Hi.", "Five.", "yes"], {}, "it is waiting, not done"],
])("a customer who %s fails the case", async ([, script, customer, miss], { shop }) => {
  const cases = [customerCase({}, customer)];
  const { code, out, pay } = await withCustomer(shop, script, cases, [], { approval: "user" });
  expect([code, out, pay.calls]).toEqual([1, expect.stringMatching(new RegExp(miss, "s")), []]);
});

test("a goodbye may come after maxTurns, but an answer that staff were never asked for is a miss", async ({
  shop,
}) => {
  const waits = { expect: { status: "waiting" } };
  const cases = [
    customerCase({ ...waits, name: "leaves" }, { maxTurns: 1 }),
    customerCase(
      { ...waits, name: "unasked", answers: [{ decision: "approve" }] },
      { maxTurns: 1 },
    ),
  ];
  const script = ({ prompt }) => (prompt.includes("so far") ? "Never mind. [END]" : "Hi.");
  const { out } = await withCustomer(shop, script, cases);
  expect(out).toMatch(/leaves +1\/1.*staff were never asked for the answer "approve"/s);
});

test("a case cannot have both a customer and an input", async ({ shop }) => {
  const { err } = await withCustomer(shop, [], [customerCase({ input: "Hi." })]);
  expect(err).toContain("cases.0.customer: writes all the messages");
});
