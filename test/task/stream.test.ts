import { ADMIN, call, clerk, expect, liveReply, test, user } from "../support/index.ts";

const live = ({ frames }) =>
  frames.filter(({ id, data }) => data && !id).map(({ data }) => data.text ?? data.type);

test("text comes as deltas, a late client gets the text so far, and rest closes both", async ({
  rig,
}) => {
  const reply = liveReply();
  const task = await rig.configure(clerk(rig.model([reply.response]))).start("clerk");
  const early = task.follow();
  for (const word of ["One ", "two "]) {
    reply.say(word);
    await task.look();
  }
  const late = task.follow();
  await task.look();
  reply.say("three");
  reply.end();
  await task.rest();

  expect(live(early)).toEqual(["One ", "two ", "three"]);
  expect(live(late)).toEqual(["One two ", "three"]);
  expect([early.closed, late.closed]).toEqual([true, true]);
});

test("the text of an attempt that is cut off is reset", async ({ rig }) => {
  const reply = liveReply();
  reply.say("Wro");
  const task = await rig.configure(clerk(rig.model([reply.response, "Right."]))).start("clerk");
  const stream = task.follow();
  await task.look();
  reply.cut();
  await task.rest();
  expect(live(stream)).toEqual(["Wro", "text.reset", "Right."]);
});

test.for([ADMIN, user("ann")])(
  "a stream for the $role resumes at every offset, after an approval and after a restart",
  async (caller, { rig }) => {
    const refund = rig.service({}, { effect: "write" });
    rig.configure(clerk(rig.model([call("refund"), "Done."]), { refund }));
    const task = await rig.run("clerk", "Go.", user("ann"));
    const followAll = () =>
      Array.from({ length: task.seq + 1 }, (_, after) => task.follow(after, caller));
    const expectWhole = async (streams) => {
      await task.rest();
      const events = await task.events(undefined, caller);
      for (const [after, { frames, closed }] of streams.entries()) {
        const rest = events.map(({ seq }) => seq).filter((seq) => seq > after);
        expect([frames.flatMap(({ id }) => id ?? []), closed]).toEqual([rest, true]);
      }
    };

    await expectWhole(followAll());
    await task.try("answer", { askId: task.asks[0].id, decision: "approve" });
    await expectWhole(followAll());
    task.object.crash();
    await expectWhole(followAll());
  },
);
