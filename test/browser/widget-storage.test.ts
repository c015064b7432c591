import { expect } from "vitest";
import { clerk } from "../support/index.ts";
import { client } from "../support/server.ts";
import { conversation, press, say } from "./browser.ts";
import { opened, test } from "./site.ts";

const OPEN = { visitors: true, files: true };
const answering = (world) => world.model((_request, n) => `Answer ${n + 1}.`);

async function attach(page, name, mimeType, buffer) {
  await page.getByRole("button", { name: "Attach a file" }).waitFor();
  await page.locator("input[type=file]").setInputFiles({ name, mimeType, buffer });
}

test("a large file outlasts a reload, both while it is attached and while it is unsent", async ({
  site,
  admin,
  world,
}) => {
  await site.configure(clerk(answering(world), {}, OPEN));
  const page = await opened(site);
  const pdf = Buffer.concat([Buffer.from("%PDF-1.4\n"), Buffer.alloc(5_000_000, " ")]);
  await attach(page, "bill.pdf", "application/pdf", pdf);
  await page.getByRole("button", { name: "Remove bill.pdf" }).waitFor();
  await page.reload();
  await page.getByRole("button", { name: "Remove bill.pdf" }).waitFor();

  await site.context.setOffline(true);
  await say(page, "My bill.");
  await page.getByText("Not sent yet.").waitFor();
  await page.close();
  await site.context.setOffline(false);
  await expect.poll(conversation(await opened(site))).toMatch(/bill.pdf\s+My bill.*Answer 1/s);
  const [task] = (await admin.ok("GET", "/v1/tasks?limit=1")).tasks;
  const { messages } = await admin.ok("GET", `/v1/tasks/${task.id}/messages`);
  expect(messages[0].files).toMatchObject([{ name: "bill.pdf", bytes: pdf.length }]);
});

test("a file that cannot be sent is refused with its cause", async ({ site, world }) => {
  await site.configure(clerk(answering(world), {}, OPEN));
  const page = await opened(site);
  await attach(page, "IMG_1.HEIC", "image/heic", Buffer.from("\0\0\0\x18ftypheic"));
  await page.getByText("This browser cannot read that photo.").waitFor();
  await attach(page, "gbk.txt", "text/plain", Buffer.from([0xcb, 0xae, 0xba, 0xf8, 0xff]));
  await page.getByText("That text file is not in UTF-8.").waitFor();
});

test("a visitor whose token has ended is told, and keeps what they wrote", async ({
  site,
  world,
}) => {
  await site.configure(clerk(answering(world), {}, OPEN));
  const page = await opened(site);
  await say(page, "First.");
  await expect.poll(conversation(page)).toContain("Answer 1.");
  const headers = { "access-control-allow-origin": "*" };
  await page.route("**/messages", (route) => route.fulfill({ status: 401, headers }), { times: 1 });
  await say(page, "Second.");
  await page.getByLabel("Message").fill("A draft.");
  await expect
    .poll(conversation(page))
    .toMatch(/^Your last chat is no(?!.*First).*Second.*Answer 2/s);
  expect(await page.getByLabel("Message").inputValue()).toBe("A draft.");
});

test("what the first release stored still opens, and a visitor who comes back gets a new token", async ({
  site,
  admin,
  world,
}) => {
  const main = answering(world);
  await site.configure(clerk(main, {}, OPEN));
  const { token, user } = await client(admin.url).ok("POST", "/v1/visitors", {});
  const visitor = client(admin.url, token);
  const { id: chat, seq } = await visitor.run("clerk", "First.");
  // Its answer never reached the browser.
  const body = { input: "Second.", files: [] };
  await visitor.ok("POST", `/v1/tasks/${chat}/messages?wait=20`, body, {
    "idempotency-key": "1-2",
  });
  const unsent = [
    { once: "1-2", chat, after: seq, text: "Second.", files: [] },
    { once: "3-4", chat, after: seq, text: "Third.", files: [] },
  ];
  const record = { user, visitorToken: token, chat, seen: seq, draft: "A draft.", unsent };
  const page = await site.visit();
  await page.evaluate(
    ([key, record]) => localStorage.setItem(key, JSON.stringify(record)),
    [`troika ${admin.url}/ clerk visitor`, record],
  );

  const renewal = page.waitForResponse("**/v1/visitors/renew");
  await page.reload();
  const renewed = await (await renewal).json();
  await page.getByRole("button", { name: /^Open the chat/ }).click();
  const said = async () => (await conversation(page)()).match(/First|Second|Third|Answer \d/g);
  await expect.poll(said).toEqual(["First", "Answer 1", "Second", "Answer 2", "Third", "Answer 3"]);
  expect(await page.getByLabel("Message").inputValue()).toBe("A draft.");

  const sent = page.waitForRequest("**/messages");
  await press(page, "Send");
  expect([renewed.user, (await sent).headers().authorization]).toEqual([
    user,
    `Bearer ${renewed.token}`,
  ]);
});
