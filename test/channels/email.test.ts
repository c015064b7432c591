import { expect } from "vitest";
import { call } from "../../src/testing/index.ts";
import { test } from "../support/hosted.ts";
import { SHOP } from "../support/post-office.ts";
import { counting, refunding, refundTool } from "../support/scripts.ts";

const [ANN, EVE] = ["ann@customer.example", "eve@customer.example"];
const textsTo = ({ post }, address) => post.sentTo(address).map(({ text }) => text);

const PNG = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");
const withFiles = ({ post }, text, attachments) => post.letter(ANN, text, { attachments });

test("a mail is answered once, in its thread, and only a reply with the token goes on", async ({
  shop,
}) => {
  const main = shop.open(counting, {
    agent: { instructions: "Verified: ${user.claims.emailVerified}." },
  });
  const { post } = shop;
  const opening = post.letter(ANN, "Where is it?");
  const first = await shop.exchange(opening);
  expect(await shop.exchange(opening)).toBeUndefined();
  const reply = post.replyTo(first, "And the lid?", { to: first.replyTo.toUpperCase() });
  const second = await shop.exchange(reply);
  await shop.exchange(post.replyTo(first, "Another matter.", { to: SHOP }));

  expect(first).toMatchObject({
    from: SHOP,
    subject: "Re: My order",
    headers: { "In-Reply-To": opening.id, "Auto-Submitted": "auto-replied" },
  });
  expect(second.headers.References).toBe([opening.id, first.id, reply.id].join(" "));
  expect(main.requests.map(({ messages }) => messages.map(({ content }) => content))).toEqual([
    ["Verified: false.", "My order\n\nWhere is it?"],
    ["Verified: true.", "My order\n\nWhere is it?", "Answer 1.", "And the lid?"],
    ["Verified: false.", "Re: My order\n\nAnother matter."],
  ]);
  const tasks = await shop.tasks("search=ANN@customer.example&channel=mail");
  expect(tasks).toMatchObject([{ channel: "mail", contact: ANN }, { contact: ANN }]);
  expect((await shop.messagesOf(tasks[0]))[2].original).toContain("> Answer 1.");
});

test("a yes approves only from the thread's address, and only the ask that it replies to", async ({
  shop,
}) => {
  const refund = refundTool(shop);
  shop.open(refunding, { tools: { refund } });
  const { post } = shop;
  const greeting = await shop.exchange(post.letter(ANN, "Hello."));
  const asked = await shop.exchange(post.replyTo(greeting, "Return A-1"));
  expect(asked.text).toBe('Refund A-1? Reply "yes" to confirm.');
  expect(await shop.exchange(post.replyTo(asked, "yes", { from: EVE }))).toBeUndefined();
  const [task] = await shop.tasks();
  expect((await shop.messagesOf(task)).at(-1)).toMatchObject({
    note: true,
    content: expect.stringContaining(EVE),
  });
  expect(await shop.inbox()).toEqual([task.id]);

  const again = await shop.exchange(post.replyTo(greeting, "yes"));
  expect([again.text, refund.calls]).toEqual([asked.text, []]);
  const yes = post.replyTo(again, "Yes, please.\n\nBest regards,\nAnn", {
    headers: { From: `Ann Archer <${ANN}>` },
  });
  for (const letter of [yes, yes]) await shop.mail(letter);
  expect(refund.calls).toHaveLength(1);
});

test.for([
  [{ headers: { "Auto-Submitted": "auto-generated" } }],
  [{ headers: { Precedence: "bulk" } }],
  [{ headers: { "X-Failed-Recipients": EVE } }],
  [{ headers: { From: SHOP.replace("@", "+loop@") } }],
  [{ sender: "" }],
])("the mail %j starts nothing", async ([more], { shop }) => {
  shop.open(counting);
  expect([await shop.exchange(shop.post.letter(ANN, "Away.", more)), await shop.tasks()]).toEqual([
    undefined,
    [],
  ]);
});

