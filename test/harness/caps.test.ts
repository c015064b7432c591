import { claimsOf, ledgerOf } from "../../src/features/caps/claim.ts";
import { DAY_MS } from "../../src/util/time.ts";
import { call, clerk, expect, flow, staff, status, test, user } from "../support/index.ts";

const [ann, sam] = [user("ann"), staff("sam")];
const WRITE = { effect: "write", approval: "none" };
const AMOUNT = { amount: "${args.amount}", max: 100 };

/** The model refunds whatever its user's message says, in JSON, and then repeats the result. */
function shop(rig, caps, settings = WRITE, more = {}) {
  const main = rig.model(
    ({ messages, results }) =>
      results.at(-1) ?? call("refund", JSON.parse(messages.at(-1).content)),
  );
  const refund = rig.service(({ body }) => (body.status ? status(body.status) : {}), {
    ...settings,
    caps,
  });
  const config = { ...clerk(main, { refund }), ...more };
  rig.configure(config);
  return {
    config,
    refund,
    tries: (amount, args = {}, who = ann) =>
      rig.run("clerk", JSON.stringify({ amount, ...args }), who),
    sent: () => refund.calls.map(({ body }) => body.amount),
  };
}

const ledgerFor = (rig, name) =>
  rig.serviceObject("caps", ledgerOf(claimsOf({ [name]: { amount: 1, max: 1 } }, {}).value[0]));

test("a cap holds across chats, for each value of per in any case, and adds decimals exactly", async ({
  rig,
}) => {
  const { tries, sent } = shop(rig, {
    order: { ...AMOUNT, per: "${args.id}", max: 0.3, message: "Past the total." },
  });
  for (const id of ["A1", "a1", "Ａ1 ", "B2"]) await tries(0.1, { id });
  expect((await tries(0.1, { id: "A1" })).output).toContain("Past the total.");
  for (const amount of [-1, "0.1", null]) await tries(amount, { id: "C3" });
  await tries(0.1);
  expect(sent()).toEqual([0.1, 0.1, 0.1, 0.1]);
});

test("a call stops counting after its days, and nothing of it is kept", async ({ rig }) => {
  const { tries, sent } = shop(rig, { day: { ...AMOUNT, days: 0.5 } });
  await tries(100);
  await rig.clock.advance(DAY_MS / 2 - 1);
  await tries(1);
  await rig.clock.advance(1);
  await tries(99);
  expect(sent()).toEqual([100, 99]);
  expect(
    ledgerFor(rig, "day").db.prepare("SELECT amount FROM holds WHERE key NOT NULL").all(),
  ).toEqual([{ amount: "99" }]);
});

test("nobody is asked about a call that is past a cap, and an open ask takes nothing", async ({
  rig,
}) => {
  const { tries, sent } = shop(rig, { all: AMOUNT }, { effect: "write" });
  expect((await tries(101)).status).toBe("done");
  const [first, second] = [await tries(60), await tries(70)];
  await second.answer("approve");
  expect((await first.answer("approve")).output).toContain("limit");
  await (await tries(30)).answer("approve", { value: { amount: 31 } });
  expect(sent()).toEqual([70]);
});

test("an approval passes one cap, for the amount shown, and the user must approve too", async ({
  rig,
}) => {
  const caps = { one: { ...AMOUNT, over: "ask" }, two: { ...AMOUNT, max: 110, over: "ask" } };
  const { tries, sent } = shop(rig, caps, { effect: "write", approval: "user" });
  const task = await tries(120);
  const asked = [];
  const approve = (more = {}) => {
    const [{ for: whom, cap, args }] = task.asks;
    asked.push(`${whom} ${cap?.name ?? "call"} ${args.amount}`);
    return task.answer("approve", more, whom === "user" ? ann : sam);
  };
  await approve();
  expect(task.asks[0].cap).toEqual({ name: "one", used: 0, max: 100 });
  await approve({ value: { amount: 500 } });
  while (task.status === "waiting") await approve();
  expect(asked).toEqual([
    "user call 120",
    "staff one 120",
    "user call 500",
    "staff one 500",
    "staff two 500",
  ]);
  expect(sent()).toEqual([500]);
});

test("a call that one cap refuses gives back what it took of another", async ({ rig }) => {
  const { tries, sent } = shop(rig, { all: AMOUNT, each: { per: "${args.id}", max: 1 } });
  for (const [amount, id] of [
    [10, 1],
    [80, 1],
    [90, 2],
  ])
    await tries(amount, { id });
  expect(sent()).toEqual([10, 90]);
});

test("a failure gives its amount back, and a write in doubt keeps it until it is settled", async ({
  rig,
}) => {
  const { tries, sent } = shop(rig, { all: AMOUNT });
  await tries(100, { status: 402 });
  const inDoubt = await tries(99, { status: 500 });
  await tries(2);
  await inDoubt.answer("failed");
  await tries(98);
  expect(sent()).toEqual([100, 99, 98]);
});

test("an undo gives back, and a deletion does not", async ({ rig }) => {
  const [pay, unpay] = [1, 2].map(() => rig.service({}, { ...WRITE, caps: { all: AMOUNT } }));
  const input = { amount: "${input}" };
  const graphs = flow({
    pay: { tool: "pay", input, undo: { tool: "unpay", input }, next: "ask" },
    ask: { human: "Keep it?" },
  });
  rig.configure({ tools: { pay, unpay }, graphs });
  await (await rig.run("flow", 80)).cancel();
  const kept = await (await rig.run("flow", 100)).answer("reply", { value: "Yes" });
  await kept.object.instance.delete({});
  expect((await rig.run("flow", 1)).reason.code).toBe("forbidden");
  expect([pay, unpay].map(({ calls }) => calls.map(({ body }) => body.amount))).toEqual([
    [80, 100],
    [80],
  ]);
});

