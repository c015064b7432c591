import { expect } from "vitest";
import { call } from "../../src/testing/index.ts";
import { test } from "../support/hosted.ts";
import { counting } from "../support/scripts.ts";

const HANDS_OFF = { agent: { tools: ["hand_off"] }, notices: { waiting: "Wait." } };

async function chatting(shop, contact = {}) {
  const chat = shop.desk.begin(contact);
  chat.say("Hello.");
  await shop.sync();
  const task = (await shop.tasks()).at(-1);
  const post = async (route, body = {}) => shop.ok("POST", `/tasks/${task.id}/${route}`, body);
  const isTaken = async () => Boolean((await shop.ok("GET", `/tasks/${task.id}`)).takeover);
  return { chat, task, post, isTaken };
}

test("only a signed and recent webhook counts, and it counts once", async ({ shop }) => {
  shop.open(counting);
  const chat = shop.desk.begin();
  chat.say("Hello.");
  const [body] = shop.desk.unsent;
  const statuses = [];
  for (const fault of [{ secret: "other" }, { ageSeconds: 301 }, { ageSeconds: -400 }, {}, {}])
    statuses.push(await shop.webhook(shop.desk.requestFor(body, "desk", fault)));
  statuses.push(await shop.webhook(shop.desk.requestFor(body, "mail")));
  await shop.sync();
  expect([statuses, chat.shown]).toEqual([[401, 401, 401, 204, 204, 404], ["Answer 1."]]);
});

test("a secret whose variable is empty verifies nothing", async ({ shop }) => {
  shop.env = { SIGNER: "" };
  shop.open(counting, { channels: { desk: { ...shop.desk.toJSON(), secret: "${env.SIGNER}" } } });
  shop.desk.begin().say("Hello.");
  expect(
    await shop.webhook(shop.desk.requestFor(shop.desk.unsent[0], "desk", { secret: "" })),
  ).toBe(500);
});

test("a contact is a user only if Chatwoot has verified an id that a user may have", async ({
  shop,
}) => {
  shop.open(counting);
  for (const [identifier, isVerified] of [
    ["ann", false],
    ["admin", true],
    ["visitor:1", true],
    ["ann", true],
  ])
    await chatting(shop, { identifier, isVerified });
  expect((await shop.tasks()).map(({ user }) => user.replace(/:\w{32}$/, ""))).toEqual([
    "visitor",
    "visitor",
    "visitor",
    "ann",
  ]);
});

test("a hand-off opens the conversation, people's words join the log, and only a change to pending hands it back", async ({
  shop,
}) => {
  const main = shop.open([call("hand_off", { reason: "Angry." }), "Back."], HANDS_OFF);
  const { chat, isTaken } = await chatting(shop);
  expect([chat.status, chat.shown, chat.notes]).toEqual([
    "open",
    ["Wait."],
    ["The agent asks for a person: Angry."],
  ]);
  chat.reply("PRIVATE", { private: true });
  chat.reply("Dana here.");
  chat.say("Thanks.");
  await shop.sync();
  expect([await isTaken(), main.requests.length]).toEqual([true, 1]);

  chat.set("pending");
  await shop.sync();
  expect([
    chat.shown,
    /Dana here.*Thanks/.test(main.requests[1].prompt),
    main.requests[1].prompt.includes("PRIVATE"),
  ]).toEqual([["Wait.", "Back."], true, false]);
});

test("a person's reply takes over though the status cannot be set for a while", async ({
  shop,
}) => {
  shop.open(counting);
  const { chat, isTaken } = await chatting(shop);
  shop.desk.before = () => 502;
  chat.reply("Dana here.");
  chat.label();
  chat.say("Hi, Dana.");
  await shop.sync();
  expect([await isTaken(), chat.status]).toEqual([true, "pending"]);
  shop.desk.before = () => undefined;
  await shop.clock.advance(60_000);
  await shop.sync();
  expect([await isTaken(), chat.status, chat.shown]).toEqual([true, "open", ["Answer 1."]]);
});

