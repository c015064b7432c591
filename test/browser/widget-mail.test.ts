import { expect } from "vitest";
import { call, clerk } from "../support/index.ts";
import { accessibilityFaults, press, say } from "./browser.ts";
import { opened, test } from "./site.ts";

/** A customer whose refund waits for staff. */
async function waiting({ site, world }, notify) {
  const refund = world.service({}, { effect: "write", approval: "staff" });
  await site.configure({
    ...clerk(world.model([call("refund")]), { refund }, { visitors: true }),
    publicUrl: "https://shop.example",
    channels: { mail: { type: "email", agent: "clerk", from: "help@shop.example", notify } },
  });
  const page = await opened(site);
  await say(page, "A refund, please.");
  await page.locator(".standing").waitFor();
  return page;
}

async function give(page, email) {
  await page.getByLabel("Your email address").fill(email);
  await press(page, "Submit");
}

test("a customer who waits for staff can have the reply mailed, and correct the address twice", async ({
  site,
  world,
}) => {
  const page = await waiting({ site, world }, true);
  await press(page, "Email me the reply");
  await give(page, "ann@nowhere");
  await page.getByText("That is not an email address.").waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  for (const name of ["an", "anne", "ann"]) {
    await give(page, `${name}@customer.example`);
    await page.getByText(`sending to ${name}@customer.example`).waitFor();
    await press(page, "Change the address");
  }
  await give(page, "bob@customer.example");
  await page.getByText("We cannot take another address").waitFor();
  await page.getByText("sending to ann@customer.example").waitFor();
});

/** The path of the link in the mail to an address. Wrangler's local explorer lists what the Worker has sent. */
async function linkSentTo(admin, email) {
  const sent = "/cdn-cgi/local/explorer/api/local/email/sending";
  const find = async () =>
    (await admin.ok("GET", sent)).result.find(({ to }) => to.includes(email));
  await expect.poll(find).toBeDefined();
  const query = new URLSearchParams({ email_id: (await find()).messageId });
  const { result } = await admin.ok("GET", `${sent}?${query}`);
  return /\/v1\/notify\/\w+/.exec(result.text)[0];
}

test("the open chat shows that the address is confirmed, and that its mails were stopped", async ({
  site,
  admin,
  world,
}) => {
  const page = await waiting({ site, world }, true);
  await press(page, "Email me the reply");
  await give(page, "cleo@customer.example");
  const mail = await site.context.newPage();
  await mail.goto(admin.url + (await linkSentTo(admin, "cleo@customer.example")));
  await press(mail, "Yes, send them");
  const promise = page.getByText("we will email the reply to cleo@customer.example");
  await promise.waitFor();

  await press(page, "Change the address");
  await press(page, "Cancel");
  await promise.waitFor();

  await press(mail, "Stop these mails");
  await page.getByRole("button", { name: "Email me the reply" }).waitFor();
  expect(await promise.count()).toBe(0);
});

test("mail is not offered unless a channel has notify", async ({ site, world }) => {
  const page = await waiting({ site, world }, false);
  expect(await page.getByText("Email me the reply").count()).toBe(0);
});