test.for([-2, 0, 1])(
  "a fork at %i from a take gives back nothing of its original's",
  async (offset, { rig }) => {
    const { tries, sent } = shop(rig, { all: AMOUNT });
    const task = await tries(60);
    const fork = await task.fork({ seq: (await task.events("caps.finished"))[0].seq + offset });
    if (fork.status === "waiting") await fork.answer("approve");
    expect(fork.output).toContain("limit");
    await tries(41);
    expect(sent()).toEqual([60]);
  },
);

test("while a ledger cannot be reached, the call waits", async ({ rig }) => {
  const { sent } = shop(rig, { all: AMOUNT });
  const ledger = ledgerFor(rig, "all");
  ledger.onWrite = () => ledger.crash();
  const task = await rig.start("clerk", '{"amount":100}', ann);
  await rig.clock.advance(60_000);
  expect([(await task.look()).status, sent()]).toEqual(["running", []]);
  ledger.onWrite = () => {};
  expect([(await task.rest()).status, sent()]).toEqual(["done", [100]]);
});

test("whichever write of a task or of its ledger a crash follows, an amount is taken once", async ({
  rig,
}) => {
  for (let crashAt = 0; crashAt < 12; crashAt++) {
    const name = `cap${crashAt}`;
    const { tries, refund } = shop(rig, { [name]: AMOUNT }, { ...WRITE, effect: "idempotent" });
    const task = await rig.accept("clerk", '{"amount":60}', ann);
    let writes = 0;
    for (const object of [task.object, ledgerFor(rig, name)])
      object.onWrite = (when) => when === "after" && writes++ === crashAt && object.crash();
    await task.rest();
    await tries(41);
    await tries(40);
    expect([...new Map(refund.calls.map(({ key, body }) => [key, body.amount])).values()]).toEqual([
      60, 40,
    ]);
  }
});

test("a take that comes after its release takes nothing", async ({ rig }) => {
  const ledger = rig.configure({}).serviceObject("caps", "0").instance;
  const claim = { name: "all", key: "0", amount: 1, max: 1 };
  await ledger.release("late");
  expect([
    (await ledger.take(claim, "late")).fits,
    (await ledger.take(claim, "next")).fits,
  ]).toEqual([false, true]);
});

test("a cap on user.id is warned of only where visitors can reach its tool", ({ rig }) => {
  const { config } = shop(rig, { each: { per: "${who}", max: 1 } }, WRITE, {
    define: { who: "user.id" },
  });
  const warned = (more) =>
    rig.configs
      .build(
        JSON.parse(JSON.stringify({ ...config, visitors: { daily: { modelCalls: 9 } }, ...more })),
      )
      .warnings.map(({ path }) => path);
  expect(warned({})).toEqual([]);
  expect(warned({ graphs: flow({ ask: { agent: "clerk" } }, { visitors: true }) })).toEqual([
    "tools.refund.caps.each.per",
  ]);
});

test("a per that is no template is warned of, since all customers would share the cap", ({
  rig,
}) => {
  const { config } = shop(rig, { each: { per: "args.id", max: 1 } }, WRITE);
  expect(rig.configs.build(JSON.parse(JSON.stringify(config))).warnings).toEqual([
    { path: "tools.refund.caps.each.per", message: expect.stringContaining("count together") },
  ]);
});

test("a draft with shorter days leaves the live count whole", async ({ rig }) => {
  const live = () => shop(rig, { all: { ...AMOUNT, days: 30 } });
  await live().tries(90);
  await rig.clock.advance(2 * DAY_MS);
  expect(
    (await shop(rig, { all: { ...AMOUNT, days: 1 } }, { effect: "write" }).tries(20)).status,
  ).toBe("waiting");
  expect((await live().tries(20)).output).toContain("limit");
});

test("a call that waits at a limit holds nothing, and is counted from when it is sent", async ({
  rig,
}) => {
  const main = rig.model([call("find"), call("refund", { amount: 100 }), "Done."]);
  const caps = { all: { ...AMOUNT, days: 1 } };
  const tools = { find: rig.service({}), refund: rig.service({}, { ...WRITE, caps }) };
  rig.configure({ ...clerk(main, tools), limits: { toolCalls: 1 }, onLimit: "ask" });
  const task = await rig.run("clerk", "Go.", ann);
  const { tries, sent } = shop(rig, caps);
  await tries(1);
  await rig.clock.advance(2 * DAY_MS);
  await task.answer("continue");
  await tries(2);
  expect([sent(), tools.refund.calls.length]).toEqual([[1], 1]);
});

test("a read and its fallback count once", async ({ rig }) => {
  const caps = { reads: { max: 1 } };
  const tools = {
    find: rig.service(status(500), { caps, retries: 0, fallback: "spare" }),
    spare: rig.service("Found.", { caps }),
  };
  rig.configure({ tools, graphs: flow({ find: { tool: "find", input: {} } }) });
  expect([(await rig.run("flow")).output, (await rig.run("flow")).status]).toEqual([
    "Found.",
    "failed",
  ]);
});

test("what a task has yet to give back outlives its deletion", async ({ rig }) => {
  const { tries, sent } = shop(rig, { all: AMOUNT });
  const task = await tries(100, { status: 500 });
  const ledger = ledgerFor(rig, "all");
  ledger.onWrite = () => ledger.crash();
  await (await task.answer("failed")).object.instance.delete({ dropsWebhooks: true });
  ledger.onWrite = () => {};
  await rig.clock.advance(60_000);
  await tries(99);
  expect(sent()).toEqual([100, 99]);
});
