import { isConfirmation } from "../../src/task/commands/confirmation.ts";
import { DAY_MS } from "../../src/util/time.ts";
import { call, clerk, expect, staff, test, user } from "../support/index.ts";

const [ann, sam] = [user("ann"), staff("sam")];

async function asked(rig, more = {}) {
  const main = rig.model(({ results }) => (results.length ? "Very well." : call("pay")));
  const pay = rig.service({}, { effect: "write", approval: "user" });
  rig.configure({ ...clerk(main, { pay }), ...more });
  return { main, pay, task: await rig.run("clerk", "Pay.", ann) };
}

test("a message confirms only if it is nothing but confirming words", ({ rig }) => {
  const { confirmWords } = rig.configs.compile("{}");
  const confirms = (text) => isConfirmation(text, confirmWords);
  const plain = ["Yes, please!", "ＯＫ", "Yes, go ahead.", "好的。", "好的，确认", " /approve "];
  const doubtful = [
    "Yes, but the other card",
    "yes?",
    "好的？",
    "please",
    "not ok",
    "yes 👎",
    "ok :(",
    "!",
    "是不是",
  ];
  expect([plain.filter((text) => !confirms(text)), doubtful.filter(confirms)]).toEqual([[], []]);
});

test.for(["a reply", "a takeover"])(
  "after %s, a message decides nothing, and the question is put again",
  async (what, { rig }) => {
    const { main, pay, task } = await asked(rig);
    const [first] = task.asks;
    if (what === "a reply") await task.change("reply", { text: "Shall I cancel it?" }, sam);
    else {
      await task.change("takeOver", { releaseAfterSeconds: 60 }, sam);
      await task.change("release", {}, sam);
    }
    await task.say("ok", {}, ann);
    expect([pay.calls.length, task.asks.length, task.asks[0].id === first.id]).toEqual([
      0,
      1,
      false,
    ]);
    expect([(await task.say("yes", {}, ann)).status, pay.calls.length]).toEqual(["done", 1]);
    expect(main.requests.at(-1).messages).toContainEqual({
      role: "user",
      content: expect.stringMatching(/ok$/),
    });
  },
);

test("an approval for a user expires after a day, even while its task is paused", async ({
  rig,
}) => {
  const { pay, task } = await asked(rig);
  const [{ id: askId, openedAt, expiresAt }] = task.asks;
  expect(Date.parse(expiresAt) - Date.parse(openedAt)).toBe(DAY_MS);
  await task.change("pause");
  await rig.clock.advance(DAY_MS);
  expect(await task.try("answer", { askId, decision: "approve" }, ann)).toMatchObject({
    status: 409,
  });
  await task.say("yes", {}, ann);
  await task.change("resume");
  expect([task.status, pay.calls.length]).toEqual(["done", 0]);
});

test("no word approves a tool that has left the config", async ({ rig }) => {
  const { main, pay, task } = await asked(rig);
  rig.configure(clerk(main));
  expect(await task.try("send", { input: "yes" }, ann)).toMatchObject({ status: 409 });
  expect([(await task.say("no", {}, ann)).status, pay.calls.length]).toEqual(["done", 0]);
});

test("staff who answer for a user are named to staff and in the audit log, and not to the user", async ({
  rig,
}) => {
  const { task } = await asked(rig);
  await task.say("yes", {}, { ...ann, actedBy: "sam" });
  expect(await task.events("ask.answered")).toMatchObject([{ by: "ann", actedBy: "sam" }]);
  const { entries } = rig.tenant.audit.list({ limit: 9 });
  expect(entries).toContainEqual(expect.objectContaining({ by: "ann", actedBy: "sam" }));
  expect(JSON.stringify(await task.events(undefined, ann))).not.toContain("actedBy");
});

test("a yes that comes with a file approves nothing", async ({ rig }) => {
  const main = rig.model([call("pay"), "Let me look."]);
  const pay = rig.service({}, { effect: "write", approval: "user" });
  rig.configure(clerk(main, { pay }, { files: true }));
  const task = await rig.run("clerk", "Pay.", ann);
  const file = { id: "f", name: "a.txt", type: "text/plain", bytes: 2, tokens: 0, text: "No" };
  await task.say("ok", { files: [{ ...file, data: btoa("No") }] }, ann);
  expect([task.output, pay.calls]).toEqual(["Let me look.", []]);
});
