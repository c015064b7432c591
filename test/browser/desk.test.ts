import { expect } from "vitest";
import { call, clerk, flow } from "../support/index.ts";
import { accessibilityFaults, conversation, member, press, say, test } from "./browser.ts";

const rows = (page) => page.getByRole("list", { name: "Conversations" }).getByRole("link");
const users = (page) => () => rows(page).locator("bdi").allInnerTexts();

/** A graph that asks staff before it pays each of the amounts that it is given. */
async function payments(admin, world) {
  const pay = world.service({}, { effect: "write", approval: "staff" });
  const graphs = flow({ each: { map: "${input}", do: { tool: "pay" } } });
  await admin.configure({ tools: { pay }, graphs });
  const ask = (user, ...payments) => admin.run("flow", payments, { "troika-user": user });
  return { pay, ask };
}

/** Listens in a page as a customer's own frontend would, and gives what that has been told. */
async function listenAs(customer, task, page) {
  await page.evaluate(
    ([token, id]) => {
      const url = `ws://${location.host}/v1/tasks/${id}/socket`;
      window.heard = [];
      new WebSocket(url, ["troika", `bearer.${token}`]).onmessage = ({ data }) => {
        const { message } = JSON.parse(data);
        if (message) window.heard.push(`${message.name ?? message.author}: ${message.content}`);
      };
    },
    [customer.token, task.id],
  );
  return () => page.evaluate("heard");
}

test("two staff and a customer share a chat: a hand-off, a note, a change of hands, and back", async ({
  open,
  admin,
  world,
  running,
}) => {
  const main = world.model([call("hand_off", { reason: "She wants a person." }), "On Friday."]);
  await admin.configure(clerk(main, {}, { tools: ["hand_off"] }));
  const [sam, kim] = [
    await open(await member(admin, "Sam")),
    await open(await member(admin, "Kim")),
  ];
  const ann = await admin.as("ann");
  const task = await ann.run("clerk", "A person, please.");
  const frontend = await running.browser.newPage();
  await frontend.goto(`${admin.url}/console`);
  const heard = await listenAs(ann, task, frontend);

  await expect.poll(() => sam.title()).toBe("(1) Overview · Troika");
  for (const page of [sam, kim]) {
    await page.getByRole("link", { name: /^Inbox/ }).click();
    await rows(page).click();
    await page.getByRole("article").getByText("She wants a person.").waitFor();
  }
  expect(await accessibilityFaults(sam)).toEqual([]);
  await kim.getByLabel("Message to the user").fill("Hello, I am Ki");
  await say(sam, "Sam here.");
  await kim.getByText("With Sam. clerk is silent.").waitFor();
  expect(await kim.getByLabel("Message to the user").inputValue()).toBe("Hello, I am Ki");

  await ann.say(task, "When does it come?");
  await expect.poll(conversation(sam)).toContain("When does it come?");
  await press(kim, "Note");
  await kim.getByLabel("Note for staff").fill("She is a regular.");
  await press(kim, "Add note");
  await expect.poll(conversation(sam)).toMatch(/Kim, note for staff\s+She is a regular/);
  expect(await accessibilityFaults(kim)).toEqual([]);

  await press(sam, "Mine");
  await expect.poll(users(sam)).toEqual(["ann"]);
  await press(kim, "Take over");
  await press(kim, "Take it");
  await sam.getByText("With Kim. clerk is silent.").waitFor();
  expect(main.requests).toHaveLength(1);
  await press(kim, "Hand back");
  await kim.getByLabel(/Anything to tell it/).fill("It ships on Friday.");
  await press(kim, "Hand it back");

  await expect
    .poll(heard)
    .toEqual([
      "user: A person, please.",
      "Sam: Sam here.",
      "user: When does it come?",
      "agent: On Friday.",
    ]);
  expect(JSON.stringify(main.requests[1])).toContain("It ships on Friday.");
  expect(JSON.stringify(main.requests[1])).not.toContain("regular");
  await frontend.close();
});

test("a second click on Approve decides nothing, in this chat or another", async ({
  page,
  admin,
  world,
}) => {
  const { pay, ask } = await payments(admin, world);
  const first = await ask("ann", { amount: 1 }, { amount: 2 });
  await ask("bob", { amount: 3 });
  await page.clock.install();
  await page.goto(`/console#/inbox/${first.id}`);
  const approve = page.getByRole("button", { name: "Approve" });
  await approve.click({ trial: true });
  const { x, y } = await approve.boundingBox();

  await page.clock.pauseAt(Date.now() + 5000);
  await page.mouse.click(x + 5, y + 5);
  await expect.poll(() => pay.calls.length).toBe(1);
  await admin.rest(first);
  await page.clock.runFor(300);
  await page.mouse.click(x + 5, y + 5);
  await page.clock.resume();
  await page.getByRole("definition").getByText("2").waitFor();
  await approve.click({ trial: true });
  expect(pay.calls.map(({ body }) => body)).toEqual([{ amount: 1 }]);
});