test("a responder that hides what it is gets perDay replies, and then staff get its task", async ({
  shop,
}) => {
  shop.open(counting, { mail: { perDay: 3 } });
  let mail = await shop.exchange(shop.post.letter(ANN, "Hello."));
  while (mail) mail = await shop.exchange(shop.post.replyTo(mail, "I am away."));
  await shop.clock.advance(2 * 86_400_000);

  const [task] = await shop.tasks();
  expect([shop.post.sent.length, task.undelivered, await shop.inbox()]).toEqual([
    3,
    expect.stringContaining("today, which is 3"),
    [task.id],
  ]);
  await shop.ok("POST", `/tasks/${task.id}/replies`, { text: "Sam here." });
  expect([shop.post.sent.at(-1).text, await shop.inbox()]).toEqual(["Sam here.", []]);
});

test("one address begins only perHour threads, and its server is told to try later", async ({
  shop,
}) => {
  shop.open(counting, { visitors: { daily: { modelCalls: 100 }, perHour: 1 } });
  const [first, second] = ["One.", "Two."].map((text) => shop.post.letter(ANN, text));
  expect([await shop.mail(first), await shop.mail(second)]).toEqual(["taken", "later"]);
  await shop.clock.advance(3_600_000);
  expect(await shop.mail(second)).toBe("taken");
});

test("replies keep their order through an outage and a crash, and staff are told of the delay", async ({
  shop,
}) => {
  shop.open(counting);
  shop.post.before = () => "E_INTERNAL_SERVER_ERROR";
  await shop.mail(shop.post.letter(ANN, "Hello."));
  const [task] = await shop.tasks();
  for (const text of ["One.", "Two."]) await shop.ok("POST", `/tasks/${task.id}/replies`, { text });
  await shop.clock.advance(20 * 60_000);
  expect([(await shop.messagesOf(task))[1].undelivered, await shop.inbox()]).toEqual([
    expect.stringContaining("still being tried"),
    [task.id],
  ]);

  shop.post.before = () => undefined;
  for (const object of shop.platform.allObjects) object.crash();
  await shop.clock.advance(3_600_000);
  expect([textsTo(shop, ANN), await shop.inbox()]).toEqual([["Answer 1.", "One.", "Two."], []]);
  expect((await shop.messagesOf(task))[1].undelivered).toBeUndefined();
});

test("a mail that Cloudflare refuses for good is marked, until staff dismiss it", async ({
  shop,
}) => {
  shop.open(counting);
  shop.post.before = () => "E_RECIPIENT_SUPPRESSED";
  await shop.mail(shop.post.letter(ANN, "Hello."));
  const [task] = await shop.tasks();
  expect(task.undelivered).toContain("E_RECIPIENT_SUPPRESSED");
  await shop.ok("POST", `/tasks/${task.id}/dismiss`);
  expect(await shop.inbox()).toEqual([]);
});

test("nobody's words add a header or markup, and long headers are cut to what Cloudflare takes", async ({
  shop,
}) => {
  shop.open([
    '**Hi** <img src=x onerror="a()"> [Pay](javascript:a()) [Bank](https://evil.example/") ![x](https://evil.example/p.png)',
  ]);
  const subject = `=?utf-8?B?${btoa(`Hi\r\nBcc: ${EVE}\r\n${"x".repeat(2000)}`)}?=`;
  const References = Array.from(
    { length: 300 },
    (_, n) => `<${String(n).repeat(60)}@customer.example>`,
  ).join("\r\n ");
  const { html, headers } = await shop.exchange(
    shop.post.letter(ANN, "Hello.", { subject, headers: { References } }),
  );

  expect(html.match(/<\w+/g)).toEqual(["<p", "<strong", "<a", "<a"]);
  expect(html).toContain('Bank (<a href="https://evil.example/%22">');
  expect(html).not.toContain('href="javascript');
  expect(headers.References.split(" ")).toHaveLength(7);
});

test("files come in and go out, a logo is passed over, and what cannot be carried is named", async ({
  shop,
}) => {
  const main = shop.open(counting, { agent: { files: true } });
  await shop.mail(
    withFiles(shop, "It broke.", [
      ["photo.png", "image/png", PNG],
      ["logo.png", "image/png", PNG, "Content-ID: <logo>\r\n"],
      ["sums.xlsx", "application/zip", PNG.subarray(4)],
    ]),
  );
  const [task] = await shop.tasks();
  expect((await shop.messagesOf(task))[0].files).toMatchObject([{ name: "photo.png" }]);
  expect(main.requests[0].prompt).toMatch(/sums\.xlsx.*could not be read/);

  const files = [PNG, Buffer.concat([PNG, Buffer.alloc(4_000_000)])].map((data) => ({
    name: "label\r\n.png",
    type: "image/png",
    data: data.toString("base64"),
  }));
  await shop.ok("POST", `/tasks/${task.id}/replies`, { text: "Your label.", files });
  expect(shop.post.sent.at(-1).attachments).toMatchObject([{ content: PNG }]);
  expect((await shop.messagesOf(task)).at(-1).undelivered).toContain("did not fit");
});

