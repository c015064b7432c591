import { userRecordOf } from "../../src/features/user-memory/run.ts";
import { DAY_MS } from "../../src/util/time.ts";
import { ADMIN, call, clerk, expect, flow, staff, test, user } from "../support/index.ts";

const [ann, sam] = [user("ann"), staff("sam")];
const WRITE = { effect: "write", approval: "none" };
const listed = (rig) => rig.tenant.index.tasks(ADMIN, { limit: 9 }).tasks.length;
const isStored = async (task) => (await task.view()).status !== 404;

function booking(rig, last, more = {}) {
  const [charge, back] = [rig.service({}, WRITE), rig.service({}, WRITE)];
  const graphs = flow({ charge: { tool: "charge", undo: { tool: "back" }, next: "last" }, last });
  rig.configure({ tools: { charge, back }, graphs, ...more });
  return back;
}

test("a task with a late note stays listed for as long as it is stored", async ({ rig }) => {
  const task = await rig
    .configure({ ...clerk(rig.model(["Hi."])), retentionDays: 2 })
    .run("clerk", "Hi.", ann);
  await rig.clock.advance(DAY_MS);
  await task.try("reply", { text: "Hm.", note: true }, sam);
  await rig.clock.advance(1.5 * DAY_MS);
  expect([await isStored(task), listed(rig)]).toEqual([true, 1]);
  await rig.clock.advance(DAY_MS);
  expect([await isStored(task), listed(rig)]).toEqual([false, 0]);
});

test.for([
  ["user", false],
  ["staff", true],
])(
  "retention undoes and deletes a task that waits for its user, and spares the Inbox: %s",
  async ([whom, stays], { rig }) => {
    const back = booking(rig, { human: "Well?", for: whom }, { retentionDays: 1 });
    const task = await rig.run("flow", "Go.", ann);
    await rig.clock.advance(1.1 * DAY_MS);
    expect([await isStored(task), listed(rig), back.calls.length]).toEqual([
      stays,
      +stays,
      +!stays,
    ]);
  },
);

test("deleting a graph that sleeps undoes its charge first", async ({ rig }) => {
  const back = booking(rig, { sleep: 9999 });
  const task = await rig.start("flow", "Go.", ann);
  const remove = () => task.object.instance.delete({ by: "sam" });
  expect([(await remove()).status, (await remove()).status]).toEqual([409, 409]);
  await task.rest();
  expect([await remove(), back.calls.length]).toEqual([undefined, 1]);
});

test("a fact goes retentionDays after it was last pinned, and a visitor's with their token", async ({
  rig,
}) => {
  const main = rig.model(({ results }) =>
    results.length ? "Noted." : call("remember", { fact: "Likes tea." }),
  );
  const config = clerk(main, {}, { tools: ["remember"], memory: "user", visitors: true });
  rig.configure({ ...config, retentionDays: 3, visitors: { daily: { modelCalls: 99 } } });
  const visitor = { ...user("visitor:1"), expiresAt: rig.clock.time + DAY_MS };
  const hasTables = ({ id }) =>
    rig.serviceObject("user", userRecordOf(id)).db.prepare("SELECT 1 FROM sqlite_master").all()
      .length > 0;
  for (const caller of [ann, visitor]) await rig.run("clerk", "Hi.", caller);
  await rig.clock.advance(2 * DAY_MS);
  expect([hasTables(ann), hasTables(visitor)]).toEqual([true, false]);
  await rig.run("clerk", "Hi.", ann);
  await rig.clock.advance(2 * DAY_MS);
  expect(hasTables(ann)).toBe(true);
  await rig.clock.advance(1.1 * DAY_MS);
  expect(hasTables(ann)).toBe(false);
});

test("messages that an edit replaced are still there for whoever asks", async ({ rig }) => {
  const task = await rig.configure(clerk(rig.model(["Noted."]))).run("clerk", "Old.", ann);
  await task.say("New.", { replaces: 2 }, ann);
  const { messages } = await task.query("messages", { replaced: true }, ann);
  expect(messages.map(({ content, replaced }) => [content, replaced])).toEqual([
    ["Old.", true],
    ["Noted.", true],
    ["New.", undefined],
    ["Noted.", undefined],
  ]);
});

test("a note reaches only a webhook that lists note.added", async ({ rig }) => {
  const hooks = { "message.added": rig.service({}), "note.added": rig.service({}) };
  const body = "${data.message.content}";
  const webhooks = Object.entries(hooks).map(([type, { url }]) => ({ url, events: [type], body }));
  const task = await rig
    .configure({ ...clerk(rig.model(["Hello."])), webhooks })
    .run("clerk", "Hi.", ann);
  await task.change("reply", { text: "Rude.", note: true }, sam);
  const received = Object.values(hooks).map(({ calls }) => calls.map((each) => each.body));
  expect(received).toEqual([["Hi.", "Hello."], ["Rude."]]);
});

test("a follow-up after a revoke holds no permission", async ({ rig }) => {
  const main = rig.model(["Hello."]);
  const vault = rig.service({}, { permissions: ["vault"] });
  rig.configure(clerk(main, { vault }, { followUp: { afterSeconds: 60, input: "Ask." } }));
  await rig.run("clerk", "Hi.", user("ann", ["vault"]));
  rig.tenant.restrict("ann", "revoked", "admin");
  await rig.clock.advance(61_000);
  expect(main.requests.map(({ offered }) => offered)).toEqual([["vault"], []]);
});

test("once the visitors' budget is spent, only a few small tasks are stored", async ({ rig }) => {
  const config = clerk(rig.model(["Hi."]), {}, { visitors: true });
  rig.configure({ ...config, visitors: { daily: { modelCalls: 1 } } });
  const budget = rig.serviceObject("budget", "visitors").instance;
  await rig.run("clerk", "Hi.", user("visitor:1"));
  expect(await budget.isSpent()).toBe(false);
  await rig.run("clerk", "Hi.", user("visitor:2"));
  expect([await budget.isSpent(), await budget.admitUnpaid("large", 500_000, true)]).toEqual([
    true,
    false,
  ]);
  const admitted = await Promise.all(
    Array.from({ length: 120 }, (_, n) => budget.admitUnpaid(`${n}`, 9, true)),
  );
  expect(admitted.filter(Boolean)).toHaveLength(100);
  rig.configure({ ...config, visitors: { daily: { modelCalls: 9 } } });
  expect(await budget.isSpent()).toBe(false);
});
