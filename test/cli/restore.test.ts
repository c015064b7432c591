// A restore loses nothing and repeats nothing unseen, whatever the tasks were doing.

import { expect } from "vitest";
import { backUp } from "../../cli/backup/backup.ts";
import { BackupFolder } from "../../cli/backup/folder.ts";
import { restore } from "../../cli/backup/restore.ts";
import { call } from "../../src/testing/index.ts";
import { folder } from "../support/cli.ts";
import { test } from "../support/hosted.ts";

const save = async (shop, client = shop.client) => {
  const backup = new BackupFolder(folder({}));
  await backUp(client, backup);
  return backup;
};
const load = async (shop, backup, client = shop.client) => {
  shop.deploy();
  await restore(client, backup, async () => {});
  await shop.clock.advance(10_000);
};
const refunding = ({ messages }) =>
  messages.at(-1).role === "user" ? call("refund", { amount: 50 }) : "Done.";
const begin = async (shop, agent = "clerk", user = "ann") =>
  shop.ok("POST", "/tasks", { agent, input: "Refund me." }, await shop.tokenFor(user));
const failsOnce = (_r, n) => (n === 0 ? new Response("", { status: 500 }) : {});
const raw = async (shop, url, body) =>
  (
    await shop.settle(
      shop.platform.fetch(
        new Request(url, {
          method: "POST",
          headers: { "content-type": "application/json" },
          body: JSON.stringify(body),
        }),
      ),
    )
  ).status;

test("an outcome ask that was open in the backup says restored, since staff may have retried since", async ({
  shop,
}) => {
  const refund = shop.world.service(failsOnce, { effect: "write", approval: "none" });
  shop.open(refunding, { tools: { refund } });
  const task = await begin(shop);
  const backup = await save(shop);
  await shop.decide(task, "retry");
  await load(shop, backup);
  expect((await shop.view(task)).asks[0]).toMatchObject({ kind: "outcome", restored: true });
});

test("a retry that was decided but unsent in the backup is not sent in recovery with nobody asked", async ({
  shop,
}) => {
  const refund = shop.world.service(failsOnce, { effect: "write", approval: "none" });
  shop.open(refunding, { tools: { refund } });
  const task = await begin(shop);
  await shop.ok("POST", `/tasks/${task.id}/pause`);
  await shop.decide(task, "retry");
  const backup = await save(shop);
  await shop.ok("POST", `/tasks/${task.id}/resume`);
  expect(refund.calls.length).toBe(2);
  await load(shop, backup);
  await shop.ok("POST", `/tasks/${task.id}/resume`);
  expect(refund.calls.length).toBe(2);
});

test("a write that the user confirmed after the backup is not made again unseen once the recovery is finished", async ({
  shop,
}) => {
  const refund = shop.world.service({}, { effect: "write", approval: "user" });
  shop.open(refunding, { tools: { refund } });
  const [task, ann] = [await begin(shop), await shop.tokenFor("ann")];
  const backup = await save(shop);
  await shop.decide(task, "approve", undefined, ann);
  await load(shop, backup);
  expect(await shop.inbox()).toEqual([]); // Staff have nothing to check before --finish.
  await shop.ok("POST", "/restore/finish");
  await shop.decide(task, "approve", undefined, ann);
  expect(refund.calls.length).toBe(1);
});

/** Backs up a refund that awaits its callback, and restores it until a request is cut off. */
async function interruptRestore(shop, isCut) {
  const refund = shop.world.service(() => new Response(null, { status: 202 }), {
    effect: "write",
    approval: "none",
    callback: true,
  });
  shop.open(refunding, { tools: { refund } });
  const task = await begin(shop);
  const backup = await save(shop);
  const request = (method, path, sent) =>
    isCut(path, sent?.query)
      ? { ok: false, message: "cut" }
      : shop.client.request(method, path, sent);
  await expect(load(shop, backup, { request })).rejects.toThrow("cut");
  return { task, backup, url: refund.calls[0].headers.get("troika-callback") };
}

test("while a restore loads, a callback, a visitor and a mail are told to come back, and after it the callback holds", async ({
  shop,
}) => {
  const { task, url, backup } = await interruptRestore(
    shop,
    (_path, query) => query?.kind === "tasks",
  );
  const during = {
    callback: await raw(shop, url, { result: 1 }),
    visitor: await raw(shop, "https://shop.test/v1/visitors", {}),
    mail: await shop.mail(shop.post.letter("bob@customer.example", "Hello.")),
  };
  await restore(shop.client, backup, async () => {});
  await shop.clock.advance(600_000);
  expect(await raw(shop, url, { result: 1 })).toBe(200);
  expect((await shop.view(task)).status).toBe("done");
  expect(during).toMatchObject({
    callback: 503,
    visitor: 503,
    mail: "later",
  });
});