test("staff get the files that an agent does not take, and words are masked", async ({ shop }) => {
  const main = shop.open(counting, { redactInput: ["card"] });
  await shop.mail(
    withFiles(shop, "It is 4242424242424242.\n\n-- \nAnn 4242424242424242", [
      ["photo.png", "image/png", PNG],
    ]),
  );
  const messages = await shop.messagesOf((await shop.tasks())[0]);
  expect(messages[1]).toMatchObject({ note: true, files: [{ name: "photo.png" }] });
  expect(main.requests[0].prompt).toContain("passed to staff");
  expect(shop.platform.allObjects.map((object) => object.contents()).join()).not.toContain(
    "42424242",
  );
});

test("a thread is told of a wait once, of a failure, and of a question's choices, and a fork tells it nothing", async ({
  shop,
}) => {
  const script = [
    call("ask_user", { question: "Which?", choices: ["Red", "Blue"] }),
    call("refund", { order: "A-1" }),
    () => new Response("No.", { status: 400 }),
  ];
  shop.open(script, {
    tools: { refund: refundTool(shop, "staff") },
    agent: { tools: ["refund", "ask_user"] },
    notices: { waiting: "Wait.", failed: "Failed." },
  });
  await shop.exchange(
    shop.post.replyTo(await shop.exchange(shop.post.letter(ANN, "Hello.")), "Red"),
  );
  const [task] = await shop.tasks();
  await shop.ok("POST", `/tasks/${task.id}/replies`, { text: "A note.", note: true });
  await shop.ok("POST", `/tasks/${task.id}/asks/${task.asks[0].id}`, { decision: "approve" });
  await shop.ok("POST", `/tasks/${task.id}/fork`, { seq: 4 });
  expect(textsTo(shop, ANN)).toEqual(["Which?\n\n- Red\n- Blue", "Wait.", "Failed."]);
});

test("a blocked sender gets nothing, and a reply to an erased thread begins another", async ({
  shop,
}) => {
  const main = shop.open(counting);
  const first = await shop.exchange(shop.post.letter(ANN, "SECRET"));
  const [{ user }] = await shop.tasks();
  await shop.ok("POST", `/users/${user}/block`);
  expect(await shop.exchange(shop.post.replyTo(first, "Well?"))).toBeUndefined();
  await shop.ok("DELETE", `/users/${user}`);
  expect(shop.platform.allObjects.map((object) => object.contents()).join()).not.toMatch(
    /SECRET|ann@/,
  );
  await shop.exchange(shop.post.replyTo(first, "Still there?"));
  expect(main.requests.map(({ prompt }) => prompt.includes("SECRET"))).toEqual([true, false]);
});

test.for([
  ["with no From", { headers: { From: "undisclosed:;" } }, "no From address"],
  ["nested without end", { headers: { "Content-Type": "text/html" } }, "nested"],
])("a mail %s is rejected with its cause", async ([, more, cause], { shop }) => {
  shop.open(counting);
  expect(await shop.mail(shop.post.letter(ANN, "<div>".repeat(500), more))).toContain(cause);
});

test("a user who has left is mailed once they confirm, until they stop it", async ({ shop }) => {
  shop.open([call("refund", { order: "A-1" }), "Refunded."], {
    mail: { notify: true },
    tools: { refund: refundTool(shop, "staff") },
  });
  const ann = await shop.tokenFor("ann");
  const { id } = await shop.ok("POST", "/tasks", { agent: "clerk", input: "Refund it." }, ann);
  const reply = (text) => shop.ok("POST", `/tasks/${id}/replies`, { text });
  for (const _twice of [1, 2])
    await shop.ok("POST", `/tasks/${id}/notify`, { email: " Ann@Customer.example" }, ann);
  const [link] = /https:\S+/.exec(shop.post.sent[0].text);
  const press = (action, to = link) =>
    shop.webhook(new Request(to, { method: "POST", body: `action=${action}` }));
  expect(await shop.webhook(new Request(link))).toBe(200);
  await reply("Too early.");
  expect([await press("confirm", `${link.slice(0, -1)}-`), await press("confirm")]).toEqual([
    404, 200,
  ]);

  const task = await shop.ok("GET", `/tasks/${id}`);
  await shop.ok("POST", `/tasks/${id}/asks/${task.asks[0].id}`, { decision: "approve" });
  expect((await shop.ok("GET", `/tasks/${id}`, undefined, ann)).notify).toEqual({
    email: ANN,
    isConfirmed: true,
  });
  await shop.mail(shop.post.replyTo(shop.post.sent.at(-1), "Thanks!"));
  expect([(await shop.messagesOf(task)).at(-1).note, await shop.inbox()]).toEqual([true, [id]]);
  await press("stop");
  await reply("Too late.");
  expect(textsTo(shop, ANN).slice(1)).toEqual([
    `Refunded.\n\nTo get no more of these mails: ${link}`,
  ]);
});

