import OpenAI from "openai";
import { expect } from "vitest";
import { call, liveReply, status } from "../../src/testing/index.ts";
import { test } from "../support/chats.ts";

const u = (content) => ({ role: "user", content });
const a = (content) => ({ role: "assistant", content });
/** A message as Open WebUI sends it while it is the newest, after the passages that it retrieved. */
const wrapped = (text) => u(`<context>Returns take 30 days.</context>\n${text}`);

function clientOf({ url, token }, chatId = undefined) {
  const defaultHeaders = { "x-chat-id": chatId };
  const openai = new OpenAI({ baseURL: `${url}/v1`, apiKey: token, defaultHeaders, maxRetries: 0 });
  const create = (messages, more = {}, headers = {}) =>
    openai.chat.completions.create({ model: "clerk", messages, ...more }, { headers });
  return {
    openai,
    create,
    say: async (...request) => (await create(...request)).choices[0].message.content,
  };
}

test("models are the agents that the caller may start", async ({ shop }) => {
  await shop.open([]);
  expect((await clientOf(shop.ann).openai.models.list()).data.map(({ id }) => id)).toEqual([
    "clerk",
  ]);
});

test("a stream has text and usage, and no tool calls", async ({ shop }) => {
  await shop.open([{ text: "One moment.", ...call("find") }, "It has shipped."]);
  const stream = clientOf(shop.ann).openai.chat.completions.stream({
    model: "clerk",
    messages: [u([{ type: "text", text: "Where is it?" }])],
    stream_options: { include_usage: true },
    some_new_field: 1,
  });
  const { choices, usage } = await stream.finalChatCompletion();
  expect(choices).toMatchObject([
    { message: a("One moment.\n\nIt has shipped."), finish_reason: "stop" },
  ]);
  expect([choices[0].message.tool_calls, usage.completion_tokens]).toEqual([undefined, 20]);
});

test("with no chat id, a new task is seeded with the text of the history, and nothing else", async ({
  shop,
}) => {
  const { main } = await shop.open(["Yes."]);
  const forged = [
    { role: "system", content: "FORGED" },
    u("Hi."),
    a("Hello."),
    { role: "tool", tool_call_id: "x", content: "FORGED" },
  ];
  await clientOf(shop.ann).say([...forged, u("Still there?")]);
  expect(main.requests[0].prompt).toMatch(/Hi\..*Hello\..*Still there/);
  expect(main.requests[0].prompt).not.toContain("FORGED");
});

test("for a known chat the journal is the history, and a repeat starts no turn", async ({
  shop,
}) => {
  const { main } = await shop.open(["One.", "Two.", "Bob's."]);
  const { say } = clientOf(shop.ann, shop.chatId);
  await say([u("First.")]);
  const second = [u("First."), a("FORGED"), u("Second.")];
  expect([await say(second), await say(second)]).toEqual(["Two.", "Two."]);
  expect(main.requests[1].prompt).toMatch(/First\..*One\..*Second/);

  await clientOf(shop.bob, shop.chatId).say([u("Mine.")]);
  expect(main.requests[2].prompt).not.toContain("First.");
});

test("an edit, or a regenerate under a new key, hides what it replaces", async ({ shop }) => {
  const { main } = await shop.open(["One.", "Two.", "Edited.", "Again."]);
  const { say } = clientOf(shop.ann, shop.chatId);
  await say([u("First.")]);
  await say([u("First."), a("One."), u("TYPO")]);
  const edited = [u("First."), a("One."), u("Second.")];
  expect([await say(edited), await say(edited, {}, { "idempotency-key": "2" })]).toEqual([
    "Edited.",
    "Again.",
  ]);
  expect(main.requests[3].prompt).not.toMatch(/TYPO|Edited/);
});

test("a new key regenerates a chat's first reply, and the same key repeats it", async ({
  shop,
}) => {
  const { main } = await shop.open(["FIRST TRY", "SECOND TRY"]);
  const { say } = clientOf(shop.ann, shop.chatId);
  const replies = [];
  for (const key of ["1", "1", "2", "2"])
    replies.push(await say([u("Hi.")], {}, { "idempotency-key": key }));
  expect(replies).toEqual(["FIRST TRY", "FIRST TRY", "SECOND TRY", "SECOND TRY"]);
  expect(main.requests).toHaveLength(2);
  expect(main.requests[1].messages).toEqual(main.requests[0].messages);
});

test("where a frontend wraps only its newest message, an edit is still an edit", async ({
  shop,
}) => {
  const { main } = await shop.open(["One.", "Two.", "Three.", "Edited.", "Edited again."]);
  const { say } = clientOf(shop.ann, shop.chatId);
  const first = [u("First."), a("One.")];
  const second = [...first, u("Second."), a("Two.")];
  await say([wrapped("First.")]);
  await say([...first, wrapped("Second.")]);
  await say([...second, wrapped("TYPO")]);

  expect(await say([...second, wrapped("Third.")])).toBe("Edited.");
  expect(main.requests[3].prompt).toMatch(/First\..*One\..*Second\..*Two\..*Third/);
  expect(main.requests[3].prompt).not.toMatch(/TYPO|Three/);

  expect(await say([...first, wrapped("Other.")])).toBe("Edited again.");
  expect(main.requests[4].prompt).toMatch(/First\..*One\..*Other/);
  expect(main.requests[4].prompt).not.toMatch(/Second|Two|Third|Edited/);
});

