import { call, clerk, expect, promptBytes, status, test } from "../support/index.ts";

const FILLER = "lorem ipsum dolor sit amet ".repeat(25);
const LIMITS = { rounds: 100, tokens: 10_000_000 };

/** An agent that makes `first` calls, then reads forty pages in a prompt of 2,000 tokens. */
function reader(
  rig,
  context,
  { first = [], page = (n) => `${FILLER} ORD${1000 + n}`, summary = ["A summary."], models } = {},
) {
  const main = rig.model((_, n) => first[n] ?? (n < 40 ? call("read", { n }) : "Read."));
  const cheap = rig.model(summary, { retries: 1 });
  const read = rig.service(({ body }) => page(body.n));
  const agent = {
    instructions: "INSTRUCTIONS",
    tools: ["read", "remember"],
    limits: LIMITS,
    context: { maxTokens: 2000, model: "cheap", ...context },
  };
  rig.configure({ ...clerk(main, { read }, agent), models: { main, cheap, ...models } });
  return { main, cheap };
}

test.for(["window", "summary", "recall"])(
  "%s keeps the instructions, the goal, facts and identifiers",
  async (strategy, { rig }) => {
    const { main, cheap } = reader(
      rig,
      { strategy },
      { first: [call("remember", { fact: "She is vegan." })] },
    );
    expect((await rig.run("clerk", "THE GOAL")).output).toBe("Read.");
    const { prompt } = main.requests.at(-1);
    for (const kept of ["INSTRUCTIONS", "THE GOAL", "She is vegan.", "ORD1001", "ORD1020"])
      expect(prompt).toContain(kept);
    expect(Math.max(...main.requests.map(({ body }) => promptBytes(body)))).toBeLessThanOrEqual(
      8000,
    );
    expect(cheap.requests.length > 0).toBe(strategy !== "window");
  },
);

test("an archive replays the same, though its entries came from a snapshot", async ({ rig }) => {
  const overflow = status(400, { error: { code: "context_length_exceeded" } });
  const busy = status(429, {}, { "retry-after": "3600" });
  // The input gets a lower bound before the restart, and a notice of the last call after it.
  const main = rig.model([overflow, busy, overflow, "Hello. ".repeat(40), overflow, "Bye."]);
  const context = { strategy: "recall", model: "cheap" };
  const agent = { tools: ["remember"], context, limits: { modelCalls: 4 } };
  rig.configure({ ...clerk(main, {}, agent), models: { main, cheap: rig.model(["A summary."]) } });
  const task = await rig.start("clerk", FILLER.repeat(4));
  task.object.crash();
  await (await task.rest()).say(FILLER);
  expect(await task.events("context.compacted")).toMatchObject([{ archive: expect.anything() }]);
  expect(await task.query("replay", {})).toEqual({ same: true });
});

test("summaries are folded in layers", async ({ rig }) => {
  const summary = ({ messages }) => (messages[0].content.startsWith("Merge") ? "MERGED" : "PART");
  const { main } = reader(rig, {}, { summary });
  await rig.run("clerk");
  expect(main.requests.at(-1).messages[0].content).toContain("MERGED\nPART\nPART");
});

test("the summariser answers 429: its error never becomes history, and the turn goes on", async ({
  rig,
}) => {
  const { main } = reader(rig, {}, { summary: [status(429, { error: { message: "SLOW DOWN" } })] });
  expect((await rig.run("clerk")).output).toBe("Read.");
  expect(main.requests.at(-1).prompt).toContain("ORD1000");
  expect(main.requests.some(({ prompt }) => prompt.includes("SLOW DOWN"))).toBe(false);
});

test("between compactions, which are rare, each request repeats the one before", async ({
  rig,
}) => {
  const { main } = reader(rig, {});
  const compactions = await (await rig.run("clerk")).events("context.compacted");
  const breaks = main.requests
    .slice(1)
    .filter(
      ({ prompt }, n) => !prompt.startsWith(JSON.stringify(main.requests[n].messages).slice(0, -1)),
    );
  expect(breaks).toHaveLength(compactions.length);
  expect(compactions.length).toBeLessThanOrEqual(10);
});

