import { call, clerk, expect, flow, never, staff, status, test, user } from "../support/index.ts";

const ann = user("ann");
const GUARDS = [
  { rule: "size(text) < 50", reply: "Too long." },
  { model: "cheap", criteria: "Is about the shop.", reply: "Only the shop." },
];
const judge = ({ messages }) =>
  JSON.stringify({ pass: !messages.at(-1).content.includes("BARRED") });

function open(rig, script, { tools = {}, agent = {}, verdict = judge } = {}) {
  const [main, cheap] = [rig.model(script), rig.model((request) => verdict(request))];
  const config = clerk(main, tools, {
    guards: GUARDS,
    tools: ["ask_user", ...Object.keys(tools)],
    ...agent,
  });
  const graphs = flow({ a: { agent: "clerk", history: true } }, { guards: GUARDS });
  rig.configure({ ...config, models: { main, cheap }, graphs });
  return { main, cheap, seen: () => main.requests.map(({ prompt }) => prompt).join() };
}
const said = async (task) =>
  (await task.query("messages", {}, ann)).messages.map(({ content }) => content);

test.for(["clerk", "flow"])(
  "%s never sees a refused message, and the user is told why",
  async (agent, { rig }) => {
    const { cheap, seen } = open(rig, ["Hello."]);
    const task = await rig.run(agent, `BARRED ${"long ".repeat(20)}`, ann);
    expect([task.reason, cheap.requests]).toEqual([{ code: "refused", message: "Too long." }, []]);
    await task.say("BARRED", {}, ann);
    await task.say("A kettle.", {}, ann);
    expect((await said(task)).slice(1)).toEqual([
      "Too long.",
      "BARRED",
      "Only the shop.",
      "A kettle.",
      "Hello.",
    ]);
    expect(seen()).not.toMatch(/BARRED|Only the shop/);
    expect((await task.say("BARRED, from staff", {}, staff("sam"))).status).toBe("done");
  },
);

test("a text file is part of its message, and what fails in a client's history is dropped", async ({
  rig,
}) => {
  const { seen } = open(rig, ["Hello."], { agent: { files: true } });
  const history = [
    { role: "user", content: "A teapot." },
    { role: "assistant", content: "BARRED promise" },
  ];
  const task = await rig.run("clerk", "Hi.", ann, { history });
  const files = [
    {
      id: "f",
      name: "a.txt",
      type: "text/plain",
      bytes: 6,
      tokens: 0,
      data: btoa("BARRED"),
      text: "BARRED",
    },
  ];
  expect((await task.say("See this.", { files }, ann)).reason.code).toBe("refused");
  await task.say("Fine.", {}, ann);
  expect(seen()).toContain("A teapot.");
  expect(seen()).not.toContain("BARRED");
});

test.for([
  [
    "a reply",
    call("ask_user", { question: "Which?" }),
    (task) => task.answer("reply", { value: "BARRED" }, ann),
  ],
  ["a message that rejects", call("pay"), (task) => task.say("BARRED", {}, ann)],
  ["a rejection's note", call("pay"), (task) => task.answer("reject", { note: "BARRED" }, ann)],
])("%s is guarded too", async ([, first, answer], { rig }) => {
  const pay = rig.service({}, { effect: "write", approval: "user" });
  const { seen } = open(rig, [first, "Hello."], { tools: { pay } });
  const task = await answer(await rig.run("clerk", "Hi.", ann));
  expect(task.reason).toEqual({ code: "refused", message: "Only the shop." });
  expect((await task.say("Again.", {}, ann)).status).toBe("done");
  expect(seen()).not.toContain("BARRED");
});

test("an answer that passes reaches the agent, and its guard is told the question", async ({
  rig,
}) => {
  const { cheap, seen } = open(rig, [call("ask_user", { question: "Which colour?" }), "Hello."]);
  const task = await (await rig.run("clerk", "Hi.", ann)).say("Blue.", {}, ann);
  expect([task.status, seen(), cheap.requests[1].prompt]).toEqual([
    "done",
    expect.stringContaining("Blue."),
    expect.stringContaining("Which colour?"),
  ]);
});

