// One log of messages, and the prompts that are made from it.
import {
  call,
  clerk,
  expect,
  flow,
  liveReply,
  promptBytes,
  staff,
  test,
  user,
} from "../support/index.ts";

const ann = user("ann");
const sam = { ...staff("sam"), claims: { name: "Sam" } };
const messagesOf = async (task, caller = ann, page = {}) =>
  (await task.query("messages", page, caller)).messages;
const said = async (task) => (await messagesOf(task)).map(({ content }) => content);
const seqOf = async (task, content) =>
  (await task.events("message.added")).findLast(({ message }) => message.content === content).seq;
const edit = async (task, old, input) => task.say(input, { replaces: await seqOf(task, old) }, ann);

const SMALL = { context: { maxTokens: 2000, model: "cheap" } };

test("a regenerate takes back the compactions that reach into its turn, and no others", async ({
  rig,
}) => {
  const pages = (from) => Array.from({ length: 7 }, (_, n) => call("look", { page: from + n }));
  const main = rig.model([...pages(0), "Read.", "Noted.", ...pages(10), "FIRST TRY", "SECOND TRY"]);
  const cheap = rig.model((_, n) => `Summary ${n}.`);
  const look = rig.service(({ body }) => `page ${body.page} `.repeat(170));
  rig.configure({ ...clerk(main, { look }, SMALL), models: { main, cheap } });
  const task = await rig.run("clerk", "Read on.", ann);
  await task.say("The kettle is blue.", {}, ann);
  const before = main.requests.at(-1).messages;
  await task.say("Read more.", {}, ann);
  expect(main.requests.at(-1).prompt).not.toContain("blue");

  await edit(task, "Read more.", "Read more.");
  expect(before[0].content).toContain("Summary 0.");
  expect(main.requests.at(-1).messages.slice(0, -2)).toEqual(before);
  expect((await said(task)).slice(2)).toEqual([
    "The kettle is blue.",
    "Noted.",
    "Read more.",
    "SECOND TRY",
  ]);
});

test("an edit of a queued message changes only that message", async ({ rig }) => {
  const main = rig.model([call("refund"), "Done."]);
  const refund = rig.service({}, { effect: "write" });
  const task = await rig.configure(clerk(main, { refund })).run("clerk", "A", ann);
  for (const text of ["B", "Cee"]) await task.say(text, {}, ann);
  await edit(task, "Cee", "C");
  expect((await messagesOf(task)).map(({ content, queued }) => [content, queued])).toEqual([
    ["A", undefined],
    ["B", true],
    ["C", true],
  ]);
  await task.answer("approve");
  expect([await said(task), refund.calls.length]).toEqual([
    ["A", "B", "C", "Done.", "Done.", "Done."],
    1,
  ]);
  expect(main.requests.at(-1).prompt).not.toContain("Cee");
});

test("an edit of a message that was queued keeps the reply that came before its turn", async ({
  rig,
}) => {
  const main = rig.model([call("refund"), "To A.", "To B.", "To B again."]);
  const task = await rig
    .configure(clerk(main, { refund: rig.service({}, { effect: "write" }) }))
    .run("clerk", "A", ann);
  await (await task.say("B", {}, ann)).answer("approve");
  await edit(task, "B", "New B");
  expect([await said(task), task.title]).toEqual([["A", "To A.", "New B", "To B again."], "A"]);
  expect((await edit(task, "A", "😀".repeat(99))).title).toBe("😀".repeat(80));
});

test.for([
  ["a graph's agent", "flow", [call("ask_user", { question: "Which?" })]],
  [
    "a sub-agent",
    "clerk",
    [call("helper", { input: "Ask." }), call("ask_user", { question: "Which?" })],
  ],
])("what the user answers %s is in later prompts", async ([, start, asking], { rig }) => {
  const main = rig.model([...asking, "Fine."]);
  const config = clerk(main, {}, { tools: ["ask_user", "helper"] });
  config.agents.helper = { model: "main", tools: ["ask_user"] };
  const graphs = flow({ talk: { agent: "clerk", history: true } });
  const task = await rig.configure({ ...config, graphs }).run(start, "Where is it?", ann);
  await task.say("The blue one.", {}, ann);
  await task.say("Cancel it.", {}, ann);
  expect(main.requests.at(-1).prompt).toMatch(/Where is it.*Which.*The blue one.*Fine.*Cancel it/);
});

test("a graph's agents share their summaries of the conversation", async ({ rig }) => {
  const [main, cheap] = [rig.model(["word ".repeat(80)]), rig.model(["They talked."])];
  const graphs = flow({ talk: { agent: "clerk", history: true } });
  rig.configure({ ...clerk(main, {}, SMALL), models: { main, cheap }, graphs });
  const counts = [];
  for (const start of ["clerk", "flow"]) {
    const task = await rig.run(start, "About ORD-31007.");
    for (let turn = 0; turn < 60; turn++) await task.say(`${turn} ${"text ".repeat(40)}`);
    expect(main.requests.at(-1).prompt).toContain("ORD-31007");
    counts.push(cheap.requests.splice(0).length);
  }
  expect(counts[1]).toBeLessThanOrEqual(counts[0] + 1);
});

