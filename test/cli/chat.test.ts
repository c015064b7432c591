import { expect, onTestFinished, vi } from "vitest";
import { Chat } from "../../cli/chat/chat.ts";
import { Client } from "../../cli/client.ts";
import { test } from "../support/chats.ts";
import { startTroika, troikaFor } from "../support/cli.ts";
import { call, liveReply } from "../support/index.ts";

test("chat streams, asks for approval, and prints no control character", async ({
  shop: { admin, open },
}) => {
  const { main, pay } = await open([
    call("pay", { n: 1 }),
    call("pay", { n: 2 }),
    call("ask_user", { question: "More?" }),
    "Bye.\u001B[2J",
  ]);
  const input = "Pay.\nmaybe\nreject Too little.\n\napprove {n: 5}\nApprove\nNo.\n";
  const { code, out, err } = await troikaFor(admin)(["chat", "--user", "ann"], { input });
  expect(out).toMatch(
    /Approve pay with {"n":1}.*Approve pay with {"n":2}.*More\?\nBye\.\\u001b\[2J\n$/s,
  );
  expect([code, err]).toEqual([
    0,
    expect.stringMatching(/must be one of approve, reject.*not JSON/s),
  ]);
  expect(main.requests[1].prompt).toContain("Too little.");
  expect(pay.calls.map(({ body }) => body)).toEqual([{ n: 2 }]);
});

test("staff's replies are printed while chat waits at its prompt, and their notes never", async ({
  shop: { admin, ann, open },
}) => {
  await open([call("hand_off", { reason: "She asks." })]);
  const sam = await admin.as("sam", { role: "staff", claims: { name: "Sam" } });
  const chat = startTroika(ann, ["chat"]);
  chat.type("A person, please.");
  await expect.poll(() => chat.out).toBe("Wait.\n");

  const [, id] = /Task (\S+)/.exec(chat.err);
  await sam.ok("POST", `/v1/tasks/${id}/takeover`);
  await sam.ok("POST", `/v1/tasks/${id}/replies`, { text: "A regular.", note: true });
  await sam.ok("POST", `/v1/tasks/${id}/replies`, { text: "Hello." });
  await expect.poll(() => chat.out).toBe("Wait.\nSam: Hello.\n");
  expect(await chat.leave()).toBe(0);
  expect(chat.err).toMatch(/Sam has taken over\.\n$/);

  const resumed = await troikaFor(admin)(["chat", "--task", id]);
  expect(resumed).toMatchObject({ code: 0, out: "Sam: Hello.\n" });
});

test("each turn that cannot go on prints the task's notice", async ({ shop: { admin, open } }) => {
  await open(["Hello."], {
    userDaily: { tokens: 1 },
    notices: { daily: "Out.", inbox: "Ask Sam." },
  });
  const chat = await troikaFor(admin)(["chat", "--user", "spender"], { input: "Hi.\nHi?\n" });
  expect(chat).toMatchObject({ code: 1, out: "Out. Ask Sam.\nOut. Ask Sam.\n" });
});

test("Ctrl+C stops the answer in hand, and drops no message", async ({ shop: { ann, open } }) => {
  const reply = liveReply();
  await open([reply.response, "Second answer."]);
  let out = "";
  vi.spyOn(process.stdout, "write").mockImplementation((text) => {
    out += text;
  });
  vi.spyOn(process.stderr, "write").mockImplementation(() => true);
  onTestFinished(() => void vi.restoreAllMocks());
  const chat = new Chat(new Client(ann.url, ann.token), { name: "clerk" });
  await chat.say("First.");
  await chat.say("Second.");
  const followed = chat.follow();
  reply.say("Once upon");
  await expect.poll(() => out).toBe("Once upon");

  expect([chat.stop(), chat.stop()]).toEqual([true, false]);
  await followed;
  expect([out, chat.stop()]).toEqual(["Once upon\nSecond answer.\n", false]);
});