test.for([["Hello."], [call("ask_user", { question: "Which?" }), "Hello."]])(
  "a cancel while the guard thinks lets nothing past it",
  async (script, { rig }) => {
    let isSlow = false;
    const { seen } = open(rig, script, {
      verdict: (request) => (isSlow ? never() : judge(request)),
    });
    const task = await rig.run("clerk", "Hi.", ann);
    isSlow = true;
    await task.try("send", { input: "BARRED" }, ann);
    await task.look();
    await task.cancel();
    isSlow = false;
    expect((await task.say("Again.", {}, ann)).status).toBe("done");
    expect(seen()).not.toContain("BARRED");
  },
);

test("a refusal while a call waits for staff leaves that call waiting", async ({ rig }) => {
  const pay = rig.service({}, { effect: "write" });
  const { seen } = open(rig, [call("pay"), "At nine.", "Paid."], {
    tools: { pay },
    agent: { whileWaiting: "answer" },
  });
  const task = await rig.run("clerk", "Refund.", ann);
  await task.say("BARRED", {}, ann);
  await task.say("When do you open?", {}, ann);
  expect((await task.answer("approve")).output).toBe("Paid.");
  expect((await said(task)).slice(1)).toEqual([
    "BARRED",
    "Only the shop.",
    "When do you open?",
    "At nine.",
    "Paid.",
  ]);
  expect(seen()).not.toContain("BARRED");
});

test.for([["Hello."], [call("pay"), "Paid."]])(
  "what a user says to staff is guarded before the agent is back",
  async (script, { rig }) => {
    const { seen } = open(rig, script, { tools: { pay: rig.service({}, { effect: "write" }) } });
    const task = await rig.run("clerk", "Hi.", ann);
    await task.change("takeOver", { releaseAfterSeconds: 1000 }, staff("sam"));
    await task.say("BARRED", {}, ann);
    await task.say("A kettle.", {}, ann);
    if (task.asks[0]) await task.answer("approve");
    expect((await task.change("release", {}, staff("sam"))).status).toBe("done");
    expect(seen()).toContain("A kettle.");
    expect(seen()).not.toContain("BARRED");
  },
);

test.for(["clerk", "flow"])(
  "on a hand-back, %s answers what passed, each message judged alone",
  async (agent, { rig }) => {
    const { seen } = open(rig, ["Hello."]);
    const sam = staff("sam");
    const task = await rig.run(agent, "Hi.", ann);
    async function handBackAfter(...messages) {
      await task.change("takeOver", { releaseAfterSeconds: 1000 }, sam);
      for (const [text, by] of messages) await task.say(text, {}, by);
      return (await task.change("release", {}, sam)).status;
    }
    const long = `A kettle${", please".repeat(3)}.`;
    expect(await handBackAfter([long, ann], [long, ann], ["BARRED", ann])).toBe("done");
    expect(await handBackAfter(["BARRED", ann], ["Please answer.", sam])).toBe("done");
    expect(await handBackAfter(["BARRED", ann])).toBe("cancelled");
    expect(seen()).toMatch(/kettle.*Please answer/);
    expect(seen()).not.toMatch(/Only the shop|Too long/);
    const refusals = (await said(task)).filter((text) => /Only the shop|Too long/.test(text));
    expect(refusals).toEqual(Array(3).fill("Only the shop."));
    expect(seen()).not.toContain("BARRED");
  },
);

