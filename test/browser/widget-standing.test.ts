// What a customer is told while they have no answer, and how they learn that they have one.

import { expect } from "vitest";
import { call, clerk, liveReply, status } from "../support/index.ts";
import { accessibilityFaults, conversation, member, press, say } from "./browser.ts";
import { opened, test } from "./site.ts";

const OPEN = { visitors: true, tools: ["hand_off"] };
const latestTask = async (admin) => (await admin.ok("GET", "/v1/tasks?limit=1")).tasks[0];

test("a masked message shows once, and hides no notice, which is in the tenant's words", async ({
  site,
  world,
}) => {
  const main = world.model([status(400), "Noted."]);
  const notices = { failed: "Our assistant is unwell." };
  await site.configure({ ...clerk(main, {}, { visitors: true }), notices, redactInput: ["card"] });
  const page = await opened(site);
  await say(page, "My card is 4242 4242 4242 4242.");
  await page.getByText("Our assistant is unwell.").waitFor();
  expect((await conversation(page)()).match(/My card|4242 4242/g)).toEqual(["My card"]);
  await press(page, "Try again");
  await expect.poll(conversation(page)).toMatch(/^(?!.*unwell).*Noted/s);
});

test("after half a minute of silence there is word, and a person can be asked for", async ({
  site,
  page: desk,
  admin,
  world,
}) => {
  const reply = liveReply();
  const config = clerk(world.model([reply.response]), {}, OPEN);
  await site.configure({ ...config, desk: { open: "false" } });
  await site.context.clock.install();
  const page = await opened(site);
  await say(page, "Is anybody there?");
  await page.getByRole("img", { name: "The assistant is working" }).waitFor();
  expect(await conversation(page)()).not.toContain("longer than usual");
  await page.clock.fastForward(30_000);
  await page.getByText("This is taking longer than usual.").waitFor();
  await press(page, "Talk to a person");
  await expect.poll(conversation(page)).toMatch(/A person has been asked\s+The desk is closed/);
  expect(await accessibilityFaults(page)).toEqual([]);

  await desk.goto(`/console#/inbox/${(await latestTask(admin)).id}`);
  await desk.getByLabel("Why it is in the Inbox").getByText("asked for a person.").waitFor();
});

test("a reply from staff who do not take over ends the wait, until the customer writes", async ({
  site,
  admin,
  world,
}) => {
  await site.configure(clerk(world.model([call("hand_off", { reason: "Asked." })]), {}, OPEN));
  const page = await opened(site);
  await say(page, "A person, please.");
  await page.getByText("A person has been asked").waitFor();
  const { id } = await latestTask(admin);
  await admin.ok("POST", `/v1/tasks/${id}/replies`, { text: "Which order?" });
  await expect.poll(conversation(page)).toContain("Which order?");
  expect(await conversation(page)()).not.toContain("has been asked");

  // The server's notice is as new as the reply only once the task has been read again.
  const read = page.waitForResponse(`**/v1/tasks/${id}`);
  await page.reload();
  await (await read).finished();
  await expect.poll(conversation(page)).toContain("Which order?");
  expect(await conversation(page)()).not.toMatch(/will appear here|has been asked/);

  await say(page, "The kettle.");
  await expect.poll(conversation(page)).toMatch(/kettle.*will appear here.*has been asked/s);
});

test("a customer who asks for a person after a reply from staff is told of the wait", async ({
  site,
  admin,
  world,
}) => {
  await site.configure(clerk(world.model(["Noted."]), {}, OPEN));
  const page = await opened(site);
  await say(page, "Hi.");
  await expect.poll(conversation(page)).toContain("Noted.");
  await admin.ok("POST", `/v1/tasks/${(await latestTask(admin)).id}/replies`, { text: "Sorry." });
  await expect.poll(conversation(page)).toContain("Sorry.");
  await page.getByRole("button", { name: "This did not help" }).first().click();
  await press(page, "Talk to a person");
  await page.getByText("A person has been asked").waitFor();
});

test("a blocked customer is told so, and keeps their words", async ({ site, admin, world }) => {
  await site.configure(clerk(world.model(["Noted."]), {}, OPEN));
  const page = await opened(site);
  await say(page, "Hi.");
  await expect.poll(conversation(page)).toContain("Noted.");
  await admin.ok(
    "POST",
    `/v1/users/${encodeURIComponent((await latestTask(admin)).user)}/block`,
    {},
  );
  await page.getByText("This chat is not available to you.").waitFor();
  await say(page, "Why?");
  await expect.poll(() => page.getByLabel("Message").inputValue()).toBe("Why?");
  expect(await page.getByRole("alert").innerText()).toMatch(/contact us another way\.\s*$/);
});