test("a user who has left is mailed the answer when staff let their ask expire", async ({
  shop,
}) => {
  shop.open([call("refund", { order: "A-1" }), "Nobody could approve it."], {
    mail: { notify: true },
    tools: { refund: refundTool(shop, "staff") },
    askTimeoutSeconds: 3600,
  });
  await subscribed(shop);
  await shop.clock.advance(7_200_000);
  expect(textsTo(shop, ANN).at(-1)).toContain("Nobody could approve it.");
});

async function subscribed(shop) {
  const ann = await shop.tokenFor("ann");
  const task = await shop.ok("POST", "/tasks", { agent: "clerk", input: "Refund it." }, ann);
  await shop.ok("POST", `/tasks/${task.id}/notify`, { email: ANN }, ann);
  await shop.webhook(new Request(/https:\S+/.exec(shop.post.sent[0].text)[0], { method: "POST" }));
  return { task, ann };
}

test("a user who has left is mailed an approval, which only the chat can give", async ({
  shop,
}) => {
  const [refund, rebook] = [refundTool(shop, "staff"), refundTool(shop)];
  shop.open([call("refund", { order: "A-1" }), call("rebook", { order: "B-2" }), "Done."], {
    mail: { notify: true },
    tools: { refund, rebook },
  });
  const { task, ann } = await subscribed(shop);
  await shop.decide(task, "approve");
  expect(textsTo(shop, ANN).slice(1)).toEqual([
    expect.stringMatching(/^Refund B-2\?\n\nPlease go back to the chat/),
  ]);
  await shop.mail(shop.post.replyTo(shop.post.sent.at(-1), "yes"));
  expect([rebook.calls.length, (await shop.messagesOf(task)).at(-1).note]).toEqual([0, true]);
  await shop.decide(task, "approve", undefined, ann);
  expect(rebook.calls.length).toBe(1);
});

test("a user who has left is mailed a question, though staff have decided nothing", async ({
  shop,
}) => {
  const question = call("ask_user", { question: "Which order?" });
  shop.open([() => shop.clock.sleep(20_000).then(() => question)], {
    mail: { notify: true },
    agent: { tools: ["ask_user"] },
  });
  await subscribed(shop);
  await shop.clock.advance(60_000);
  expect(textsTo(shop, ANN).slice(1)).toEqual([
    expect.stringMatching(/^Which order\?\n\nPlease go back to the chat/),
  ]);
});

test("a claim clears the visitor's address, and a task takes only a few", async ({ shop }) => {
  shop.open(counting, { mail: { notify: true } });
  const { token } = await shop.ok("POST", "/visitors", {});
  const { id } = await shop.ok("POST", "/tasks", { agent: "clerk", input: "Hi." }, token);
  const statuses = [];
  for (const name of "abcd")
    statuses.push(
      (await shop.send("POST", `/tasks/${id}/notify`, { email: name + EVE }, token)).status,
    );
  expect(statuses).toEqual([200, 200, 200, 409]);
  const confirm = () =>
    shop.webhook(new Request(/https:\S+/.exec(shop.post.sent.at(-1).text)[0], { method: "POST" }));
  await confirm();
  await shop.ok("POST", `/tasks/${id}/claim`, { visitorToken: token }, await shop.tokenFor("ann"));
  await shop.ok("POST", `/tasks/${id}/replies`, { text: "For Ann alone." });
  expect([await confirm(), shop.post.sent.length]).toEqual([404, 3]);
});
