import { accepted } from "../../src/testing/results.ts";
import {
  ADMIN,
  call,
  clerk,
  describe,
  expect,
  flow,
  status,
  test,
  user,
} from "../support/index.ts";

const ann = user("ann", ["vault"]);
const guest = user("visitor:1");
const WRITE = { effect: "write", approval: "none" };
const VISITORS = { visitors: { daily: { modelCalls: 100 } } };
const GUARDS = { guards: [{ rule: "!text.contains('FORBIDDEN')", reply: "No." }] };
const inBrowser = (settings = {}) => ({
  description: "Works in the page.",
  client: true,
  ...settings,
});
const messagesOf = async (task, caller = ADMIN) =>
  (await task.query("messages", {}, caller)).messages;
const claim = (task, visitor = guest.id) => task.try("claim", { visitor, user: ann.id });
const kinds = (task) => task.asks.map(({ kind }) => kind);

describe("context", () => {
  test("it reaches the model with its message and with an answer, marked as data", async ({
    rig,
  }) => {
    const main = rig.model([call("ask_user", { question: "Which?" }), "Seen."]);
    rig.configure(clerk(main, {}, { tools: ["ask_user"] }));
    const task = await rig.run("clerk", "In stock?", ann, { context: { page: "/kettle" } });
    await task.say("This.", { context: { page: "/mug" }, clientMessageId: "m2" }, ann);

    expect(main.requests[0].messages.at(-1).content).toMatch(
      /^In stock\?\n\n\[Data from.*\n\{"page":"\/kettle"\}$/,
    );
    expect(main.requests[1].results[0]).toMatch(/Data from.*\/mug/);
    expect(await messagesOf(task, ann)).toMatchObject([
      { content: "In stock?", context: { page: "/kettle" } },
      { content: "Which?" },
      { content: "This.", context: { page: "/mug" }, clientMessageId: "m2" },
      { content: "Seen." },
    ]);
  });

  test("it grounds nothing, and a guard that refuses it keeps it from the model", async ({
    rig,
  }) => {
    const main = rig.model([call("pay", { account: "ACC-7731" }), "No.", "Hello."]);
    const pay = rig.service({}, { ...WRITE, grounded: ["account"] });
    rig.configure(clerk(main, { pay }, GUARDS));
    const task = await rig.run("clerk", "Pay.", ann, { context: { account: "ACC-7731" } });
    expect(pay.calls).toEqual([]);
    expect((await task.say("Hi.", { context: ["FORBIDDEN"] }, ann)).reason.code).toBe("refused");
    await task.say("Hi.", {}, ann);
    expect(main.requests.at(-1).prompt).not.toContain("FORBIDDEN");
  });

  test("a graph's agent gets it with the user's message", async ({ rig }) => {
    const main = rig.model(["Seen."]);
    rig.configure({ ...clerk(main), graphs: flow({ answer: { agent: "clerk" } }) });
    await rig.run("flow", "Hi.", ann, { context: { page: "/kettle" } });
    expect(main.requests[0].prompt).toContain("/kettle");
  });
});

describe("a claim", () => {
  const forVisitors = (main, tools = {}, agent = {}) => ({
    ...clerk(main, tools, { visitors: true, ...agent }),
    ...VISITORS,
  });

  test("the task follows the user, and the visitor's socket hears no more of it", async ({
    rig,
  }) => {
    rig.configure(forVisitors(rig.model(["Hello."])));
    const task = await rig.run("clerk", "Hi.", guest);
    const socket = task.subscribe(task.seq, guest);
    expect(await claim(task, "visitor:2")).toMatchObject({ status: 404 });
    accepted(await claim(task));
    accepted(await claim(task));
    await task.say("It is me.", {}, ann);

    expect([socket.closed, socket.frames, (await task.view(guest)).status]).toEqual([
      4404,
      [],
      404,
    ]);
    const listed = (caller) => rig.tenant.index.tasks(caller, { limit: 5 }).tasks.length;
    expect([listed(ann), listed(guest)]).toEqual([1, 0]);
    expect(await task.object.instance.delete({ user: guest.id })).toMatchObject({ status: 403 });
    expect(await task.fork({ seq: 5 })).toMatchObject({ user: "ann" });
  });

  test("what the visitor has sent is done in their name, and none of it can be approved", async ({
    rig,
  }) => {
    const main = rig.model([call("slow"), call("pay"), "Not paid.", "Second.", "Third."]);
    const slow = rig.service(() => rig.clock.sleep(1000).then(() => ({})));
    const pay = rig.service({}, { effect: "write", approval: "user" });
    rig.configure(forVisitors(main, { slow, pay }, { instructions: "Serve ${user.id}." }));
    const task = await rig.start("clerk", "Pay.", guest);
    await task.try("send", { input: "Queued." }, guest);
    await claim(task);
    await task.say("yes", {}, ann);

    expect(pay.calls).toEqual([]);
    expect(main.requests[2].results.at(-1)).toContain("The user has signed in");
    expect(main.requests.slice(2).map(({ prompt }) => /Serve ([\w:]+)/.exec(prompt)[1])).toEqual([
      guest.id,
      guest.id,
      "ann",
    ]);
  });

  test("the visitor's words and memory ground nothing, and nobody follows them up", async ({
    rig,
  }) => {
    const paying = call("pay", { account: "ACC-7731" });
    const main = rig.model([
      call("remember", { fact: "Has ACC-7731." }),
      "Noted.",
      paying,
      "No.",
      paying,
      "Paid.",
    ]);
    const pay = rig.service({}, { ...WRITE, grounded: ["account"] });
    const agent = {
      tools: ["pay", "remember"],
      memory: "user",
      followUp: { afterSeconds: 60, input: "Nudge." },
    };
    rig.configure(forVisitors(main, { pay }, agent));
    const task = await rig.run("clerk", "Mine is ACC-7731.", guest);
    await claim(task);
    await rig.clock.advance(120_000);
    await task.say("Pay.", {}, ann);
    expect(pay.calls).toEqual([]);
    expect(main.requests[2].prompt).not.toContain("earlier chats");
    await task.say("Pay ACC-7731.", {}, ann);
    expect(pay.calls).toHaveLength(1);
  });
});

describe("choices", () => {
  test("a typed reply that does not fit gets the question again, and case does not matter", async ({
    rig,
  }) => {
    const output = { type: "string", enum: ["small", "large"] };
    rig.configure({ graphs: flow({ size: { human: "Which size?", for: "user", output } }) });
    const task = await rig.run("flow", "Go.", ann);
    expect(await task.try("send", { input: { size: 1 } }, ann)).toMatchObject({ status: 400 });
    await task.say("medium", {}, ann);
    expect((await messagesOf(task)).map(({ content }) => content)).toEqual([
      "Go.",
      "Which size?",
      "medium",
      "Which size?",
    ]);
    expect((await task.say(" Large", {}, ann)).output).toBe("large");
  });

  test("an output guard reads the choices too", async ({ rig }) => {
    const asking = (choices) => call("ask_user", { question: "Which?", choices });
    const main = rig.model([asking(["FREE gift"]), asking(["Refund", "Refund", "Exchange"])]);
    const outputGuards = [{ rule: "!text.contains('FREE')", message: "Promise nothing." }];
    rig.configure(clerk(main, {}, { tools: ["ask_user"], outputGuards }));
    expect((await rig.run("clerk", "Go.", ann)).asks).toMatchObject([
      { choices: ["Refund", "Exchange"] },
    ]);
  });
});

describe("a tool in the browser", () => {
  test("a message waits behind it, and its result is the user's word", async ({ rig }) => {
    const main = rig.model([
      call("cart"),
      call("pay", { account: "ACC-5520" }),
      call("ship"),
      "Done.",
      "Welcome.",
    ]);
    const pay = rig.service({}, { ...WRITE, grounded: ["account"] });
    const ship = rig.service({}, { ...WRITE, require: "last('cart').paid" });
    rig.configure(clerk(main, { cart: inBrowser(), pay, ship }));
    const task = await rig.run("clerk", "Go.", ann);
    expect(kinds(await task.say("Thanks.", {}, ann))).toEqual(["client"]);
    await task.answer(
      "result",
      { value: { account: "ACC-5520", paid: true }, note: "ACC-5520" },
      ann,
    );

    expect(main.requests[1].results[0]).toContain("ACC-5520");
    expect([pay.calls, ship.calls, task.output]).toEqual([[], [], "Welcome."]);
  });

  test("a result that a guard refuses, or cannot check, reaches no model", async ({ rig }) => {
    const main = rig.model(({ messages }) =>
      messages.at(-1).role === "tool" ? "Done." : call("cart"),
    );
    const guard = rig.model(({ prompt }) =>
      prompt.includes("UNREAD") ? status(400)() : '{"pass": true}',
    );
    const config = clerk(
      main,
      { cart: inBrowser() },
      { guards: [...GUARDS.guards, { model: "guard", criteria: "Kind.", reply: "No." }] },
    );
    rig.configure({ ...config, models: { main, guard } });
    const task = await rig.run("clerk", "Go.", ann);
    expect((await task.answer("result", { value: "FORBIDDEN" }, ann)).reason.code).toBe("refused");
    await task.say("Again.", {}, ann);
    await task.answer("result", { value: "UNREAD" }, ann);
    await rig.clock.advance(31_000);
    expect((await task.look()).status).toBe("done");
    await task.say("Once more.", {}, ann);
    expect(JSON.stringify(main.requests)).not.toMatch(/FORBIDDEN|UNREAD/);
  });

  test("with no answer a read fails, and a write is in doubt until staff have it made again", async ({
    rig,
  }) => {
    const main = rig.model([call("cart"), call("add"), "Added."]);
    rig.configure(clerk(main, { cart: inBrowser(), add: inBrowser(WRITE) }));
    const task = await rig.run("clerk", "Go.", ann);
    await rig.clock.advance(61_000);
    expect(main.requests[1].results[0]).toContain("did not answer");
    expect(kinds(await task.look())).toEqual(["outcome"]);
    expect(kinds(await task.answer("retry"))).toEqual(["client"]);
    expect(kinds(await task.answer("error", { note: "No." }, ann))).toEqual(["outcome"]);
    expect((await task.answer("happened")).output).toBe("Added.");
  });

  test.for(["stop", "takeOver"])(
    "a write can still be answered after %s, and is not made twice",
    async (command, { rig }) => {
      const main = rig.model([call("add"), call("add"), "Added."]);
      rig.configure(clerk(main, { add: inBrowser(WRITE) }));
      const task = await rig.run("clerk", "Go.", ann);
      await task.change(command, { releaseAfterSeconds: 3600 });
      await task.answer("result", { value: {} }, ann);
      expect([kinds(task), main.requests.length]).toEqual([[], 1]);

      await (command === "stop" ? task.say("Well?", {}, ann) : task.change("release"));
      expect(
        (await task.events("ask.opened")).filter(({ ask }) => ask.kind === "client"),
      ).toHaveLength(1);
    },
  );

  test("it is not offered to a client that has only text, in a follow-up, or during a wait", async ({
    rig,
  }) => {
    const main = rig.model(["One.", "Two.", call("refund"), "Three."]);
    const tools = {
      cart: inBrowser(),
      refund: rig.service({}, { effect: "write", approval: "staff" }),
    };
    const agent = { whileWaiting: "answer", followUp: { afterSeconds: 60, input: "Nudge." } };
    rig.configure({
      ...clerk(main, tools, agent),
      graphs: flow({ look: { tool: "cart", input: {} } }),
    });
    const task = await rig.run("clerk", "Go.", ann, { isTextOnly: true });
    await rig.clock.advance(61_000);
    await task.say("Refund.", {}, ann);
    await task.say("News?", {}, ann);

    expect(main.requests.map(({ offered }) => offered.includes("cart"))).toEqual([
      false,
      false,
      true,
      false,
    ]);
    expect((await rig.run("flow", "Go.", ann, { isTextOnly: true })).reason.message).toContain(
      "browser",
    );
  });

  test("settings that cannot work with it are issues", ({ rig }) => {
    const http = { url: "https://shop.example/" };
    const tools = {
      cart: inBrowser({ http, retries: 2 }),
      pay: { http, verify: "look" },
      look: inBrowser(),
      off: { client: false },
    };
    expect(
      rig
        .issuesIn({ tools })
        .map(({ path }) => path)
        .sort(),
    ).toEqual(["tools.cart.http", "tools.cart.retries", "tools.off.http", "tools.pay.verify"]);
  });
});

test("a card of what was read before a write is not shown with the reply", async ({ rig }) => {
  const main = rig.model([
    call("find"),
    call("refund"),
    call("find", { again: true }),
    "Refunded.",
  ]);
  const find = rig.service({}, { show: "${args}" });
  rig.configure(clerk(main, { find, refund: rig.service({}, { ...WRITE, show: "refunded" }) }));
  const task = await rig.run("clerk", "Go.", ann);

  expect((await messagesOf(task, ann)).at(-1).cards.map(({ data }) => data)).toEqual([
    "refunded",
    { again: true },
  ]);
  expect((await task.events("tool.finished", ann)).map(({ isWrite }) => isWrite)).toEqual([
    undefined,
    true,
    undefined,
  ]);
});

test("a user who asks for a person stays in the Inbox until staff reply", async ({ rig }) => {
  rig.configure({
    ...clerk(rig.model(["Hello."]), {}, { tools: ["hand_off"] }),
    desk: { open: "false" },
  });
  const task = await rig.run("clerk", "Go.", ann);
  await task.change("escalate", undefined, ann);
  await task.say("Hello?", {}, ann);
  expect(task).toMatchObject({ escalated: "byUser", waitingSince: expect.any(String) });
  expect((await task.view(ann)).person).toEqual({ canAsk: true, isAsked: true, isDeskOpen: false });

  await task.change("reply", { text: "Here I am." });
  await task.change("reply", { text: "A note.", note: true });
  expect((await task.view()).waitingSince).toBeUndefined();
  expect(rig.tenant.index.tasks(ann, { limit: 1 }).tasks[0].lastMessage).toMatchObject({
    author: "staff",
    text: "Here I am.",
  });
});
