import { expect } from "vitest";
import { call, clerk } from "../support/index.ts";
import { accessibilityFaults, press, test } from "./browser.ts";

const desk = { teams: { billing: "Invoices.", leads: "Large refunds." } };
const rows = (page) => page.getByRole("list", { name: "Conversations" }).getByRole("link");
const card = (page) => page.getByRole("article", { name: "Ask" });
const buttons = (page) => () => card(page).locator(".answer button").allInnerTexts();
const inBilling = (admin) => admin.as("bea", { role: "staff", teams: ["billing"] });

/** Gives a task that waits on each call. Refunds above 200 are for leads, and those above 9000 for no known team. */
async function waitingOn(admin, world, ...calls) {
  const refund = world.service(
    {},
    {
      effect: "write",
      approval: "staff",
      parameters: { type: "object", properties: { amount: { type: "number" } } },
      team: "${args.amount > 9000 ? 'board' : args.amount > 200 ? 'leads' : 'billing'}",
    },
  );
  const config = clerk(
    world.model([...calls, "Done."]),
    { refund },
    { tools: ["refund", "hand_off"] },
  );
  await admin.configure({ ...config, desk });
  const tasks = [];
  for (const index of calls.keys()) {
    tasks.push(await admin.run("clerk", "A refund, please.", { "troika-user": `user${index}` }));
  }
  return tasks;
}

test("staff see their teams' work first, and are told who may approve the rest", async ({
  open,
  admin,
  world,
}) => {
  const refunds = [500, 9999, 50].map((amount) => call("refund", { amount }));
  await waitingOn(admin, world, ...refunds, call("hand_off", { reason: "Upset.", team: "leads" }));
  const page = await open(await inBilling(admin));
  await page.goto("/console#/inbox");
  await expect
    .poll(() => rows(page).locator(".team").allInnerTexts())
    .toEqual(["team billing", "team leads", "admin only", "team leads"]);

  await rows(page).nth(3).click();
  await card(page).getByText("Reply below").waitFor();
  await rows(page).nth(2).click();
  await card(page).getByText("Only an admin may approve this.").waitFor();
  await rows(page).nth(1).click();
  await card(page).getByText("Only the leads team or an admin may approve this.").waitFor();
  await expect.poll(buttons(page)).toEqual(["Reject…"]);
  expect(await accessibilityFaults(page)).toEqual([]);
  await press(page, "Reject…");
  await press(page, "Reject");
  await page.getByText("bea rejected refund").waitFor();
});

test("an edit that needs another team is refused, and what was typed stays", async ({
  open,
  admin,
  world,
}) => {
  const [task] = await waitingOn(admin, world, call("refund", { amount: 50 }));
  const page = await open(await inBilling(admin));
  await page.goto(`/console#/inbox/${task.id}`);
  await press(page, "Edit…");
  const field = page.getByLabel("Arguments, as JSON");
  await field.fill('{"amount": 5000}');
  await press(page, "Approve as edited");
  await page.getByRole("alert").getByText("only the team leads may approve").waitFor();
  expect(await field.inputValue()).toBe('{"amount": 5000}');
  await field.fill('{"amount": 60}');
  await press(page, "Approve as edited");
  await page.getByText("bea approved refund").waitFor();
});

test("an invitation sets teams", async ({ page, admin, world }) => {
  await waitingOn(admin, world);
  await page.getByRole("link", { name: "Users" }).click();
  await page.getByLabel("Their id").fill("lou");
  await page.getByLabel("The name that customers see").fill("Lou");
  await page.getByLabel("leads").check();
  await press(page, "Make a link");
  const link = await page.getByLabel("Sign-in link").inputValue();
  const authorization = `Bearer ${link.split("#key=")[1]}`;
  const me = await page.request.get("/v1/me", { headers: { authorization } });
  expect((await me.json()).teams).toEqual(["leads"]);
});

test("single sign-on is offered once it is set up, and leads back to where a token ended", async ({
  open,
  admin,
  world,
}) => {
  const bea = await inBilling(admin);
  const page = await open(bea);
  const button = page.getByRole("link", { name: "Sign in with your company account" });
  await Promise.all([page.waitForResponse(/probe=true/), press(page, "Sign out")]);
  expect(await button.count()).toBe(0);

  const staffSignIn = {
    issuer: world.origin,
    clientId: "troika",
    clientSecret: "secret",
    when: "true",
  };
  await admin.configure({ ...clerk(world.model([])), staffSignIn });
  await page.goto(`/console#key=${bea.token}`);
  await page.getByRole("link", { name: "Tasks" }).waitFor();
  const json = { error: { message: "The token has expired." } };
  await page.route("**/v1/tasks?*", (route) => route.fulfill({ status: 401, json }), { times: 1 });
  await page.getByRole("link", { name: "Tasks" }).click();
  await page.getByText("The token has expired.").waitFor();
  await button.waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  const headers = { location: `/console#key=${bea.token}` };
  await page.route("**/v1/sign-in", (route) => route.fulfill({ status: 302, headers }));
  await button.click();
  await page.getByRole("heading", { name: "Tasks" }).waitFor();
});
