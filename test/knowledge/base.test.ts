import { LIMITS } from "../../src/util/limits.ts";
import { call, clerk, expect, status, test, user } from "../support/index.ts";

const doc = (id, text, more = {}) => ({ id, title: id, text, format: "markdown", ...more });
const ARTICLES = [
  doc("returns", "Send it back within thirty days.", { url: "/returns" }),
  doc("hours", "We open at nine."),
];

/** An embedding model that knows one meaning: "undo" is like "back". */
function embedder(rig, model = "one") {
  const seen = { texts: [], failure: undefined };
  const baseUrl = rig.mount(async (request) => {
    const { input } = await request.json();
    if (seen.failure) return seen.failure();
    seen.texts.push(...input);
    return Response.json({
      data: input.map((text) => ({ embedding: /undo|back/.test(text) ? [1, -1] : [-1, 1] })),
    });
  });
  return Object.assign(seen, { settings: { baseUrl, model } });
}

function open(rig, script = ["Hello."], embedding = undefined) {
  const main = rig.model(script);
  const config = clerk(main, {}, { tools: ["help"] });
  const help = { description: "Articles.", embedding: embedding && "embedder" };
  rig.configure({
    ...config,
    models: { main, embedder: embedding?.settings },
    knowledge: { help },
  });
  const object = rig.serviceObject("knowledge", "help");
  const found = async (query) =>
    (await object.instance.search(query, 5)).map(({ document }) => document);
  const pending = async () => (await object.instance.list({ limit: 1 })).pending;
  return { main, object, found, pending };
}

test.for([
  ["退货政策：三十天内可以退货。", "怎么退货"],
  ["Возвраты принимаются тридцать дней.", "возврат"],
  ["คืนสินค้าได้ภายในสามสิบวัน", "คืนสินค้า"],
  ["Les retours sont acceptés.", "acceptes"],
  ["Returned items are refunded.", 'returns" OR (NEAR * -'],
])("%s is found by %s", async ([text, query], { rig }) => {
  const { object, found } = open(rig);
  await object.instance.put([doc("it", text), ARTICLES[1]]);
  expect(await found(query)).toEqual(["it"]);
  expect(await found('"*')).toEqual([]);
});

test("embedding goes on through a rate limit and a restart, and meanwhile words find", async ({
  rig,
}) => {
  const model = embedder(rig);
  model.failure = status(429);
  const { object, found, pending } = open(rig, undefined, model);
  await object.instance.put(ARTICLES);
  await rig.clock.advance(600_000);
  expect([await pending(), await found("nine"), await found("undo")]).toEqual([2, ["hours"], []]);

  object.crash();
  model.failure = undefined;
  await rig.clock.advance(30_000);
  expect([await pending(), (await found("undo"))[0]]).toEqual([0, "returns"]);
  expect(object.willWake).toBe(false);
});

test("only what changed is embedded again, until the model changes", async ({ rig }) => {
  const first = embedder(rig);
  const { object, pending } = open(rig, undefined, first);
  for (const last of ["Two.", "Three."]) {
    await object.instance.put([doc("a", `# A\n\nOne.\n\n# B\n\n${last}`)]);
    await rig.clock.advance(1000);
  }
  expect(first.texts).toEqual(["a\nA\n\nOne.", "a\nB\n\nTwo.", "a\nB\n\nThree."]);

  const second = embedder(rig, "two");
  open(rig, undefined, second);
  expect(await pending()).toBe(2);
  await rig.clock.advance(1000);
  expect(second.texts).toHaveLength(2);
});

test("past the limit nothing is added", async ({ rig }) => {
  const { object, found } = open(rig);
  await object.instance.put([ARTICLES[0]]);
  object.db.exec(`UPDATE meta SET value = ${LIMITS.passages} WHERE key = 'passages'`);
  expect(await object.instance.put(ARTICLES)).toMatchObject({ status: 413 });
  expect(await found("nine")).toEqual([]);
  expect(await object.instance.put([doc("returns", "Shorter.")])).toEqual({
    passages: LIMITS.passages,
  });
});

test("a document keeps its number, and a message lists only what a search gave", async ({
  rig,
}) => {
  const search = (query) => call("help", { query });
  const { object, main } = open(rig, [
    search("nine"),
    "At nine [1].",
    search("thirty days nine"),
    "See [2, 1] and [7].",
  ]);
  await object.instance.put(ARTICLES);
  const task = await rig.run("clerk", "When?", user("ann"));
  task.object.crash();
  await task.say("And returns?", {}, user("ann"));
  expect(
    JSON.parse(main.requests[3].results[1]).map(({ source, document }) => [source, document]),
  ).toEqual([
    [2, "returns"],
    [1, "hours"],
  ]);
  const { messages } = await task.query("messages", {}, user("ann"));
  expect(messages.at(-1).sources).toEqual([
    { source: 2, document: "returns", title: "returns", url: "/returns" },
    { source: 1, document: "hours", title: "hours" },
  ]);
  expect(rig.tenant.callPart("knowledge", "list", ["help", 10])).toEqual([]);
});

test("a search after which nothing is cited is listed until its task goes", async ({ rig }) => {
  open(rig, [call("help", { query: "gift wrap" }), "I do not know."]);
  const task = await rig.run("clerk", "Do you wrap?", user("ann"));
  expect(rig.tenant.callPart("knowledge", "list", ["help", 10])).toMatchObject([
    { query: "gift wrap", taskId: task.id },
  ]);
  await task.object.instance.delete();
  await rig.clock.flush();
  expect(rig.tenant.callPart("knowledge", "list", ["help", 10])).toEqual([]);
});

test("searches are grouped and counted without look-ups or rewordings, and can be dismissed", async ({
  rig,
}) => {
  const asked = [
    ["opening hours"],
    ["Gift wrap", "gift wrap price"],
    ["Do you offer gift wrapping?"],
    ["where is order A-1002"],
  ];
  open(
    rig,
    asked.flatMap((queries) => [...queries.map((query) => call("help", { query })), "No."]),
  );
  for (const _ of asked) await rig.run("clerk", "Hello?", user("ann"));
  const list = () => rig.tenant.callPart("knowledge", "list", ["help", 10]);
  expect(list()).toMatchObject([
    { query: "Do you offer gift wrapping?", count: 2 },
    { query: "opening hours", count: 1 },
  ]);
  rig.tenant.callPart("knowledge", "dismiss", ["help", list()[0].id]);
  expect(list()).toMatchObject([{ query: "opening hours" }]);
});

test("a sync leaves what staff have changed, and names it once its source changes too", async ({
  rig,
}) => {
  const base = open(rig).object.instance;
  const ids = ["edited", "removed", "plain"];
  const sync = (text, force = false) =>
    base.sync({ documents: ids.map((id) => doc(id, text)), remove: [], force });
  const texts = () => Promise.all(ids.map(async (id) => (await base.get(id)).text));
  await sync("First.");
  await base.put([doc("edited", "Mine.")]);
  await base.remove("removed");
  expect(await sync("First.")).toEqual({ saved: [], removed: [], conflicts: [] });
  expect((await sync("Second.")).conflicts).toEqual([
    { id: "edited", reason: "edited" },
    { id: "removed", reason: "removed" },
  ]);
  expect(await texts()).toEqual(["Mine.", undefined, "Second."]);
  expect(
    await base.sync({ documents: [], remove: ["edited", "plain"], force: false }),
  ).toMatchObject({ removed: ["plain"], conflicts: [{ id: "edited" }] });
  await sync("Second.", true);
  expect(await texts()).toEqual(["Second.", "Second.", "Second."]);
});
