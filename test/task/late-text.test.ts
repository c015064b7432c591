import { digest } from "../../src/util/text.ts";
import { ADMIN, call, clerk, expect, test } from "../support/index.ts";

/** A chat over a protocol that cannot push. `send` takes the user's messages so far, and gives the reply. */
function openChat(rig) {
  const main = rig.model(({ messages }) => {
    const { role, content } = messages.at(-1);
    if (role === "tool") return "Refunded.";
    return content.startsWith("refund") ? call("refund") : `Heard ${content}.`;
  });
  const refund = rig.service({}, { effect: "write", approval: "staff", repeatable: true });
  rig.configure({ ...clerk(main, { refund }), notices: { waiting: "Wait." } });
  const task = rig.newTask();
  const start = { id: task.id, traceId: task.id, origin: "https://troika.test", agent: "clerk" };

  async function send(texts, attempt = undefined) {
    const idAt = (count) => (count > 0 ? digest(texts.slice(0, count).join()) : undefined);
    const [id, follows] = [idAt(texts.length), idAt(texts.length - 1)];
    const said = { text: texts.at(-1), id, follows, attempt, isAlone: !follows };
    const config = rig.tenant.versions.current();
    const request = { ...start, config, said, history: [], wantsLateText: true };
    const reading = await task.object.instance.chat(ADMIN, request);
    await task.rest();
    const frames = await Array.fromAsync(task.object.instance.reply(ADMIN, reading));
    return frames.flatMap(({ data }) => data.text ?? []);
  }
  return { task, send };
}

test("an edit's reply does not open with late text that the edit has cut", async ({ rig }) => {
  const { task, send } = openChat(rig);
  await send(["hi"]);
  await send(["hi", "refund"]);
  await task.answer("approve");
  expect(await send(["hi", "hours"])).toEqual(["Heard hours."]);
});

test("a regenerated first reply does not open with the late text of the old one", async ({
  rig,
}) => {
  const { task, send } = openChat(rig);
  await send(["refund"], "first");
  await task.answer("approve");
  expect(await send(["refund"], "second")).toEqual(["Wait."]);
});

test("late text comes again when the reply that held it is replaced, and so in a repeat", async ({
  rig,
}) => {
  const { task, send } = openChat(rig);
  await send(["refund"]);
  await task.answer("approve");
  expect(await send(["refund", "thanks"])).toEqual(["Refunded.", "Heard thanks."]);
  for (let time = 0; time < 2; time++) {
    expect(await send(["refund", "thank you"])).toEqual(["Refunded.", "Heard thank you."]);
  }
});
