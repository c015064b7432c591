import { expect } from "vitest";
import { clerk } from "../support/index.ts";
import { test } from "./tab.ts";

async function greeting(shop, world, config = {}) {
  const main = world.model(() => "Good day.");
  await shop.configure({ ...clerk(main, {}, { visitors: !("visitors" in config) }), ...config });
  return main;
}

async function chatting(shop, user, words) {
  const tab = await shop.open({ user });
  await tab.say(words);
  await expect.poll(tab.text).toContain("Good day.");
  return tab;
}

test("a change of user shows nothing of the last one's, and sends nothing as them", async ({
  shop,
  world,
}) => {
  const main = await greeting(shop, world);
  const tab = await chatting(shop, "amy", "Amy's secret.");
  await tab.type("Typed while Ben signs in.");
  await tab.become("ben");
  await tab.page.keyboard.press("Enter");
  await expect.poll(tab.text).not.toContain("secret");
  await tab.say("I am Ben.");
  await expect.poll(tab.text).toMatch(/I am Ben.*Good day/s);

  await tab.type("Ben's draft.");
  await tab.press("Close the chat");
  await tab.become("expired");
  await tab.press("Open the chat");
  await expect.poll(tab.text).toContain("Please sign in");
  expect([await tab.text(), await tab.draft()]).toEqual([expect.not.stringContaining("Ben"), ""]);

  await tab.become("amy");
  await tab.refresh();
  await expect.poll(tab.text).toContain("Amy's secret.");
  expect([await tab.draft(), main.requests.length]).toEqual(["", 2]);
});

test("two tabs as two users keep their own chats and drafts", async ({ shop, world }) => {
  await greeting(shop, world);
  const first = await chatting(shop, "cat", "From Cat.");
  await first.type("Cat's draft.");
  const second = await chatting(shop, "dan", "From Dan.");
  expect([await second.text(), await second.draft()]).toEqual([
    expect.not.stringContaining("Cat"),
    "",
  ]);
  expect([await first.text(), await first.draft()]).toEqual([
    expect.stringMatching(/^(?!.*Dan).*From Cat/s),
    "Cat's draft.",
  ]);
});

test("a visitor's chat goes on after a sign-in, though the claim's answer is lost, and is gone after a sign-out", async ({
  shop,
  admin,
  world,
}) => {
  await greeting(shop, world);
  const tab = await chatting(shop, "", "As a visitor.");
  await tab.type("Half a");
  const strikes = shop.link.fail("cut", "answer", /^POST .*claim$/);
  await tab.become("fay");
  await tab.refresh();
  await expect.poll(strikes).toBeGreaterThan(0);
  await tab.say(" thought.");
  shop.link.mend();
  await expect.poll(tab.textLater).toMatch(/As a visitor.*Good day.*Half a thought.*Good day/s);
  const { tasks } = await admin.ok("GET", "/v1/tasks?user=fay");
  expect(tasks.map(({ title }) => title)).toEqual(["As a visitor."]);

  await tab.become("");
  await tab.refresh();
  await expect.poll(tab.text).not.toMatch(/visitor|thought/);
  await tab.press("Earlier chats");
  await expect.poll(tab.text).toContain("There are no earlier chats.");
});

test.for(["broken", "expired", ""])(
  "a user's message is never sent as a visitor's when their sign-in becomes '%s'",
  async (state, { shop, world }) => {
    const main = await greeting(shop, world);
    const user = `gus-${state}`;
    const tab = await chatting(shop, user, "Hi.");
    await tab.type("My address.");
    await tab.become(state);
    await tab.page.keyboard.press("Enter");
    await expect.poll(tab.text).not.toMatch(/Good day|My address/);
    expect(await tab.draft()).toBe("");

    await tab.become(user);
    await tab.refresh();
    await expect.poll(tab.draft).toBe("My address.");
    expect(main.requests).toHaveLength(1);
  },
);

test("where no visitors are taken, one is asked to sign in, and keeps their words", async ({
  shop,
  world,
}) => {
  await greeting(shop, world, { visitors: undefined });
  const tab = await shop.open({ user: "" });
  await expect.poll(tab.text).toContain("Please sign in");
  await tab.say("Anybody there?");
  await expect.poll(tab.draft).toBe("Anybody there?");
  await tab.become("hal");
  await tab.refresh();
  await tab.press("Send");
  await expect.poll(tab.text).toMatch(/Anybody there.*Good day/s);
});