test("echoes that come late and backwards undo nothing that staff did in the console", async ({
  shop,
}) => {
  shop.open(counting);
  const { chat, post, isTaken } = await chatting(shop);
  for (const route of ["takeover", "release", "takeover"]) await post(route);
  shop.desk.unsent.reverse();
  await shop.sync();
  expect([await isTaken(), chat.status]).toEqual([true, "open"]);
  await shop.clock.advance(86_400_000);
  await shop.sync();
  expect([await isTaken(), chat.status]).toEqual([false, "pending"]);
});

test("resolving ends a takeover with no turn, even if the reply before it comes last", async ({
  shop,
}) => {
  const main = shop.open(counting);
  const { chat, isTaken } = await chatting(shop);
  chat.set("open");
  chat.say("Never mind.");
  await shop.sync();
  chat.reply("Bye.");
  await shop.clock.advance(1000);
  chat.set("resolved");
  shop.desk.unsent.reverse();
  await shop.sync();
  expect([await isTaken(), chat.status, main.requests.length]).toEqual([false, "resolved", 1]);
  chat.say("One more thing.");
  await shop.sync();
  expect(chat.shown).toEqual(["Answer 1.", "Answer 2."]);
});

test("an agent that cannot go on gives the conversation to people", async ({ shop }) => {
  shop.open([() => new Response("No.", { status: 400 })], HANDS_OFF);
  const { chat, task } = await chatting(shop);
  expect([chat.status, chat.shown, chat.notes]).toEqual([
    "open",
    [expect.stringContaining("A person will reply")],
    [expect.stringContaining(task.id)],
  ]);
});

test("a yes approves nothing that its writer cannot have read", async ({ shop }) => {
  const pay = shop.world.service(
    {},
    { effect: "write", approval: "user", approvalMessage: "Pay?" },
  );
  shop.open([call("pay"), "Paid."], { tools: { pay } });
  const chat = shop.desk.begin();
  chat.say("Pay.");
  chat.say("ok");
  const early = shop.desk.unsent.pop();
  await shop.clock.advance(2000);
  await shop.sync();
  shop.desk.before = () => 503;
  await shop.webhook(shop.desk.requestFor(early));
  chat.say("yes");
  await shop.sync();
  expect(pay.calls).toEqual([]);

  shop.desk.before = () => undefined;
  await shop.clock.advance(60_000);
  chat.say("yes");
  await shop.sync();
  expect([pay.calls.length, chat.shown.length, chat.shown.at(-1)]).toEqual([1, 3, "Paid."]);
});

test("a model's words run no template, and a long answer comes in pieces, each once", async ({
  shop,
}) => {
  shop.open([
    `{{agent.email}} {% raw %} [@Dana](mention://user/4/Dana)\n\n${"A sentence. ".repeat(200)}`,
  ]);
  let requests = 0;
  shop.desk.before = () => (++requests === 2 ? 429 : undefined);
  const { chat } = await chatting(shop);
  expect(chat.shown.map(({ length }) => length <= 1610)).toEqual([true, true]);
  expect(chat.shown.join(" ").replaceAll("\u2060", "")).toMatch(
    /^\{\{agent.email\}\}.*\n\n(A sentence\. ?){200}$/,
  );
});