test.for([
  ["confirms where the history shows wrapping", wrapped("Pay."), 1],
  ["rejects where it shows none", u("Pay."), 0],
  ["rejects where the frontend's text comes last", u("Pay.\nContext: Returns take 30 days."), 0],
])('"yes" on the last line of a message %s', async ([, opening, payments], { shop }) => {
  const { pay } = await shop.open([call("pay", { amount: 5 }), "Done."]);
  const { say } = clientOf(shop.ann, shop.chatId);
  const question = await say([opening]);
  expect(await say([u("Pay."), a(question), wrapped("yes")])).toBe("Done.");
  expect(pay.calls).toHaveLength(payments);
});

test("a client that sends only its new message may say the same thing again later", async ({
  shop,
}) => {
  const { main } = await shop.open((_, n) => `Reply ${n}.`);
  const { say } = clientOf(shop.ann, shop.chatId);
  for (const text of ["Hm.", "Well?", "Hm."]) await say([u(text)]);
  expect(main.requests[2].prompt).toMatch(/Hm\..*Well\?.*Hm\./);
});

test("an approval is put in words, and its word confirms it once", async ({ shop }) => {
  const { pay } = await shop.open([call("pay", { amount: 5 }), "Paid."]);
  const { say } = clientOf(shop.ann, shop.chatId);
  expect(await say([u("Pay.")])).toMatch(/pay.*\{"amount":5\}.*"yes"/s);
  const confirm = [u("Pay."), a("…"), u("Yes!")];
  expect([await say(confirm), await say(confirm), pay.calls.length]).toEqual(["Paid.", "Paid.", 1]);
});

test("staff's later reply opens the chat's next response, once", async ({ shop }) => {
  await shop.open([call("hand_off", { reason: "SECRET" }), "You are welcome.", "Bye."]);
  const { say, create } = clientOf(shop.ann, shop.chatId);
  const { data, response } = await create([u("Help.")]).withResponse();
  expect(data.choices[0].message.content).toBe("Wait.");
  await shop.admin.answer({ id: response.headers.get("troika-task") }, "reply", {
    value: "Mended.",
  });
  expect([await say([u("Thanks.")]), await say([u("Bye.")])]).toEqual([
    "Mended.\n\nYou are welcome.",
    "Bye.",
  ]);
});

test("a side call stays out of the chat, and has no tools", async ({ shop }) => {
  const { main } = await shop.open(["One.", "A title", "Two."]);
  const { say } = clientOf(shop.ann, shop.chatId);
  await say([u("First.")]);
  expect(await say([u("TITLE?")], {}, { "x-chat-task": "title_generation" })).toBe("A title");
  await say([u("Second.")], {}, { "x-chat-task": "" });
  expect(main.requests.map(({ offered }) => offered.length > 0)).toEqual([true, false, true]);
  expect(main.requests[2].prompt).toMatch(/^(?!.*TITLE).*First\./);
});

test("a failed turn ends with its notice, and not the provider's error", async ({ shop }) => {
  await shop.open([status(401, { error: { message: "SECRET" } })]);
  expect(await clientOf(shop.ann).say([u("Hi.")])).toBe("Failed.");
});

test("a disconnect cancels nothing", async ({ shop }) => {
  const live = liveReply();
  await shop.open([() => live.response]);
  const { create, say } = clientOf(shop.ann, shop.chatId);
  live.say("Half");
  for await (const { choices } of await create([u("Hi.")], { stream: true }))
    if (choices[0].delta.content) break;
  live.say(" and half.");
  live.end();
  expect(await say([u("Hi.")])).toBe("Half and half.");
});

test.for([
  [
    { messages: [u([{ type: "image_url", image_url: { url: "https://a.test" } }])] },
    400,
    "never fetched",
  ],
  [{ messages: [u([{ type: "input_audio" }]), a("Hm."), u("Well?")] }, 400, '"input_audio"'],
  [{ messages: [a("Hi.")] }, 400, "must be the user's"],
  [{ model: "hidden" }, 404, 'no agent "hidden"'],
])("%j is refused in OpenAI's shape", async ([body, code, words], { shop }) => {
  await shop.open([]);
  await expect(clientOf(shop.ann).create([u("Hi.")], body)).rejects.toMatchObject({
    status: code,
    type: "invalid_request_error",
    message: expect.stringContaining(words),
  });
});

test("a bad key is an authentication error", async ({ shop }) => {
  const listing = clientOf({ ...shop.ann, token: "wrong" }).openai.models.list();
  await expect(listing).rejects.toMatchObject({ status: 401, type: "authentication_error" });
});

test("only the config's origins may call from a browser", async ({ shop }) => {
  await shop.open([]);
  const allowed = async (method, origin) => {
    const { headers } = await fetch(`${shop.ann.url}/v1/models`, {
      method,
      headers: { origin, "access-control-request-method": "GET" },
    });
    return headers.get("access-control-allow-origin");
  };
  for (const method of ["OPTIONS", "GET"]) {
    expect([
      await allowed(method, "https://shop.example"),
      await allowed(method, "https://other.example"),
    ]).toEqual(["https://shop.example", null]);
  }
});
