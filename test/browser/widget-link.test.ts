import { expect } from "vitest";
import { clerk } from "../support/index.ts";
import { test } from "./tab.ts";

async function answering(shop, world) {
  const main = world.model((_request, n) => `Answer ${n + 1}.`);
  await shop.configure(clerk(main, {}, { visitors: true }));
  return main;
}

const saidIn = (text) => text.match(/First|Second|Answer \d|Not sent|Sending|cannot be reached/g);
const said = (read) => async () => saidIn(await read());

const eachWay = (steps) =>
  steps.flatMap((step) => ["cut", "silent"].map((how) => ({ ...step, how })));

test.for(
  eachWay([
    { name: "a visitor's token", step: "answer", requests: /^POST .*visitors$/, shows: "Not sent" },
    { name: "the request", step: "request", requests: /^POST .*tasks$/, shows: "Not sent" },
    { name: "its answer", step: "answer", requests: /^POST .*tasks$/, shows: "Not sent" },
    {
      name: "the socket's token",
      step: "answer",
      requests: /^POST .*socket-tokens$/,
      shows: "Sent",
    },
    { name: "the socket", step: "request", requests: /^GET .*socket\?/, shows: "Sent" },
  ]),
)("a first message goes once if the link is $how at $name", async (fault, { shop, world }) => {
  const main = await answering(shop, world);
  const strikes = shop.link.fail(fault.how, fault.step, fault.requests);
  const tab = await shop.open();
  await tab.say("First.");
  await expect.poll(strikes).toBeGreaterThan(0);
  await expect.poll(tab.textLater).toContain(fault.shows);

  shop.link.mend();
  await expect.poll(said(tab.textLater)).toEqual(["First", "Answer 1"]);
  expect(main.requests).toHaveLength(1);
});

test.for(eachWay([{ step: "request" }, { step: "answer" }]))(
  "a later message goes once if the socket and its $step are $how",
  async ({ how, step }, { shop, world }) => {
    const main = await answering(shop, world);
    const tab = await shop.open();
    await tab.say("First.");
    await expect.poll(tab.text).toContain("Answer 1.");
    shop.link.fail(how, step, /^(GET|POST) \/v1/);
    shop.link.failSockets(how);
    await tab.say("Second.");
    await expect.poll(tab.text).toMatch(/Second\.\s+(Sending|Not sent)/);
    await expect.poll(tab.textLater).toContain("Not sent yet.");

    shop.link.mend();
    await expect.poll(said(tab.textLater)).toEqual(["First", "Answer 1", "Second", "Answer 2"]);
    expect(main.requests).toHaveLength(2);
  },
);

test("a reply from staff arrives though the socket has gone silent", async ({
  shop,
  admin,
  world,
}) => {
  await answering(shop, world);
  const tab = await shop.open();
  await tab.say("First.");
  await expect.poll(tab.text).toContain("Answer 1.");
  shop.link.failSockets("silent");
  const [task] = (await admin.ok("GET", "/v1/tasks?limit=1")).tasks;
  await admin.ok("POST", `/v1/tasks/${task.id}/replies`, { text: "Sam here." });
  await expect.poll(tab.textLater).toContain("Sam here.");
});

test("a panel that opens during a cut recovers, and learns what another tab delivered", async ({
  shop,
  world,
}) => {
  const main = await answering(shop, world);
  shop.link.fail("cut", "request", /^(GET|POST) \/v1/);
  const first = await shop.open();
  await expect.poll(first.text).toContain("cannot be reached");
  await first.say("First.");
  await expect.poll(first.text).toContain("Not sent yet.");

  shop.link.mend();
  await shop.visit();
  await expect.poll(said(first.text)).toEqual(["First", "Answer 1"]);
  expect(main.requests).toHaveLength(1);
});

test("a user's panel that opens during a cut recovers by itself", async ({ shop, world }) => {
  await shop.configure(clerk(world.model(["Hello."])));
  shop.link.fail("cut", "request", /^GET \/v1/);
  const tab = await shop.open({ user: "eve" });
  await expect.poll(tab.text).toContain("cannot be reached");
  await tab.type("Typed meanwhile.");
  shop.link.mend();
  await expect.poll(tab.textLater).not.toContain("cannot be reached");
  await tab.press("Send");
  await expect.poll(tab.text).toMatch(/Typed meanwhile.*Hello/s);
});
