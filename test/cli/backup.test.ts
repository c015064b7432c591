import { readdirSync, writeFileSync } from "node:fs";
import { expect } from "vitest";
import { backUp } from "../../cli/backup/backup.ts";
import { BackupFolder } from "../../cli/backup/folder.ts";
import { restore } from "../../cli/backup/restore.ts";
import { requireSameJurisdiction } from "../../cli/deploy/jurisdiction.ts";
import { FEATURES } from "../../src/features/index.ts";
import { SERVICES, storesOfServices } from "../../src/tenant/services.ts";
import { call } from "../../src/testing/index.ts";
import { folder } from "../support/cli.ts";
import { test } from "../support/hosted.ts";

const emptyFolder = () => new BackupFolder(folder({}));
const restoreInto = (shop, backup, client = shop.client) => restore(client, backup, async () => {});

/** It calls the tool that a message names. */
function obedient({ messages }) {
  const { role, content } = messages.at(-1);
  const [, tool, word] = (role === "user" && /^(refund|ship|remember) (\S+)/.exec(content)) || [];
  return tool ? call(tool, tool === "remember" ? { fact: word } : { order: word }) : "Done.";
}

async function openDesk(shop) {
  const caps = { all: { max: 3 } };
  const refund = shop.world.service({}, { effect: "write", caps, grounded: ["order"] });
  const ship = shop.world.service((_request, n) => (n === 0 ? new Promise(() => {}) : {}), {
    effect: "idempotent",
    approval: "none",
    timeoutSeconds: 600,
  });
  const agent = { tools: ["refund", "ship", "remember"], memory: "user", files: true };
  shop.open(obedient, {
    tools: { refund, ship },
    agent,
    knowledge: { help: { description: "Help." } },
  });
  const ann = await shop.tokenFor("ann");
  const start = (input, more = {}) =>
    shop.ok("POST", "/tasks", { agent: "clerk", input, ...more }, ann);
  const view = ({ id }) => shop.ok("GET", `/tasks/${id}`);
  const decide = async (task, decision) =>
    shop.ok("POST", `/tasks/${task.id}/asks/${(await view(task)).asks[0].id}`, { decision });
  return { refund, ship, ann, start, view, decide };
}

test("a desk in mid-work is restored whole, and no write is made again unseen", async ({
  shop,
}) => {
  const { refund, ship, ann, start, view, decide } = await openDesk(shop);
  await shop.ok("POST", "/knowledge/help/documents", {
    documents: [{ id: "wick", title: "Candles", text: "Trim the wick." }],
  });
  const files = ["a", "b", "c"].map((name) => ({
    name: `${name}.txt`,
    type: "text/plain",
    data: btoa(`${name} `.repeat(20_000)),
  }));
  const long = await start("remember tea", { files });
  for (const letter of "xyz")
    await shop.ok("POST", `/tasks/${long.id}/replies`, {
      text: `${letter} `.repeat(300_000),
      note: true,
    });
  await decide(await start("refund A-1"), "approve");
  const [waiting, held] = [await start("refund B-2"), await start("Hello.")];
  await shop.ok("POST", `/tasks/${held.id}/takeover`);
  shop.post.before = () => "E_INTERNAL_SERVER_ERROR";
  await shop.mail(shop.post.letter("bob@customer.example", "Hello."));
  const [mailed] = await shop.tasks("channel=mail");
  const shipping = await start("ship C-3");
  const kept = async () => ({
    messages: await Promise.all([long, waiting, held].map((task) => shop.messagesOf(task))),
    task: await view(long),
    takeover: (await view(held)).takeover,
    memory: await shop.ok("GET", "/users/ann/memory"),
    found: await shop.ok("POST", "/knowledge/help/search", { query: "wick" }),
    titled: (await shop.tasks("search=tea")).length,
    conversations: (await shop.ok("GET", "/outcomes")).total.conversations,
  });
  const before = await kept();
  const backup = emptyFolder();
  await backUp(shop.client, backup);
  await expect(restoreInto(shop, backup)).rejects.toThrow("has tasks");

  shop.deploy();
  shop.post.before = () => undefined;
  await restoreInto(shop, backup);
  await shop.clock.advance(3_600_000);
  expect(await kept()).toEqual(before);
  expect([shop.post.sent, (await view(mailed)).undelivered]).toEqual([
    [],
    expect.stringContaining("backup"),
  ]);
  expect([(await view(shipping)).asks[0].kind, ship.calls.length]).toEqual(["outcome", 1]);
  await decide(shipping, "retry");
  expect((await view(waiting)).asks[0].restored).toBe(true);
  await decide(waiting, "approve");
  const fresh = await start("ship D-4");
  expect((await view(fresh)).asks).toMatchObject([{ for: "staff", restored: true }]);

  await shop.ok("POST", "/restore/finish");
  await decide(fresh, "approve");
  await shop.ok("POST", `/tasks/${fresh.id}/messages`, { input: "ship E-5" }, ann);
  await decide(await start("refund F-6"), "approve");
  expect((await view(await start("refund G-7"))).asks).toEqual([]);
  expect([refund.calls.length, ship.calls.length]).toEqual([3, 4]);
  await expect(backUp(shop.client, backup)).rejects.toThrow("another deployment");
});