test.for([
  ["English", "Where is the spare key?", "The spare keys are under the flowerpot.", "flowerpot"],
  ["Chinese", "备用钥匙在哪里？", "备用钥匙放在花盆下面。", "花盆"],
  ["Korean, under a particle", "택배 어디 있나요?", "택배는 경비실에 맡겨 주세요", "경비실"],
  ["Arabic, under an article", "أين طرد؟", "اترك الطرد عند الحارس", "الحارس"],
  ["Finnish, under an ending", "Missä paketti?", "Jätä pakettini naapurille", "naapurille"],
])("recall brings back an old passage in %s", async ([, goal, old, word], { rig }) => {
  const { main } = reader(
    rig,
    { strategy: "recall" },
    { page: (n) => (n === 0 ? old : `${n} ${"-".repeat(600)}`) },
  );
  await rig.run("clerk", goal);
  expect(main.requests.at(-1).prompt.split("Recalled from")[1]).toContain(word);
});

test("with an embedding model, recall finds a passage that shares no word with the goal", async ({
  rig,
}) => {
  const vectors = async (request) => {
    const { input } = await request.json();
    const data = input.map((text) => ({ embedding: /pet|terrier/.test(text) ? [1, 0] : [0, 1] }));
    return Response.json({ data, usage: { prompt_tokens: 5 } });
  };
  const models = { near: { baseUrl: rig.mount(vectors), model: "embedder" } };
  const page = (n) => (n === 0 ? "A terrier named Rex." : `${n} ${FILLER}`);
  const { main } = reader(rig, { strategy: "recall", embedding: "near" }, { page, models });
  await rig.run("clerk", "Which pet?");
  expect(main.requests.at(-1).prompt.split("Recalled from")[1]).toContain("Rex");
});

test("a large result is stored whole, and can be paged, searched and summarised", async ({
  rig,
}) => {
  const rows = Array.from({ length: 2000 }, (_, n) => ({
    n,
    note: n === 1500 ? "the needle" : "hay",
  }));
  const reading =
    (args) =>
    ({ prompt }) =>
      call("read_result", { handle: /handle (\w+)/.exec(prompt)[1], ...args });
  const main = rig.model([
    call("dump"),
    reading({ offset: 20_000 }),
    reading({ search: "NEEDLE" }),
    reading({ summarise: "What is it?" }),
    "Done.",
  ]);
  const cheap = rig.model(["Mostly hay."]);
  const config = clerk(
    main,
    { dump: rig.service({ rows }) },
    { context: { maxTokens: 8000, model: "cheap" } },
  );
  await rig.configure({ ...config, models: { main, cheap } }).run("clerk");

  expect(main.requests.slice(0, 2).map(({ offered }) => offered)).toEqual([
    ["dump"],
    ["dump", "read_result"],
  ]);
  expect(main.requests[4].results).toEqual([
    expect.stringContaining("Outline: {rows: [2000 of {n: number, note: string}]}"),
    expect.stringContaining("[Characters 20000 to"),
    expect.stringContaining('"n":1500,"note":"the needle"'),
    expect.stringContaining("Mostly hay."),
  ]);
});

test("an input that is too large is stored like a result", async ({ rig }) => {
  const { main } = reader(rig, {}, { first: ["Read."] });
  await rig.run("clerk", `${FILLER.repeat(100)} ORD7777`);
  expect(main.requests[0].prompt).toMatch(/read_result.*ORD7777/);
});

test("remember refuses once its facts fill a quarter of the bound", async ({ rig }) => {
  const facts = [1, 2, 3].map((n) => call("remember", { fact: `${n} ${FILLER}` }));
  reader(rig, {}, { first: [...facts, "Done."] });
  const finished = await (await rig.run("clerk")).events("tool.finished");
  expect(finished.map(({ ok }) => ok)).toEqual([true, true, false]);
});

test("an agent with a small bound keeps the newest of the pinned facts", async ({ rig }) => {
  const facts = [1, 2, 3, 4, 5, 6].map((n) => call("remember", { fact: `FACT${n} ${FILLER}` }));
  const main = rig.model([...facts, call("helper", { input: "Help." }), "Done."]);
  const small = rig.model(["Helped."]);
  const config = clerk(main, {}, { tools: ["remember", "helper"], limits: LIMITS });
  config.models.small = small;
  config.agents.helper = { model: "small", context: { maxTokens: 2000 } };
  await rig.configure(config).run("clerk");
  expect(small.requests[0].prompt.match(/FACT\d/g)).toEqual(["FACT5", "FACT6"]);
});