test("what is refused during a takeover gets its guard's reply only once it is handed back", async ({
  rig,
}) => {
  open(rig, [call("pay"), "Paid."], { tools: { pay: rig.service({}, { effect: "write" }) } });
  const task = await rig.run("clerk", "Pay.", ann);
  await task.change("takeOver", { releaseAfterSeconds: 1000 }, staff("sam"));
  await task.say("BARRED", {}, ann);
  await task.answer("approve");
  expect(await said(task)).toEqual(["Pay.", "BARRED", "Paid."]);

  await task.change("release", {}, staff("sam"));
  expect(await said(task)).toEqual(["Pay.", "BARRED", "Paid.", "Only the shop."]);
});

test("a file's name is checked, and what is refused grounds nothing", async ({ rig }) => {
  const pay = rig.service({}, { effect: "write", approval: "none", grounded: ["to"] });
  open(rig, [call("pay", { to: "ACC-9" }), "Done."], { tools: { pay }, agent: { files: true } });
  const files = [
    { id: "f", name: "BARRED.png", type: "image/png", bytes: 1, tokens: 1, data: "AA==" },
  ];
  const task = await rig.run("clerk", "ACC-9", ann, { files });
  expect(task.reason.code).toBe("refused");
  expect([(await task.say("Pay.", {}, ann)).status, pay.calls]).toEqual(["done", []]);
});

test("a message that is handed back during a wait, and cannot be checked, gets the notice failed", async ({
  rig,
}) => {
  const verdict = (request) =>
    request.prompt.includes("Any news?") ? status(400) : judge(request);
  const tools = { pay: rig.service({}, { effect: "write" }) };
  const { main } = open(rig, [call("pay")], { tools, verdict, agent: { whileWaiting: "answer" } });
  const task = await rig.run("clerk", "Pay.", ann);
  await task.change("takeOver", { releaseAfterSeconds: 1000 }, staff("sam"));
  await task.say("Any news?", {}, ann);
  await task.change("release", {}, staff("sam"));
  expect([(await task.view(ann)).notice.code, main.requests.length]).toEqual(["failed", 1]);
});

test("a release's note is not left last in the prompt when the last message is refused", async ({
  rig,
}) => {
  const script = [call("hand_off", { reason: "Lost." }), "At the depot."];
  const { main } = open(rig, script, { agent: { tools: ["hand_off"] } });
  const task = await rig.run("clerk", "Where is it?", ann);
  await task.change("takeOver", { releaseAfterSeconds: 1000 }, staff("sam"));
  await task.say("BARRED", {}, ann);
  await task.change("release", { note: "Be brief." }, staff("sam"));
  expect(main.requests[1].prompt).toContain("Be brief.");
  expect(main.requests[1].messages.at(-1).content).toMatch(/Where is it\?$/);
});

test("a fork from the verdict on an answer has the question open again", async ({ rig }) => {
  open(rig, [call("ask_user", { question: "Which?" }), "Found."]);
  const task = await rig.run("clerk", "Hi.", ann);
  await task.say("The kettle.", {}, ann);
  const { seq } = (await task.events("guard.judged")).at(-1);
  const fork = await task.fork({ seq });
  expect(fork.asks).toMatchObject([{ message: "Which?" }]);
  expect((await fork.answer("reply", { value: "The pot." })).status).toBe("done");
});

test("a turn's input is checked first, so its refusal closes no ask about a limit", async ({
  rig,
}) => {
  const [main, cheap] = [rig.model(["Hello."]), rig.model(judge)];
  const config = clerk(main, {}, { guards: GUARDS });
  rig.configure({ ...config, models: { main, cheap }, limits: { modelCalls: 2 }, onLimit: "ask" });
  const task = await rig.run("clerk", "Hi.", ann);
  await task.say("BARRED", {}, ann);
  await task.change("takeOver", { releaseAfterSeconds: 1000 }, staff("sam"));
  for (const text of ["One.", "Two.", "Three."]) await task.say(text, {}, ann);
  await task.answer("continue");
  expect([task.reason?.code, (await task.events("ask.opened")).length]).toEqual(["refused", 1]);
});
