import {
  ADMIN,
  call,
  clerk,
  expect,
  flow,
  never,
  staff,
  status,
  test,
  user,
} from "../support/index.ts";

const ANN = user("ann");
const SAM = { ...staff("sam"), claims: { name: "Sam" } };
const KIM = staff("kim");
const DAY = 86_400;

const takeOver = (task, who = SAM, more = {}) =>
  task.change("takeOver", { releaseAfterSeconds: DAY, ...more }, who);
const reply = (task, text, more = {}) => task.change("reply", { text, ...more }, SAM);
const said = async (task, who = ANN) =>
  (await task.query("messages", {}, who)).messages.map(({ content }) => content);

async function greeted(rig, script, { tools, agent, ...settings } = {}) {
  const main = rig.model(script);
  rig.configure({ ...clerk(main, tools, agent), ...settings });
  return { main, task: await rig.run("clerk", "Hi", ANN) };
}

test("while staff have a task its user talks to them, and the agent later knows who said what", async ({
  rig,
}) => {
  const { main, task } = await greeted(rig, ["Hello.", "On Friday."]);
  await takeOver(task);
  await task.say("It leaks.", {}, ANN);
  expect(task).toMatchObject({ status: "waiting", takeover: { by: "sam", unanswered: true } });
  expect((await task.view(ANN)).takeover).toEqual({ name: "Sam" });

  await reply(task, "We will send a new one.");
  await reply(task, "Often complains.", { note: true });
  await task.change("release", {}, SAM);
  expect([task.status, task.takeover, main.requests.length]).toEqual(["done", null, 1]);

  await task.say("When?", {}, ANN);
  expect(main.requests[1].prompt).toMatch(/It leaks.*Written by staff.*new one.*When/);
  expect(await said(task)).toEqual([
    "Hi",
    "Hello.",
    "It leaks.",
    "We will send a new one.",
    "When?",
    "On Friday.",
  ]);
  const seen = [
    main.requests,
    await task.events(undefined, ANN),
    await task.query("historyPage", {}, ANN),
  ];
  expect(JSON.stringify(seen)).not.toContain("complains");
  expect(await said(task, KIM)).toContain("Often complains.");
});

test("a release answers all that is unanswered in one turn, through a restart", async ({ rig }) => {
  const { main, task } = await greeted(rig, ["Hello.", "Both."]);
  await takeOver(task);
  for (const text of ["Kettles?", "Toasters?"]) await task.say(text, {}, ANN);
  task.object.crash();
  await task.change("release", { note: "Offer a tenth off." }, KIM);
  expect(await said(task)).toEqual(["Hi", "Hello.", "Kettles?", "Toasters?", "Both."]);
  expect(main.requests[1].prompt.match(/Kettles|Toasters|a tenth/g)).toHaveLength(3);
  expect(JSON.stringify(await task.events(undefined, ANN))).not.toContain("tenth");
  expect(await task.try("release", {}, SAM)).toMatchObject({ status: 409 });
});

test("a graph gets the unanswered messages as one input", async ({ rig }) => {
  rig.configure({ graphs: flow({ echo: { value: "${input}" } }) });
  const task = await takeOver(await rig.run("flow", "Hi", ANN));
  for (const text of ["One.", "Two."]) await task.say(text, {}, ANN);
  expect((await task.change("release", {}, SAM)).output).toBe("One.\n\nTwo.");
});

test("a colleague needs force, and the inbox says who has what", async ({ rig }) => {
  const { task } = await greeted(rig, [call("hand_off", { reason: "Angry." })], {
    agent: { tools: ["hand_off"] },
  });
  await rig.clock.advance(1000);
  const later = await rig.run("clerk", "Hi", user("bob"));
  const inbox = (query) =>
    rig.tenant.index.inbox(ADMIN, { limit: 9, ...query }).tasks.map(({ id }) => id);
  expect(inbox()).toEqual([task.id, later.id]);

  await takeOver(task);
  expect([task.asks, inbox(), inbox({ unassigned: true })]).toEqual([
    [],
    [task.id, later.id],
    [later.id],
  ]);
  expect(await task.try("takeOver", { releaseAfterSeconds: DAY }, KIM)).toMatchObject({
    status: 409,
  });
  await takeOver(task, KIM, { force: true });
  expect([inbox({ takenBy: "sam" }), inbox({ takenBy: "kim" })]).toEqual([[], [task.id]]);
  expect(rig.tenant.index.tasks(ANN, { limit: 9 }).tasks[0].takeover).toEqual({});
});