test("a callback that was acknowledged during an interrupted restore survives its second run", async ({
  shop,
}) => {
  const { task, url, backup } = await interruptRestore(shop, (path) => path === "restore/complete");
  const status = await raw(shop, url, { result: 1 });
  await restore(shop.client, backup, async () => {});
  await shop.clock.advance(600_000);
  expect([
    [503, "waiting"],
    [200, "done"],
  ]).toContainEqual([status, (await shop.view(task)).status]);
});

test("a call that is sent again after a restore has the callback URL that it had", async ({
  shop,
}) => {
  const accepted = () => new Response(null, { status: 202 });
  const refund = shop.world.service(accepted, { effect: "write", callback: true });
  shop.open(refunding, { tools: { refund } });
  const task = await begin(shop);
  const backup = await save(shop);
  await shop.decide(task, "approve");
  await load(shop, backup);
  await shop.decide(task, "approve");
  const [first, second] = refund.calls.map(({ headers }) => headers.get("troika-callback"));
  expect(second).toBe(first);
});

test("a sleep, a takeover, a block, an erasure, a fork, an edit, a live config and a thread are restored", async ({
  shop,
}) => {
  const refund = shop.world.service(
    {},
    { effect: "write", caps: { all: { amount: "${args.amount}", max: 100 } } },
  );
  const ship = shop.world.service({}, { effect: "write", approval: "none" });
  const graphs = {
    later: {
      public: true,
      start: "w",
      nodes: { w: { sleep: 3600, next: "s" }, s: { tool: "ship", input: {} } },
    },
  };
  shop.open(
    ({ messages }) =>
      /Refund/.test(JSON.stringify(messages.at(-1).content))
        ? call("refund", { amount: 50 })
        : "Done.",
    { tools: { refund, ship }, graphs },
  );
  await shop.ok("PUT", "/config", { ...shop.config, retentionDays: 1 });
  const [waiting, edited, gone] = [
    await begin(shop, "later"),
    await begin(shop),
    await begin(shop, "clerk", "eve"),
  ];
  await shop.decide(edited, "approve", { amount: 80 });
  await shop.ok("POST", `/tasks/${edited.id}/fork`, { seq: 1 });
  await shop.ok("POST", `/tasks/${edited.id}/takeover`);
  const [kim, eve] = [await shop.tokenFor("kim"), await shop.tokenFor("eve")];
  await shop.ok("POST", "/users/kim/block");
  await shop.ok("DELETE", "/users/eve");
  await shop.exchange(shop.post.letter("bob@customer.example", "Hello."));
  const all = async () => [
    (await shop.tasks()).map(({ id, outcome, status }) => [id, outcome, status]),
    (await shop.ok("GET", "/outcomes")).total,
    (await shop.ok("GET", "/config")).config,
    (await shop.send("GET", "/me", undefined, kim)).status,
    (await shop.send("GET", "/me", undefined, eve)).status,
  ];
  const before = await all();
  const backup = await save(shop);
  await load(shop, backup);
  expect(await all()).toEqual(before);
  expect((await shop.send("GET", `/tasks/${gone.id}`)).status).toBe(404);
  expect((await shop.view(await begin(shop))).asks).toEqual([]);
  await shop.clock.advance(3 * 86_400_000);
  expect((await shop.view(waiting)).asks).toMatchObject([{ restored: true }]);
  expect([ship.calls.length, shop.post.sent.length, (await shop.tasks()).length]).toEqual([
    0, 1, 5,
  ]);
});

test("the memory of a user with a long id is restored", async ({ shop }) => {
  shop.open(
    ({ messages }) =>
      messages.at(-1).role === "user" ? call("remember", { fact: "tea" }) : "Done.",
    { agent: { tools: ["remember"], memory: "user" } },
  );
  await begin(shop, "clerk", "Ä".repeat(200));
  await load(shop, await save(shop));
  expect((await shop.ok("GET", `/users/${"Ä".repeat(200)}/memory`)).facts.length).toBe(1);
});

test("a user who is erased while a backup runs is not restored", async ({ shop }) => {
  shop.open(["Hi."]);
  await shop.ok(
    "POST",
    "/tasks",
    { agent: "clerk", input: "My secret." },
    await shop.tokenFor("eve"),
  );
  const inner = shop.client;
  const backup = await save(shop, {
    request: async (m, p, s) => {
      if (p === "backups/objects" && s.query.kind === "tasks")
        await shop.ok("DELETE", "/users/eve");
      return inner.request(m, p, s);
    },
  });
  await load(shop, backup);
  expect(await shop.tasks()).toEqual([]);
});

test("an approval that was open in the backup says in its words that the call may have been made", async ({
  shop,
}) => {
  const refund = shop.world.service({}, { effect: "write" });
  shop.open(refunding, { tools: { refund } });
  const task = await begin(shop);
  await load(shop, await save(shop));
  expect((await shop.view(task)).asks[0].message).toContain("backup");
});