test("a customer who must sign in is led to the page's sign-in, and told when it has ended", async ({
  site,
  admin,
  world,
}) => {
  await site.configure(clerk(world.model(["Noted."])));
  await site.context.addInitScript(
    (token) => {
      window.troikaSettings = {
        getToken: () => window.token,
        onSignIn: () => Object.assign(window, { token }),
      };
    },
    (await admin.as("uma")).token,
  );
  const page = await opened(site);
  await page.getByText("Please sign in to use the chat.").waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  await press(page, "Sign in");
  await press(page, "Open the chat");
  await say(page, "Hi.");
  await expect.poll(conversation(page)).toContain("Noted.");

  await page.evaluate(() => Object.assign(window, { token: "ended" }).troika.refresh());
  await page.getByText("You are no longer signed in.").waitFor();
  await press(page, "Sign in");
  await press(page, "Open the chat");
  await expect.poll(conversation(page)).toContain("Noted.");
});

test("a list of chats that cannot be had offers another try", async ({ site, world }) => {
  await site.configure(clerk(world.model([]), {}, OPEN));
  // The widget would otherwise try again by itself.
  await site.context.addInitScript(() => Object.assign(window, { setTimeout: () => 1 }));
  await site.context.route("**/v1/tasks?*", (route) => route.abort());
  const page = await opened(site);
  await press(page, "Earlier chats");
  await page.locator(".chats").getByText("The chat cannot be reached").waitFor();
  await site.context.unrouteAll();
  await press(page, "Try again");
  await page.getByText("There are no earlier chats.").waitFor();
});

test("a wait is told in Chinese", async ({ site, world }) => {
  await site.configure(clerk(world.model([call("hand_off", { reason: "Asked." })]), {}, OPEN));
  const page = await site.visit('data-lang="zh-CN"');
  await page.evaluate(() => window.troika.send("转人工"));
  await expect.poll(conversation(page)).toMatch(/回复会显示在这里。\s+已为您呼叫人工客服/);
  expect(await conversation(page)()).not.toMatch(/[a-z]/i);
});

test("a reply in an earlier chat shows beside the launcher and in the list, and the page hears of it", async ({
  site,
  admin,
  world,
}) => {
  await site.configure(clerk(world.model(["One.", "Two."]), {}, OPEN));
  await site.context.clock.install();
  await site.context.addInitScript(() => {
    window.heard = [];
    for (const type of ["ready", "message", "unread"]) {
      addEventListener(`troika:${type}`, ({ detail }) =>
        window.heard.push(`${type} ${detail?.text ?? detail?.count ?? typeof window.troika.send}`),
      );
    }
  });
  const page = await opened(site);
  await say(page, "First.");
  await expect.poll(conversation(page)).toContain("One.");
  const first = await latestTask(admin);
  await press(page, "New chat");
  await page.evaluate(() => window.troika.send("Second."));
  await expect.poll(conversation(page)).toContain("Two.");
  await press(page, "Close the chat");

  const sam = await member(admin, "Sam");
  await sam.ok("POST", `/v1/tasks/${first.id}/replies`, { text: "About your **kettle**." });
  const listed = async () => JSON.stringify(await admin.ok("GET", `/v1/tasks?search=${first.id}`));
  await expect.poll(listed).toContain("About your");
  await page.clock.fastForward(30_000);
  await page.getByRole("button", { name: "Sam About your kettle." }).waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  const heard = await page.evaluate(() => window.heard);
  expect(heard.filter((event) => !event.startsWith("unread"))).toEqual([
    "ready function",
    "message One.",
    "message Two.",
    "message About your **kettle**.",
  ]);
  expect(heard.findLast((event) => event.startsWith("unread"))).toBe("unread 1");

  await press(page, "Open the chat, 1 unread");
  await press(page, "Earlier chats, 1 unread");
  await page.getByRole("button", { name: /^First.*Sam: About your kettle\. New reply/ }).click();
  await expect.poll(conversation(page)).toContain("About your kettle.");
  await expect.poll(() => page.evaluate(() => window.heard.at(-1))).toBe("unread 0");

  await admin.ok("DELETE", `/v1/tasks/${first.id}`);
  await page.getByText("Your last chat is no longer available").waitFor();
  expect(await page.evaluate(() => window.heard.at(-1))).toBe("unread 0");
});

test("a file that the browser has lost is named, and the message goes without it", async ({
  site,
  world,
}) => {
  await site.configure(clerk(world.model(["Noted."]), {}, { ...OPEN, files: true }));
  const page = await opened(site);
  async function attach(name) {
    const file = { name, mimeType: "text/plain", buffer: Buffer.from("Paid.") };
    await page.locator("input[type=file]").setInputFiles(file);
    await page.getByRole("button", { name: `Remove ${name}` }).waitFor();
  }
  await attach("lost.txt");
  await page.evaluate(() => void indexedDB.deleteDatabase("troika"));
  await page.reload();
  await attach("kept.txt");
  await say(page, "My receipts.");
  await page.getByText("This browser no longer has lost.txt. Please").waitFor();
  await press(page, "Remove lost.txt");
  await press(page, "Send");
  await expect.poll(conversation(page)).toContain("Noted.");
});