test("an approval outlasts a takeover, no word of the user's decides it, and its turn asks nothing", async ({
  rig,
}) => {
  const refund = rig.service({}, { effect: "write", approval: "user" });
  const script = [call("refund"), call("ask_user", { question: "More?" })];
  const { task } = await greeted(rig, script, {
    tools: { refund },
    agent: { tools: ["refund", "ask_user"] },
  });
  await takeOver(task);
  await task.say("yes", {}, ANN);
  expect([task.asks.length, refund.calls.length]).toEqual([1, 0]);
  await task.answer("approve", {}, ANN);
  expect([task.status, task.asks, refund.calls.length]).toEqual(["waiting", [], 1]);
  expect(await said(task)).toEqual(["Hi", "yes"]);
});

test("a takeover cancels a turn at work, lets its write finish, and takes its queue in", async ({
  rig,
}) => {
  const charge = rig.service(() => rig.clock.sleep(5000).then(() => ({ receipt: "R-41" })), {
    effect: "write",
    approval: "none",
  });
  const main = rig.model([call("charge"), "Done."]);
  rig.configure(clerk(main, { charge }));
  const task = await rig.start("clerk", "Go.", ANN);
  await task.try("send", { input: "Hurry." }, ANN);
  expect(await task.try("takeOver", { releaseAfterSeconds: DAY }, SAM)).toMatchObject({
    status: "waiting",
  });
  await rig.clock.advance(6000);
  expect(await task.events("turn.ended")).toMatchObject([{ status: "cancelled" }]);
  await task.change("release", {}, SAM);
  expect(main.requests[1].prompt).toMatch(/Hurry.*R-41/);
});

test("a reply in mid-turn reaches the next prompt, and a repeat of it adds nothing", async ({
  rig,
}) => {
  const look = rig.service(() => rig.clock.sleep(1000).then(() => ({})));
  const main = rig.model([call("look"), "Found."]);
  rig.configure(clerk(main, { look }));
  const task = await rig.start("clerk", "Go.", ANN);
  const send = () =>
    task.object.instance.perform("reply", SAM, {
      text: "Hold on.",
      once: { key: "k", hash: "h" },
    });
  expect(await send()).toEqual(await send());
  expect(await said(await task.rest())).toEqual(["Go.", "Hold on.", "Found."]);
  expect(main.requests[1].prompt).toContain("Hold on.");
});

test("a takeover ends after staff's silence, which a reply puts off, and retention spares it", async ({
  rig,
}) => {
  const { main, task } = await greeted(rig, ["Hello.", "I am back."], { retentionDays: 0.1 });
  await takeOver(task);
  await rig.clock.advance(DAY * 900);
  await reply(task, "Still here.");
  await task.say("And?", {}, ANN);
  await rig.clock.advance(DAY * 900);
  expect([main.requests.length, (await task.look()).takeover.by]).toEqual([1, "sam"]);
  await rig.clock.advance(DAY * 101);
  expect(await task.look()).toMatchObject({ takeover: null, output: "I am back." });
});

test("an edit that waits for a write in doubt counts as a new message once staff take over", async ({
  rig,
}) => {
  const refund = rig.service(status(500), { effect: "write", approval: "none" });
  const { main, task } = await greeted(rig, [call("refund"), "Noted."], { tools: { refund } });
  const [{ seq: replaces }] = await task.events("message.added");
  await task.say("Hello", { replaces }, ANN);
  await takeOver(task);
  expect(await said(task, SAM)).toEqual(["Hi", "Hello"]);

  await task.answer("happened");
  await task.change("release", {}, SAM);
  expect(task.output).toBe("Noted.");
  expect(JSON.stringify(main.requests.at(-1).messages)).toMatch(/"Hi".*"Hello".*"refund"/);
});

test("an edit does not take back what staff have said", async ({ rig }) => {
  const { task } = await greeted(rig, ["Hello.", "Again."]);
  await reply(task, "You get a full refund.");
  await task.say("Hello", { replaces: 2 }, ANN);
  expect(await said(task)).toEqual(["Hi", "Hello.", "You get a full refund.", "Hello", "Again."]);
});