test("a mail thread goes on after a restore, from a reply that the backup lacks", async ({
  shop,
}) => {
  shop.open(() => "Hello.");
  const first = await shop.exchange(shop.post.letter("bob@customer.example", "Hi."));
  const backup = await save(shop);
  const second = await shop.exchange(shop.post.replyTo(first, "More."));
  await load(shop, backup);
  expect(await shop.exchange(shop.post.replyTo(second, "Still more."))).toBeDefined();
  expect((await shop.tasks()).length).toBe(1);
});

test("in recovery, the approvals of a fork and of a trial say restored too", async ({ shop }) => {
  const refund = shop.world.service({}, { effect: "write" });
  shop.open(refunding, { tools: { refund } });
  const task = await begin(shop);
  await load(shop, await save(shop));
  const experiments = async () => {
    const begun = [
      await shop.ok("POST", `/tasks/${task.id}/fork`, { seq: 1 }),
      await shop.ok("POST", "/trials", { config: shop.config, agent: "clerk", input: "Refund." }),
    ];
    const asks = [];
    for (const each of begun) asks.push(...(await shop.view(each)).asks);
    return asks.map(({ restored }) => restored);
  };
  expect(await experiments()).toEqual([true, true]);
  await shop.ok("POST", "/restore/finish");
  expect(await experiments()).toEqual([undefined, undefined]);
});

test("a write that was approved but unsent in the backup needs staff again, even after the recovery", async ({
  shop,
}) => {
  const refund = shop.world.service({}, { effect: "write" });
  shop.open(refunding, { tools: { refund } });
  const task = await begin(shop);
  await shop.ok("POST", `/tasks/${task.id}/pause`);
  await shop.decide(task, "approve");
  const backup = await save(shop);
  await shop.ok("POST", `/tasks/${task.id}/resume`);
  await load(shop, backup);
  await shop.ok("POST", "/restore/finish");
  await shop.ok("POST", `/tasks/${task.id}/resume`);
  expect(refund.calls.length).toBe(1);
  expect((await shop.view(task)).asks).toMatchObject([{ for: "staff", restored: true }]);
  await shop.decide(task, "approve");
  expect(refund.calls.length).toBe(2);
});

test.for([
  ["write", { kind: "outcome", for: "staff", message: expect.stringContaining("backup") }],
  ["read", { kind: "client", for: "user" }],
])(
  "a %s that the browser had in hand is asked of it again only if that is safe",
  async ([effect, ask], { shop }) => {
    const refund = { description: "In the page.", client: true, approval: "none", effect };
    shop.open(refunding, { tools: { refund: { ...refund, timeoutSeconds: 600 } } });
    const task = await begin(shop);
    await load(shop, await save(shop));
    expect((await shop.view(task)).asks).toMatchObject([ask]);
  },
);

test("a mail whose turn was at work in the backup is answered, since nobody may have", async ({
  shop,
}) => {
  shop.open((_request, n) => (n === 0 ? new Promise(() => {}) : "Hello."));
  await shop.mail(shop.post.letter("bob@customer.example", "Hi."));
  await load(shop, await save(shop));
  expect(shop.post.sent.length).toBe(1);
});

test("a schedule's ticks before and during a recovery start nothing, and the next one does", async ({
  shop,
}) => {
  const schedules = { hourly: { cron: "0 * * * *", agent: "clerk", input: "Go." } };
  shop.open(() => "Done.", { schedules });
  await shop.tasks();
  const backup = await save(shop);
  await shop.clock.advance(3_600_000);
  expect((await shop.tasks()).length).toBe(1);
  await load(shop, backup);
  await shop.clock.advance(3_600_000);
  await shop.ok("POST", "/restore/finish");
  expect(await shop.tasks()).toEqual([]);
  await shop.clock.advance(3_600_000);
  expect((await shop.tasks()).length).toBe(1);
});

test.for([
  ["before the restore is not sent again", 2, 1],
  ["after the restore is sent once the recovery ends", 0, 2],
])("a follow-up that falls due %s", async ([, hours, turn], { shop }) => {
  const followUp = { afterSeconds: 3600, input: "Ask whether all is well." };
  shop.open(() => "Hello.", { agent: { followUp } });
  const task = await begin(shop);
  const backup = await save(shop);
  await shop.clock.advance(hours * 3_600_000);
  await load(shop, backup);
  await shop.ok("POST", "/restore/finish");
  await shop.clock.advance(2 * 3_600_000);
  expect((await shop.view(task)).turn).toBe(turn);
});

test("a trial that was at rest in the backup learns of the recovery from its next message", async ({
  shop,
}) => {
  const refund = shop.world.service({}, { effect: "write" });
  shop.open((request, n) => (n === 0 ? "Hello." : refunding(request)), { tools: { refund } });
  const trial = await shop.ok("POST", "/trials", {
    config: shop.config,
    agent: "clerk",
    input: "Hi.",
  });
  await load(shop, await save(shop));
  await shop.ok("POST", `/tasks/${trial.id}/messages`, { input: "Refund." });
  expect((await shop.view(trial)).asks).toMatchObject([{ restored: true }]);
});
