import { expect } from "vitest";
import { clerk } from "../support/index.ts";
import { conversation, press, say } from "./browser.ts";
import { test } from "./site.ts";

/** Each page has a user of its own, whom `become` changes with no page load and no word to the widget. */
async function shop({ site, admin, world }) {
  const main = world.model(["Hello."]);
  await site.configure(clerk(main));
  await site.context.exposeFunction("tokenOf", async (name) =>
    name ? (await admin.as(name)).token : "<h1>Please sign in</h1>",
  );
  await site.context.addInitScript(() => {
    window.troikaSettings = { getToken: () => window.tokenOf(window.name) };
  });
  const become = (page, name) =>
    page.evaluate((name) => void Object.assign(window, { name }), name);
  async function visit(name) {
    const page = await site.visit();
    await become(page, name);
    await press(page, "Open the chat");
    return page;
  }
  return { main, become, visit };
}

const draft = (page) => () => page.getByLabel("Message").inputValue();

test("a change of user shows nothing of the last one's, and sends nothing as them", async ({
  site,
  admin,
  world,
}) => {
  const { main, become, visit } = await shop({ site, admin, world });
  const page = await visit("ann");
  await say(page, "Ann's secret.");
  await expect.poll(conversation(page)).toContain("Hello.");
  await page.getByLabel("Message").fill("Typed while Bob signs in.");
  await become(page, "bob");
  await page.keyboard.press("Enter");
  await expect.poll(conversation(page)).not.toContain("secret");
  await say(page, "I am Bob.");
  await expect.poll(conversation(page)).toMatch(/I am Bob.*Hello/s);

  await page.getByLabel("Message").fill("Bob's draft.");
  await page.evaluate(() => window.troika.close());
  await become(page, "");
  await press(page, "Open the chat");
  await page.getByRole("alert").waitFor();
  expect([await conversation(page)(), await draft(page)()]).toEqual([
    expect.not.stringContaining("Bob"),
    "",
  ]);

  await become(page, "ann");
  await page.evaluate(() => window.troika.refresh());
  await expect.poll(conversation(page)).toContain("Ann's secret.");
  expect([await draft(page)(), main.requests.length]).toEqual(["", 2]);
});

test("two tabs as two users keep their own chats and drafts", async ({ site, admin, world }) => {
  const { visit } = await shop({ site, admin, world });
  const first = await visit("cat");
  await say(first, "From Cat.");
  await expect.poll(conversation(first)).toContain("Hello.");
  await first.getByLabel("Message").fill("Cat's draft.");
  const second = await visit("dan");
  await say(second, "From Dan.");
  await expect.poll(conversation(second)).toMatch(/^(?!.*Cat).*From Dan.*Hello/s);
  expect([await conversation(first)(), await draft(first)()]).toEqual([
    expect.stringMatching(/^(?!.*Dan).*From Cat/s),
    "Cat's draft.",
  ]);
});

test("a visitor whose token has ended keeps the message that they just sent", async ({
  site,
  world,
}) => {
  await site.configure(clerk(world.model(["Hello."]), {}, { visitors: true }));
  const page = await site.visit();
  await press(page, "Open the chat");
  await say(page, "First.");
  await expect.poll(conversation(page)).toContain("Hello.");
  const headers = { "access-control-allow-origin": "*" };
  await page.route("**/messages", (route) => route.fulfill({ status: 401, headers }), { times: 1 });
  await say(page, "Second.");
  await expect.poll(conversation(page)).toMatch(/^(?!.*First).*Second.*Hello/s);
});
