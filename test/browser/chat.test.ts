import { expect } from "vitest";
import { call, clerk, liveReply } from "../support/index.ts";
import { accessibilityFaults, conversation, press, say, test } from "./browser.ts";

test("a message sent while the task waits shows as queued, and Cancel asks before it drops that", async ({
  page,
  admin,
  world,
}) => {
  const pay = world.service({}, { effect: "write", approval: "staff" });
  await admin.configure(clerk(world.model([call("pay")]), { pay }));
  await page.reload();
  await say(page, "Pay.");
  await page.getByText("Allow pay?").waitFor();
  await say(page, "Hurry.");
  await expect.poll(conversation(page)).toMatch(/queued\s+Hurry\./);
  expect(await accessibilityFaults(page)).toEqual([]);
  await press(page, "Cancel");
  await press(page, "Go back");
  expect(await conversation(page)()).toContain("Hurry.");
  await press(page, "Cancel");
  await press(page, "Cancel and drop");
  await expect.poll(conversation(page)).toMatch(/Queued messages were dropped\s+Cancelled/);
});

test("Stop ends an answer during a wait, and leaves the approval open", async ({
  page,
  admin,
  world,
}) => {
  const pay = world.service({}, { effect: "write", approval: "staff" });
  const reply = liveReply();
  const main = world.model([call("pay"), reply.response, "Paid."]);
  await admin.configure(clerk(main, { pay }, { whileWaiting: "answer" }));
  await page.reload();
  await say(page, "Pay.");
  await page.getByText("admin is told: This needs a little longer.").waitFor();
  await say(page, "Any news?");
  reply.say("Not y");
  await expect.poll(conversation(page)).toContain("Not y");
  await press(page, "Stop");
  await page.getByRole("button", { name: "Stop" }).waitFor({ state: "hidden" });
  await press(page, "Approve");
  await expect.poll(conversation(page)).toContain("Paid.");
  expect(pay.calls).toHaveLength(1);
});

test("a message whose response was lost is taken once, however often it is sent", async ({
  page,
  admin,
  world,
}) => {
  const main = world.model(["One.", "Two."]);
  await admin.configure(clerk(main));
  await page.reload();
  const lose = async (route) => {
    await route.fetch();
    await route.abort();
  };
  for (const [route, answer] of Object.entries({ "**/v1/tasks": "One.", "**/messages": "Two." })) {
    await page.route(route, lose, { times: 1 });
    await say(page, "Again.");
    await page.getByText("The server could not be reached.").waitFor();
    await press(page, "Send");
    await expect.poll(conversation(page)).toContain(answer);
    await expect.poll(() => page.getByLabel("Message").inputValue()).toBe("");
  }
  expect((await conversation(page)()).match(/Again/g)).toHaveLength(2);
  expect(main.requests).toHaveLength(2);
});

test("a chat as 李明 is marked, and is still there after another page and a failed request", async ({
  page,
  admin,
}) => {
  await page.getByLabel("Act as user").fill("李明");
  await say(page, "Hello.");
  await page.getByText("You are acting as 李明").waitFor();
  await say(page, "Still me.");
  await expect.poll(conversation(page)).toMatch(/李明\s+Still me\./);
  const [task] = (await admin.ok("GET", "/v1/tasks?limit=1")).tasks;
  expect(task.user).toBe("李明");

  await page.getByRole("link", { name: "Stats" }).click();
  await page.route("**/v1/me", (route) => route.fulfill({ status: 503 }), { times: 1 });
  await page.reload();
  await page.getByRole("link", { name: "Chat" }).click();
  await expect.poll(conversation(page)).toContain("Still me.");
  await page.getByRole("link", { name: "New chat" }).click();
  await page.getByLabel("Act as user").waitFor();
});

test("a chat goes on after its socket is cut, with nothing lost or shown twice", async ({
  page,
  admin,
}) => {
  const sockets = [];
  await page.routeWebSocket(/socket/, (socket) => sockets.push(socket.connectToServer()));
  const task = await admin.run("clerk", "First.", { "troika-user": "ann" });
  await page.goto(`/console#/inbox/${task.id}`);
  await page.reload();
  await expect.poll(conversation(page)).toContain("First.");
  for (const socket of sockets) await socket.close();
  await admin.ok("POST", `/v1/tasks/${task.id}/replies`, { text: "Second." });
  await expect.poll(conversation(page)).toContain("Second.");
  expect((await conversation(page)()).match(/First|Second/g)).toEqual(["First", "Second"]);
});
