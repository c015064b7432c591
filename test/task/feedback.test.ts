import { call, clerk, expect, staff, test, user } from "../support/index.ts";

const ann = user("ann");
const messagesOf = async (task) => (await task.query("messages", {}, ann)).messages;

test("a card waits through an approval for the next message, and a show that fails gives none", async ({
  rig,
}) => {
  const find = rig.service({ total: 9, margin: "SECRET" }, { show: { total: "${result.total}" } });
  const pay = rig.service({}, { approval: "staff", show: "${result.missing}" });
  const main = rig.model([call("find"), call("pay"), "Paid.", "Welcome."]);
  const task = await rig.configure(clerk(main, { find, pay })).run("clerk", "Pay.", ann);
  task.object.crash();
  await task.answer("approve");
  await task.say("Thanks.", {}, ann);
  const cards = (await messagesOf(task)).map((message) => message.cards);
  expect(cards).toEqual([undefined, [{ tool: "find", data: { total: 9 } }], undefined, undefined]);
  expect(JSON.stringify(await task.events(undefined, ann))).not.toContain("SECRET");
});

test("a rating replaces the last, counts once for its message's arm, and wakes no turn", async ({
  rig,
}) => {
  const main = rig.model(["Hello.", call("hand_off", { reason: "Help." })]);
  const config = clerk(main, {}, { model: "pick", tools: ["hand_off"] });
  rig.configure({ ...config, routes: { pick: { split: { main: 1 } } } });
  const task = await (await rig.run("clerk", "Hi.", ann)).say("A person.", {}, ann);
  const [own, answer] = await messagesOf(task);
  const rate = (rating, who = ann, { id } = answer) =>
    task.try("rate", { messageId: id, rating, comment: `So ${rating}.` }, who);
  for (const rating of ["up", "down", "down"]) expect((await rate(rating)).status).toBe("waiting");
  expect([(await rate("up", staff("sam"))).status, (await rate("up", ann, own)).status]).toEqual([
    403, 400,
  ]);

  await task.rest();
  expect((await messagesOf(task))[1]).toMatchObject({ rating: "down", comment: "So down." });
  const { groups } = rig.tenant.stats.query({
    from: rig.clock.time - 1e7,
    to: rig.clock.time + 1,
    by: "route",
  });
  expect(groups).toMatchObject([{ name: "pick:main", turns: 1, ratings: { up: 0, down: 1 } }]);
  const listed = (rating) =>
    rig.tenant.index.tasks(staff("sam"), { rating, limit: 9 }).tasks.length;
  expect([listed("down"), listed("up")]).toEqual([1, 0]);
});