test("the desk's hours choose the notice, and a condition that fails counts as open", async ({
  rig,
}) => {
  const notices = { waiting: "A moment.", closed: "Back at nine." };
  const ask = (open) =>
    greeted(rig, [call("hand_off", { reason: "Hm." })], {
      agent: { tools: ["hand_off"] },
      desk: { open },
      notices,
    });
  const { task } = await ask('now.getHours("UTC") >= 9');
  expect((await task.view(ANN)).notice).toEqual({ code: "closed", text: "Back at nine." });
  await rig.clock.advance(10 * 3_600_000);
  expect((await task.look()).notice).toBe("A moment.");
  expect((await ask("user.claims.missing")).task.notice).toBe("A moment.");
});

test("an approval is in the tenant's words, or in the default's if those fail", async ({ rig }) => {
  const refund = rig.service({}, { effect: "write", approvalMessage: "Refund ${args.order}?" });
  const worded = await greeted(rig, [call("refund", { order: "A-1" })], { tools: { refund } });
  const plain = await greeted(rig, [call("refund", {})], { tools: { refund } });
  expect([worded, plain].map(({ task }) => task.asks[0].message)).toEqual([
    "Refund A-1?",
    "Approve refund with {}?",
  ]);
});

test("a webhook sends only what its condition picks, in its own shape, with text kept as text", async ({
  rig,
}) => {
  const slack = rig.service({});
  const body = { text: "${data.ask.message.escapeHtml()}" };
  const webhooks = [{ url: slack.url, when: "data.ask.for == 'staff'", body }];
  const script = [
    call("ask_user", { question: "Which?" }),
    call("hand_off", { reason: '<!channel> "a"' }),
    never,
  ];
  const { task } = await greeted(rig, script, {
    agent: { tools: ["ask_user", "hand_off"] },
    webhooks,
  });
  await task.say("A-1", {}, ANN);
  expect(slack.calls.map((sent) => sent.body)).toEqual([{ text: '&lt;!channel&gt; "a"' }]);
  expect(rig.issuesIn({ webhooks: [{ url: slack.url }] })).toMatchObject([
    { path: "webhooks.0.secret" },
  ]);
});

test("a search finds a task by the start of its id, or by its user in any case", async ({
  rig,
}) => {
  const { task } = await greeted(rig, ["Hello."]);
  const found = (search, caller = ADMIN) =>
    rig.tenant.index.tasks(caller, { limit: 9, search }).tasks.length;
  expect(
    [task.id.slice(0, 4).toUpperCase(), "ANN", task.traceId, "an", "%"].map((each) => found(each)),
  ).toEqual([1, 1, 1, 0, 0]);
  expect(found("ann", user("bob"))).toBe(0);
});

test("the notice of a failed turn outlasts a takeover in which staff say nothing", async ({
  rig,
}) => {
  const { task } = await greeted(rig, [status(400)]);
  await takeOver(task);
  await task.change("release", {}, SAM);
  expect((await task.view(ANN)).notice.code).toBe("failed");

  await reply(task, "We are looking into it.");
  expect((await task.view(ANN)).notice).toBeUndefined();
});

test("a turn that outlasts a block, and is then taken over, is not begun again by a release", async ({
  rig,
}) => {
  const { main, task } = await greeted(rig, [call("hand_off", { reason: "Asked." }), "Hello."], {
    agent: { tools: ["hand_off"] },
  });
  await task.change("clearQueue", undefined, ADMIN);
  await takeOver(task);
  await task.change("release", {}, SAM);
  expect([task.status, main.requests.length]).toEqual(["cancelled", 1]);
});

test("a user who speaks again after a block is answered, though a takeover cuts their turn short", async ({
  rig,
}) => {
  const { task } = await greeted(rig, [call("ask_user", { question: "Which?" }), never, "Found."], {
    agent: { tools: ["ask_user"] },
  });
  const config = rig.tenant.versions.current();
  await task.change("clearQueue", undefined, ADMIN);
  await task.object.instance.change("send", ANN, { input: "The kettle.", config });
  await rig.clock.advance(1);
  expect((await takeOver(task)).takeover.unanswered).toBe(true);
});