test.for([
  [
    "long arguments",
    call("send", { to: "ann", body: 'Dear "all", sales rose. '.repeat(700) }),
    /"to\\":\\"ann.*queued/,
  ],
  [
    "long text beside them",
    { text: "word ".repeat(3000), ...call("send", { body: "x ".repeat(7000) }) },
    /queued/,
  ],
  [
    "very many calls",
    { calls: Array.from({ length: 150 }, (_, n) => ({ name: "send", args: { n } })) },
    /150 to send succeeded/,
  ],
])("the model sees how its latest calls ended, with %s", async ([, reply, seen], { rig }) => {
  const main = rig.model([reply, "Sent."]);
  const send = rig.service("queued", { effect: "write", approval: "none" });
  const context = { maxTokens: 4000, strategy: "window" };
  await rig.configure(clerk(main, { send }, { context })).run("clerk", "Mail this. ".repeat(600));
  expect(main.requests[1].prompt).toMatch(seen);
  expect(promptBytes(main.requests[1].body)).toBeLessThanOrEqual(16_000);
  expect(send.calls.map(({ body }) => body)).toEqual(reply.calls.map(({ args }) => args));
});

test.for([
  ["an interrupt", (task) => task.say("Go on.", { ifBusy: "interrupt" }, ann)],
  ["a cancel", async (task) => (await task.change("cancel", {}, ann)).say("Go on.", {}, ann)],
  ["an edit", (task) => edit(task, "Go.", "Go on.")],
])(
  "a pause outlives %s by the user, and staff can end it with no open turn",
  async ([, act], { rig }) => {
    const main = rig.model([() => liveReply().response, "Done."]);
    const task = await rig.configure(clerk(main)).start("clerk", "Go.", ann);
    await task.change("pause", {}, sam);
    await act(task);
    expect([task.status, main.requests.length]).toEqual(["paused", 1]);
    expect(await task.events("turn.ended")).toMatchObject([{ status: "cancelled" }]);
    expect((await task.change("resume", {}, sam)).output).toBe("Done.");
  },
);

test("the model and every view say when staff spoke or decided for the user", async ({ rig }) => {
  const main = rig.model([
    call("pay"),
    call("ask_user", { question: "Why?" }),
    "Fine.",
    call("hand_off", { reason: "Hm." }),
  ]);
  const pay = rig.service({}, { effect: "write", approval: "user" });
  const task = await rig
    .configure(clerk(main, { pay }, { tools: ["pay", "ask_user", "hand_off"] }))
    .run("clerk", "Pay.", ann);
  await task.answer("reject", {}, sam);
  await task.answer("reply", { value: "Too dear." }, sam);
  await task.say("Give a discount.", {}, sam);
  await task.answer("reply", { value: "Ten off." }, sam);

  expect(main.requests[3].prompt).toMatch(
    /Staff did not approve.*Staff, in the user's place: Too dear.*From staff, not from the user]\\nGive/,
  );
  expect((await task.events("ask.answered", ann))[0]).toMatchObject({
    author: "staff",
    name: "Sam",
  });
  const byStaff = async (caller) =>
    (await messagesOf(task, caller)).flatMap(({ role, author, name, by }) =>
      author === "staff" ? [[role, name, by]] : [],
    );
  const roles = ["user", "user", "assistant"];
  expect(await byStaff(ann)).toEqual(roles.map((role) => [role, "Sam", undefined]));
  expect(await byStaff(sam)).toEqual(roles.map((role) => [role, "Sam", "sam"]));
});

test("messages come in pages, through the history that a chat began with", async ({ rig }) => {
  const history = ["user", "assistant"].map((role) => ({ role, content: `Earlier ${role}` }));
  const task = await rig
    .configure(clerk(rig.model(["Hello."])))
    .run("clerk", "Hi.", ann, { history });
  const pages = [];
  for (
    let page = { more: true, messages: [] };
    page.more;
    pages.push(page.messages.map(({ content }) => content))
  )
    page = await task.query("messages", { limit: 3, before: page.messages[0]?.id }, ann);
  expect([pages, task.title]).toEqual([
    [["Earlier assistant", "Hi.", "Hello."], ["Earlier user"]],
    "Earlier user",
  ]);
  expect(await task.query("messages", { before: "nonsense" })).toMatchObject({ status: 400 });
});

test("with no limit, a page has the newest messages that one answer can hold", async ({ rig }) => {
  const task = await rig
    .configure({ graphs: flow({ only: { value: 1 } }) })
    .run("flow", "First.", ann);
  const large = "a".repeat(900_000);
  for (let n = 0; n < 15; n++) await task.say(large, {}, ann);
  const { messages, more } = await task.query("messages");
  expect([more, messages.length, messages.at(-1).turn]).toEqual([true, 27, 16]);
});

test("a socket gets its caller's events through restarts, and closes with its token or its task", async ({
  rig,
}) => {
  const task = await rig.configure(clerk(rig.model(["Hello."]))).run("clerk", "Hi.", ann);
  const brief = task.subscribe(0, { ...ann, expiresAt: rig.clock.time + 60_000 });
  const lasting = task.subscribe(0, sam);
  expect(task.subscribe(0, user("bob"))).toMatchObject({ status: 404 });
  await task.look();
  expect(rig.clock.timers.size, "the alarms of the task and the Tenant, and no other timer").toBe(
    2,
  );

  task.object.crash();
  await task.say("More.", {}, ann);
  expect(brief.frames.filter(({ seq }) => seq)).toMatchObject(await task.events(undefined, ann));
  expect(brief.frames.filter(({ type }) => type === "text.delta")).toMatchObject([
    { text: "Hello." },
  ]);
  await rig.clock.advance(60_000);
  expect([brief.closed, lasting.closed, task.object.alarmAt]).toEqual([4401, undefined, undefined]);
  await task.object.instance.delete();
  expect(lasting.closed).toBe(4404);
});