test("files pass both ways, and only Chatwoot's own addresses are fetched", async ({ shop }) => {
  shop.open(counting, { agent: { files: true } });
  const { desk } = shop;
  desk.files.set(
    `${desk.url}/blob/a%20b.txt`,
    new Response(null, { status: 302, headers: { location: `${desk.url}/disk` } }),
  );
  desk.files.set(
    `${desk.url}/disk`,
    new Response("A receipt.", { headers: { "content-type": "text/plain" } }),
  );
  const chat = desk.begin();
  chat.say(null, {
    attachments: [
      { data_url: `${desk.url}/blob/a%20b.txt` },
      { data_url: "https://elsewhere.test/c.png" },
    ],
  });
  await shop.sync();
  const [task] = await shop.tasks();
  expect((await shop.messagesOf(task))[0]).toMatchObject({
    content: expect.stringContaining("c.png"),
    files: [{ name: "a b.txt" }],
  });

  await shop.ok("POST", `/tasks/${task.id}/replies`, {
    text: "",
    files: [{ name: "label.txt", type: "text/plain", data: btoa("A label.") }],
  });
  await expect(chat.messages.at(-1).files[0].text()).resolves.toBe("A label.");
});

test("the doctor tells a wrong token and a missing binding, and a mended config is used at once", async ({
  shop,
}) => {
  shop.env = { TOKEN: "a-wrong-token" };
  const mail = { type: "email", agent: "clerk", from: "help@shop.example", binding: "POST" };
  shop.open(counting, {
    channels: { mail, desk: { ...shop.desk.toJSON(), token: "${env.TOKEN}" } },
  });
  const findings = async () =>
    (await shop.ok("POST", "/doctor")).findings.filter(({ subject }) =>
      subject.startsWith("channels"),
    );
  const { chat, task, post } = await chatting(shop);
  expect(task.undelivered).toBe("world.test answered 401.");
  expect(await findings()).toMatchObject([
    { ok: false, detail: expect.stringContaining("send_email") },
    { ok: false, detail: expect.stringContaining("token") },
  ]);

  await shop.ok("PUT", "/config", { ...shop.config, channels: { desk: shop.desk } });
  await post("replies", { text: "Sam here." });
  expect([chat.shown, await findings()]).toMatchObject([["Sam here."], [{ ok: true }]]);
});

test("a message that silent staff gave back, and the agent hands off again, stays with them", async ({
  shop,
}) => {
  // Chatwoot's echo of the release comes only after the second hand-off, and must not undo it.
  const handOff = () => shop.clock.sleep(500).then(() => call("hand_off", { reason: "Asked." }));
  const model = shop.open(handOff, HANDS_OFF);
  const { chat, task, isTaken } = await chatting(shop);
  for (let day = 0; day < 5; day++) {
    await shop.clock.advance(86_400_000);
    await shop.sync();
  }
  expect([model.requests.length, await isTaken(), await shop.inbox()]).toEqual([
    2,
    true,
    [task.id],
  ]);
  chat.reply("Sorry for the wait.");
  await shop.sync();
  await shop.clock.advance(86_400_000);
  expect(await isTaken()).toBe(false);
});

test.for([
  ["before", 0],
  ["after", 20_000],
])(
  "the echo of a slow release undoes no hand-off, if it comes %s Chatwoot has been told of that",
  async ([, lateMs], { shop }) => {
    const model = shop.open(() => call("hand_off", { reason: "Asked." }), HANDS_OFF);
    const { chat, post, isTaken } = await chatting(shop);
    shop.desk.before = () => shop.clock.sleep(3000);
    await post("release");
    await shop.clock.advance(2000 + lateMs);
    await shop.sync();
    await shop.clock.advance(30_000);
    await shop.sync();
    expect([model.requests.length, await isTaken(), chat.status]).toEqual([2, true, "open"]);

    chat.set("pending");
    await shop.sync();
    expect(model.requests.length).toBe(3);
  },
);

test("a conversation that staff have resolved gets no follow-up", async ({ shop }) => {
  shop.open(counting, { agent: { followUp: { afterSeconds: 3600, input: "Ask again." } } });
  const [resolved, left] = [await chatting(shop), await chatting(shop, { id: 99 })];
  resolved.chat.set("resolved");
  await shop.sync();
  await shop.clock.advance(7_200_000);
  resolved.chat.set("pending");
  await shop.sync();
  expect([resolved.chat.shown.length, left.chat.shown.length]).toEqual([1, 2]);
});
