import { expect } from "vitest";
import { clerk } from "../support/index.ts";
import { accessibilityFaults, conversation, press, test } from "./browser.ts";

const SHOP = "help@shop.example";

/** Opens a shop that sends one mail a day to an address, and gives a way to write to it. */
async function mailbox(admin, world, from) {
  await admin.configure({
    ...clerk(world.model(["On Friday."]), {}, { visitors: true }),
    visitors: { daily: { tokens: 1e9 } },
    channels: { mail: { type: "email", agent: "clerk", from: SHOP, perDay: 1 } },
  });
  return async (text) => {
    const head = `From: ${from}\r\nMessage-ID: <${crypto.randomUUID()}@customer.example>\r\nSubject: Order`;
    const address = `${admin.url}/cdn-cgi/handler/email?${new URLSearchParams({ from, to: SHOP })}`;
    const response = await fetch(address, { method: "POST", body: `${head}\r\n\r\n${text}` });
    expect(response.status).toBe(200);
  };
}

test("a reply that was not delivered is in the Inbox with its reason, until it is dismissed", async ({
  page,
  admin,
  world,
}) => {
  const write = await mailbox(admin, world, "ann@customer.example");
  for (const day of ["Monday", "Tuesday"]) await write(`When?\r\n\r\n-- \r\nAnn, on ${day}`);
  await page.goto("/console#/inbox");
  await page.getByRole("link", { name: /ann@customer.example.*by mail\s+not delivered/s }).click();
  await expect.poll(conversation(page)).toMatch(/On Friday.\s+Not delivered. \w+/);
  await page.getByText("The whole mail").click();
  await expect.poll(conversation(page)).toContain("Ann, on ");
  expect(await accessibilityFaults(page)).toEqual([]);

  await press(page, "Dismiss");
  await expect.poll(async () => (await admin.ok("GET", "/v1/inbox")).tasks).toEqual([]);

  await admin.run("clerk", "Not by mail.");
  await page.goto("/console#/tasks");
  await page.getByText("Not by mail.").waitFor();
  await page.getByLabel("Channel").selectOption("mail");
  await page.getByText("Not by mail.").waitFor({ state: "detached" });
  await page.getByText("ann@customer.example · mail").first().waitFor();
});

test("a visitor's address is blocked with them", async ({ page, admin, world }) => {
  await (await mailbox(admin, world, "spam@customer.example"))("Buy now.");
  await page.goto("/console#/users?id=spam@customer.example");
  await page.getByRole("link", { name: /^Visitor/ }).click();
  await page.getByRole("link", { name: /Buy now/ }).waitFor();
  await press(page, "Block…");
  expect(await page.getByLabel(/Block spam@customer.example too/).isChecked()).toBe(true);
  await press(page, "Block");
  await page.getByText("Blocked.").waitFor();
  expect((await admin.ok("GET", "/v1/users/spam@customer.example")).blocked).toBe(true);
});

test("a mail from another address does not pass for a colleague's note", async ({
  page,
  admin,
}) => {
  const task = await admin.run("clerk", "Hello.");
  await admin.ok("POST", `/v1/tasks/${task.id}/replies`, { text: "Refund them.", note: true });
  // Such a mail needs the token in a reply's Reply-To, which the local binding does not hand over.
  await page.routeWebSocket(/socket/, (socket) => {
    socket
      .connectToServer()
      .onMessage((frame) => socket.send(frame.replace('"author":"staff"', '"author":"user"')));
  });
  await page.goto(`/console#/inbox/${task.id}`);
  await page.reload();
  await expect
    .poll(conversation(page))
    .toMatch(/From outside, and not read by the agent\s+Refund them/);
  expect(await page.locator("[data-author=note]").count()).toBe(0);
});
