// Release f3d7191 wrote migration/chat.json, in format 1. In that chat, Ann:
//
// 1. gave an order number;
// 2. had a manual read, which caused a compaction;
// 3. wrote "The kettle is BLEU.", and edited it;
// 4. asked for a refund, queued "DROPPED" while it waited for staff, and cancelled;
// 5. asked for the refund again, and queued "And the lid?". The refund still waits.

import { expect, test, user } from "../support/index.ts";
import { chat, chatWorld } from "./migration/world.ts";
import { restore } from "./restore.ts";

const ann = user("ann");
const messagesOf = async (task) => (await task.query("messages", {}, ann)).messages;
const said = async (task) => (await messagesOf(task)).map(({ content }) => content);

async function openChat(rig) {
  const world = chatWorld(rig);
  const task = rig.newTask();
  const stored = restore(task.object, "test/stored/migration/chat.json");
  task.isFromEarlierRelease = true;
  return { ...world, stored, task: await task.look() };
}

test("a migrated chat has its events, and the messages that stood", async ({ rig }) => {
  const { task, stored } = await openChat(rig);
  expect(task).toMatchObject({ ...stored.task, title: "My order is ORD-31007." });
  expect((await task.events()).map(({ type }) => type)).toEqual(stored.events);

  const messages = await messagesOf(task);
  expect(messages).toMatchObject(stored.messages);
  expect(messages.map(({ author, content, queued }) => [author, content, queued])).toEqual([
    ["user", "My order is ORD-31007.", undefined],
    ["agent", "Re: My order is ORD-31007.", undefined],
    ["user", "Read the manual.", undefined],
    ["agent", "Re: Read the manual.", undefined],
    ["user", "The kettle is blue.", undefined],
    ["agent", "Re: The kettle is blue.", undefined],
    ["user", "Refund it.", undefined],
    ["user", "Refund it after all.", undefined],
    ["user", "And the lid?", true],
  ]);
  task.object.crash();
  expect(await messagesOf(task)).toEqual(messages);
});

test("a migrated chat's next prompt has its summary, and nothing that was edited or dropped", async ({
  rig,
}) => {
  const { task, main, refund } = await openChat(rig);
  await task.answer("approve");
  expect([task.output, refund.calls.length]).toEqual(["Re: And the lid?", 1]);

  const { prompt } = main.requests.at(-1);
  expect(prompt).toMatch(
    /Summary 0.*ORD-31007.*page 7.*is blue.*Refund it\..*cancelled.*after all.*R-900.*And the lid/,
  );
  expect(prompt).not.toMatch(/BLEU|DROPPED|page 1/);
});

test("a message that is sent again after the migration is known as a repeat", async ({ rig }) => {
  const { task, stored } = await openChat(rig);
  await chat(task, ann, { id: "m3", follows: "m2", text: "The kettle is blue.", attempt: "2" });
  expect(task.seq).toBe(stored.task.seq);
});

test("a message from before the migration can be edited, even one that was an edit", async ({
  rig,
}) => {
  const { task, main, refund } = await openChat(rig);
  await chat(task, ann, { id: "m3", follows: "m2", text: "The kettle is red.", attempt: "3" });
  expect((await said(task)).slice(3)).toEqual([
    "Re: Read the manual.",
    "The kettle is red.",
    "Re: The kettle is red.",
  ]);
  expect(refund.calls).toEqual([]);
  expect(main.requests.at(-1).prompt).toMatch(/Summary 0.*ORD-31007.*is red/);
  expect(main.requests.at(-1).prompt).not.toMatch(/BLEU|blue|Refund it|lid/);
});

test("an edit of the turn that was compacted before the migration keeps the turn before it", async ({
  rig,
}) => {
  const { task, main } = await openChat(rig);
  await chat(task, ann, { id: "m2", follows: "m1", text: "Skip the manual.", attempt: "2" });
  expect(main.requests.at(-1).prompt).toMatch(/My order is ORD-31007.*Skip the manual/);
  expect(main.requests.at(-1).prompt).not.toMatch(/Summary 0|page \d|kettle/);
});
