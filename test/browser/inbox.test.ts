import { expect } from "vitest";
import { call, clerk, flow, liveReply } from "../support/index.ts";
import { accessibilityFaults, conversation, member, press, say, test } from "./browser.ts";

const ANN = { "troika-user": "ann" };
const row = (page) => () => page.getByRole("list", { name: "Conversations" }).innerText();
const head = (page) => () => page.locator(".chat-head").innerText();
const refusal = () => Response.json({ error: { message: "No such model." } }, { status: 404 });

test("a turn that failed is in the Inbox with its cause, until it is dismissed", async ({
  open,
  admin,
  world,
}) => {
  await admin.configure(clerk(world.model(refusal), {}, { tools: ["hand_off"] }));
  const task = await admin.run("clerk", "Where is my parcel?", ANN);
  const page = await open(await member(admin, "Sam"));
  await page.goto(`/console#/inbox/${task.id}`);
  await expect.poll(row(page)).toContain("agent failed");
  await page.getByText("clerk could not go on, and ann waits for a person.").waitFor();
  expect(await conversation(page)()).toMatch(
    /It failed\..*Sent to the Inbox.*ann is told: Sorry.*A person will reply here\./s,
  );
  expect(await accessibilityFaults(page)).toEqual([]);

  await press(page, "Dismiss");
  await expect.poll(conversation(page)).toContain("sam dismissed this from the Inbox");
  await expect.poll(async () => (await admin.ok("GET", "/v1/inbox")).tasks).toEqual([]);
  await page.getByRole("link", { name: "Inspect" }).click();
  await press(page, "Events");
  await page.getByRole("button", { name: /task\.dismissed.*sam dismissed/ }).waitFor();
});

test("a message whose turn a takeover cuts short is unanswered, and a hand-back has it answered", async ({
  page,
  admin,
  world,
}) => {
  const reply = liveReply();
  await admin.configure(clerk(world.model([reply.response, "On Friday."])));
  const task = await admin.start("clerk", "Where is my parcel?", ANN);
  await page.goto(`/console#/inbox/${task.id}`);
  await expect
    .poll(head(page))
    .toContain(
      "Take over ends clerk's turn, and undoes nothing. If you hand back without a reply, clerk answers ann.",
    );
  await press(page, "Take over");
  await expect.poll(head(page)).toContain("With you. clerk is silent. ann waits for a reply.");
  await expect.poll(row(page)).toContain("unanswered");
  await press(page, "Hand back");
  await page.getByText("Nobody has replied to ann, so it will answer them.").waitFor();
  await press(page, "Hand it back");
  await expect.poll(conversation(page)).toContain("On Friday.");
  await expect.poll(head(page)).toContain("Take over silences clerk until you hand back.");
});

test("a takeover leaves an approval open, and says so first", async ({ page, admin, world }) => {
  const pay = world.service({}, { effect: "write", approval: "staff" });
  await admin.configure(clerk(world.model([call("pay"), "Paid."]), { pay }));
  const task = await admin.run("clerk", "Pay.", ANN);
  await page.goto(`/console#/inbox/${task.id}`);
  await expect.poll(head(page)).toMatch(/clerk waits for staff.*The approval stays open\./s);
  await press(page, "Take over");
  await expect.poll(head(page)).toContain("With you.");
  await press(page, "Approve");
  await expect.poll(() => pay.calls).toHaveLength(1);
});

test("a graph is suspended with its question open, and a cancel says what it drops", async ({
  page,
  admin,
}) => {
  const nodes = { first: { human: "Which size?", next: "second" }, second: { human: "And when?" } };
  await admin.configure({ graphs: flow(nodes) });
  const ann = await admin.as("ann");
  const task = await admin.run("flow", "Go.", ANN);
  await page.goto(`/console#/inbox/${task.id}`);
  await expect
    .poll(head(page))
    .toContain(
      "Take over suspends flow until you hand back, and undoes nothing. The question stays open.",
    );
  await press(page, "Take over");
  await expect.poll(head(page)).toContain("With you. flow is suspended.");
  await admin.answer(task, "reply", { value: "Small." });
  await ann.say(task, "Hello?");
  await expect.poll(head(page)).toContain("ann waits for a reply.");

  await page.getByRole("link", { name: "Inspect" }).click();
  await press(page, "Cancel");
  await press(page, "Cancel and drop");
  await expect.poll(conversation(page)).toMatch(/messages were withdrawn.*Cancelled/s);
});

test("a message that a guard could not check is shown as held", async ({ page, admin, world }) => {
  const guards = [{ model: "main", criteria: "It is about the shop.", reply: "Only the shop." }];
  await admin.configure(clerk(world.model(refusal), {}, { guards }));
  await page.reload();
  await say(page, "Hello.");
  await expect
    .poll(conversation(page))
    .toMatch(/is held for the next turn\. A guard could not check.*is told: Sorry/s);
});

test("staff see why a call and a reply were refused, and how much of a cap is used", async ({
  page,
  admin,
  world,
}) => {
  const caps = { customer: { amount: "${args.amount}", max: 200, over: "ask" } };
  const require = [{ rule: "args.amount < 900", message: "That is more than the order." }];
  const refund = world.service({}, { effect: "write", approval: "none", require, caps });
  const refunds = [999, 150].map((amount) => call("refund", { amount }));
  const main = world.model([...refunds, "I guarantee it.", call("refund", { amount: 60 })]);
  const outputGuards = [{ rule: "!text.contains('guarantee')", message: "Promise nothing." }];
  await admin.configure(clerk(main, { refund }, { outputGuards }));
  const task = await admin.run("clerk", "Refund me.", ANN);
  await page.goto(`/console#/inbox/${task.id}`);
  await page.getByText("150 of 200 used").waitFor();
  expect(await conversation(page)()).toMatch(
    /refund was refused\. That is more than the order.*not shown.*Promise nothing.*60 would pass it/s,
  );
  expect(await accessibilityFaults(page)).toEqual([]);
});