test("a second backup reads only the tasks that have changed, and drops what was erased", async ({
  shop,
}) => {
  const { start } = await openDesk(shop);
  const [first] = [await start("remember tea"), await start("Hello.")];
  const backup = emptyFolder();
  const again = async () => (await backUp(shop.client, backup)).tasks;
  expect([await again(), await again()]).toEqual([
    { copied: 2, unchanged: 0, removed: 0 },
    { copied: 0, unchanged: 2, removed: 0 },
  ]);
  await shop.ok("POST", `/tasks/${first.id}/replies`, { text: "A regular.", note: true });
  expect(await again()).toEqual({ copied: 1, unchanged: 1, removed: 0 });
  expect([...backup.list("services").keys()].join()).toContain("user ");
  await shop.ok("DELETE", "/users/ann");
  expect(await again()).toEqual({ copied: 0, unchanged: 0, removed: 2 });
  expect([...backup.list("services").keys()].join()).not.toContain("user ");
});

test("an interrupted restore serves no customer until it is run again, and a damaged backup starts none", async ({
  shop,
}) => {
  const { ann, start, view } = await openDesk(shop);
  const task = await start("Hello.");
  const backup = emptyFolder();
  await backUp(shop.client, backup);
  shop.deploy();
  const cut = {
    request: (method, path, sending) =>
      sending?.query?.kind === "tasks"
        ? { ok: false, message: "The line is cut." }
        : shop.client.request(method, path, sending),
  };
  await expect(restoreInto(shop, backup, cut)).rejects.toThrow("cut");
  expect((await shop.send("GET", "/tasks", undefined, ann)).status).toBe(503);
  await restoreInto(shop, backup);
  expect((await view(task)).output).toBe("Done.");

  shop.deploy();
  writeFileSync(backup.list("tasks").get(task.id).file, "Not gzip.");
  await expect(restoreInto(shop, backup)).rejects.toThrow("damaged");
  expect(await shop.ok("GET", "/restore")).toEqual({ state: "none" });
  expect(readdirSync(backup.path).sort()).toEqual([
    "backup.json",
    "services",
    "tasks",
    "tenant.jsonl.gz",
  ]);
});

test("every kind of service says what it stores", () => {
  const kinds = [SERVICES, ...FEATURES.map(({ services }) => services ?? {})].flatMap(Object.keys);
  expect(Object.keys(storesOfServices(FEATURES)).sort()).toEqual(kinds.sort());
});

const EU = { TROIKA_JURISDICTION: "eu" };
const OBJECTS = { type: "durable_object_namespace", name: "TASKS" };
const variable = (text) => ({ type: "plain_text", name: "TROIKA_JURISDICTION", text });
const secret = (name) => ({ type: "secret_text", name });
const deploying =
  (vars, ...versions) =>
  () =>
    requireSameJurisdiction({ name: "acme", secrets: {}, wrangler: { vars } }, versions);

test("a live tenant's jurisdiction cannot be changed, whichever command set it", () => {
  expect(deploying(EU)).not.toThrow();
  expect(deploying(EU, [OBJECTS, variable("eu")])).not.toThrow();
  expect(deploying({}, [OBJECTS])).not.toThrow();
  expect(deploying(EU, [OBJECTS])).toThrow("troika backup");
  expect(deploying({}, [OBJECTS, variable("eu")])).toThrow("set to eu");
  expect(deploying(EU, [OBJECTS, variable("us"), secret("TROIKA_KEPT_IN_EU")])).toThrow("to us");
  expect(deploying(EU, [OBJECTS, variable("eu")], [OBJECTS])).toThrow("not set");
  expect(deploying({ TROIKA_JURISDICTION: "europe" })).toThrow("Choose from");
});

test("a Worker that has only been given secrets may take any jurisdiction", () => {
  expect(deploying(EU, [secret("TROIKA_ADMIN_KEY")])).not.toThrow();
});

test("a jurisdiction that is a secret is known by its mark, and stays if it is not given", () => {
  const hidden = [OBJECTS, secret("TROIKA_JURISDICTION")];
  expect(deploying(EU, [...hidden, secret("TROIKA_KEPT_IN_EU")])).not.toThrow();
  expect(deploying(EU, [...hidden, secret("TROIKA_KEPT_IN_FEDRAMP_HIGH")])).toThrow("fedramp-high");
  expect(deploying(EU, hidden)).toThrow("cannot be read");
  expect(deploying({}, hidden)).not.toThrow();
  expect(deploying({ TROIKA_JURISDICTION: "" }, hidden)).toThrow("cannot be read");
});