test("no row moves under the pointer, and a long list stays live", async ({
  page,
  admin,
  world,
}) => {
  const { ask } = await payments(admin, world);
  const names = Array.from({ length: 51 }, (_, index) => `u${index}`);
  const tasks = [];
  for (const name of names) tasks.push(await ask(name, { amount: 1 }));
  await page.goto("/console#/inbox");
  await press(page, "Show more");
  await expect.poll(users(page)).toEqual(names);

  await rows(page).nth(1).hover();
  await admin.answer(tasks[0], "approve");
  await ask("late", { amount: 1 });
  await expect.poll(() => rows(page).first().innerText()).toContain("left this list");
  await expect.poll(users(page)).toEqual([...names, "late"]);
  await page.mouse.move(900, 400);
  await expect.poll(users(page)).toEqual([...names.slice(1), "late"]);
});

test("an amount after a long memo is in view, and all of the memo can be read", async ({
  page,
  admin,
  world,
}) => {
  const { ask } = await payments(admin, world);
  const task = await ask("ann", { memo: `${"word ".repeat(2000)}THE END`, amount: 9999 });
  await page.goto(`/console#/inbox/${task.id}`);
  const card = page.getByRole("article");
  const [amount, frame] = [await card.getByText("9999").boundingBox(), await card.boundingBox()];
  expect(amount.y + amount.height).toBeLessThan(frame.y + frame.height);
  await card.getByRole("button", { name: /^Show all/ }).click();
  expect(await card.innerText()).toContain("THE END");
  await press(card, "Show JSON");
  expect(await card.innerText()).toContain('"amount": 9999');
});

test("half a reply outlasts a link, a reload and a refused token, and a colleague who answers first", async ({
  open,
  admin,
}) => {
  const nodes = { first: { human: "Which size?", next: "second" }, second: { human: "And when?" } };
  await admin.configure({ graphs: flow(nodes) });
  const task = await admin.run("flow", "Go.", { "troika-user": "ann" });
  const [sam, kim] = [await member(admin, "Sam"), await member(admin, "Kim")];
  const page = await open(sam);
  await page.goto(`/console#/inbox/${task.id}`);
  await page.getByLabel("Your reply").fill("The large o");
  await page.getByRole("link", { name: "Inspect" }).click();
  await page.goBack();

  await page.route("**/v1/me", (route) => route.fulfill({ status: 401 }), { times: 1 });
  await page.reload();
  await page.getByLabel("Admin key or staff token").fill(sam.token);
  await press(page, "Sign in");
  expect(await page.getByLabel("Your reply").inputValue()).toBe("The large o");

  await kim.answer(task, "reply", { value: "Small." });
  const closed = page.getByRole("article", { name: "Closed ask" });
  await closed.getByText("Kim answered the question").waitFor();
  expect(await closed.getByRole("textbox").inputValue()).toBe("The large o");
  await press(closed, "Show the next of 1");
  await page.getByText("And when?").waitFor();
  expect(await page.getByLabel("Your reply").inputValue()).toBe("");
});

test("in a customer's chat staff speak as staff, on any page", async ({ open, admin, world }) => {
  const main = world.model([call("ask_user", { question: "Which order?" }), "Thanks."]);
  await admin.configure(clerk(main, {}, { tools: ["ask_user"] }));
  const task = await admin.run("clerk", "Hello.", { "troika-user": "ann" });
  const page = await open(await member(admin, "Sam"));
  await page.goto(`/console#/chat/${task.id}`);
  await say(page, "I will look.");
  await page.getByText("This is for ann.").waitFor();
  await page.getByLabel("Your reply").fill("A-1.");
  await press(page.getByRole("article"), "Reply");
  await expect.poll(conversation(page)).toContain("Thanks.");
  const { messages } = await admin.ok("GET", `/v1/tasks/${task.id}/messages`);
  const bySam = messages.filter(({ author }) => author === "staff").map(({ content }) => content);
  expect(bySam).toEqual(["I will look.", "A-1."]);
});

test("a new ask is told of by a notification, if the tab is not in use", async ({
  page,
  admin,
  world,
}) => {
  const { ask } = await payments(admin, world);
  await page.addInitScript(() => {
    document.hasFocus = () => false;
    window.told = [];
    window.Notification = class extends EventTarget {
      static permission = "granted";
      constructor(title) {
        super();
        window.told.push(title);
      }
    };
  });
  await ask("ann", { amount: 1 });
  await expect.poll(() => page.title()).toMatch(/^\(1\)/);
  await page.reload();
  await expect.poll(() => page.title()).toMatch(/^\(1\)/);
  await ask("bob", { amount: 1 });
  await expect.poll(() => page.evaluate("told")).toEqual(["bob waits for staff"]);
});
