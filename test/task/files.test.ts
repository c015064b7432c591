import { dataUrl, upload } from "../support/files.ts";
import { call, clerk, expect, flow, sse, staff, status, test, user } from "../support/index.ts";

const MIB = 2 ** 20;
const SEES = { accepts: ["image", "pdf"] };
const [ann, photo, bill] = [
  user("ann"),
  upload("kettle.png"),
  upload("bill.pdf", "application/pdf"),
];

const imagesIn = ({ body }) =>
  body.messages
    .flatMap(({ content }) => [content].flat())
    .flatMap((part) => part?.image_url?.url ?? []);

test.for([
  [
    "chat",
    { type: "image_url", image_url: { url: dataUrl(photo) } },
    `"file_data":"${dataUrl(bill)}"`,
  ],
  [
    "responses",
    { type: "input_image", image_url: dataUrl(photo), detail: "high" },
    `"file_data":"${dataUrl(bill)}"`,
  ],
  [
    "anthropic",
    { type: "image", source: { type: "base64", media_type: photo.type, data: photo.data } },
    `"media_type":"application/pdf","data":"${bill.data}"`,
  ],
])(
  "the %s API gets files in its own form, in a body of the stated length",
  async ([api, image, pdf], { rig }) => {
    const bodies = [];
    const baseUrl = rig.mount(async (request) => {
      const text = await request.text();
      expect(Buffer.byteLength(text)).toBe(
        Number(request.headers.get("content-length") ?? Buffer.byteLength(text)),
      );
      bodies.push(text);
      return new Response("", { status: 401 });
    });
    rig.configure(clerk({ baseUrl, model: "any", api, ...SEES }, {}, { files: true }));
    await rig.run("clerk", "看看。", ann, { files: [photo, bill] });
    const { messages, input } = JSON.parse(bodies[0]);
    expect((messages ?? input).at(-1).content[0]).toMatchObject(image);
    expect(bodies[0]).toContain(pdf);
  },
);

test("a photo that answers the agent's question reaches the model, and stays for later turns", async ({
  rig,
}) => {
  const main = rig.model([call("ask_user", { question: "A photo, please?" }), "I see."], SEES);
  rig.configure(clerk(main, {}, { files: true, tools: ["ask_user"] }));
  const task = await rig.run("clerk", "It is broken.", ann);
  await task.say("", { files: [photo] }, ann);
  await task.say("And now?", {}, ann);
  expect(main.requests.map(imagesIn)).toEqual([[], [dataUrl(photo)], [dataUrl(photo)]]);
});

test("files that a sub-agent is sent before and after an answer during its wait reach its caller once", async ({
  rig,
}) => {
  const label = upload("label.png");
  const ask = call("ask_user", { question: "A photo, please?" });
  const main = rig.model([call("returns", { input: "Refund." }), "Yes.", "Soon.", "Done."], SEES);
  const refund = rig.service({}, { effect: "write" });
  const config = clerk(
    main,
    { refund },
    { files: true, whileWaiting: "answer", tools: ["returns"] },
  );
  config.models.small = rig.model([ask, call("refund"), ask, "OK."]);
  config.agents.returns = {
    description: "Handles returns.",
    instructions: "Refund.",
    model: "small",
    tools: ["ask_user", "refund"],
  };
  const task = await rig.configure(config).run("clerk", "It is broken.", ann);
  await task.say("", { files: [photo] }, ann);
  await task.say("Did you get it?", {}, ann);
  await task.say("How long?", {}, ann);
  await task.answer("approve");
  expect((await task.say("", { files: [label] }, ann)).output).toBe("Done.");
  const [first, second] = [photo, label].map(dataUrl);
  expect(main.requests.map(imagesIn)).toEqual([[], [first], [first], [first, second]]);
});

test("a graph's agent gets the files with the message, and not with some other input", async ({
  rig,
}) => {
  const main = rig.model(["Seen."], SEES);
  const nodes = {
    first: { agent: "clerk", next: "second" },
    second: { agent: "clerk", input: "Other." },
  };
  rig.configure({ ...clerk(main), graphs: flow(nodes, { files: true }) });
  await rig.run("flow", "See this.", ann, { files: [photo] });
  expect(main.requests.map(imagesIn)).toEqual([[dataUrl(photo)], []]);
});

test("a file that the provider refuses gives way to its name, and the chat goes on", async ({
  rig,
}) => {
  const main = rig.model((request) => (imagesIn(request).length > 0 ? status(400) : "Fine."), SEES);
  const task = await rig
    .configure(clerk(main, {}, { files: true }))
    .run("clerk", "See.", ann, { files: [photo] });
  expect(task.output).toBe("Fine.");
  expect(JSON.stringify(main.requests.at(-1).body)).toContain("cannot see the content of");
});

const namesIn = (request, files) =>
  files
    .filter((file) => imagesIn(request).includes(dataUrl(file)))
    .map(({ name }) => name)
    .join("");
const unreadable = status(400, { error: { message: "Could not process image" } });

test.for([
  ["a", "a", "b"],
  ["abc", "a", "bcd"],
  ["abc", "ac", "bd"],
  ["abcde", "a", "bcdef"],
])(
  "of the photos %s, only %s that the provider refuses stay out, through a restart and a fork",
  async ([first, bad, seen], { rig }) => {
    const files = [...first, seen.at(-1)].map((name) => upload(name));
    const isBad = (request) => [...bad].some((name) => namesIn(request, files).includes(name));
    const main = rig.model((request) => (isBad(request) ? unreadable : "Seen."), SEES);
    rig.configure(clerk(main, {}, { files: true }));
    const task = await rig.run("clerk", "See.", ann, { files: files.slice(0, -1) });
    const before = main.requests.length;
    task.object.crash();
    await task.say("And this.", { files: files.slice(-1) }, ann);
    await task.fork({ seq: (await task.events("turn.started")).at(-1).seq });
    expect(main.requests.slice(before).map((request) => namesIn(request, files))).toEqual([
      seen,
      seen,
    ]);
  },
);

test("no file is blamed for a request that fails without it too", async ({ rig }) => {
  const main = rig.model([status(400), status(400), "Seen."], SEES);
  const task = await rig
    .configure(clerk(main, {}, { files: true }))
    .run("clerk", "See.", ann, { files: [photo] });
  await task.say("Again.", {}, ann);
  expect(main.requests.map(imagesIn)).toEqual([[dataUrl(photo)], [], [dataUrl(photo)]]);
});

test("a request that is too large loses its oldest file", async ({ rig }) => {
  const files = [upload("a"), upload("b")];
  const main = rig.model((request) => (imagesIn(request).length > 1 ? status(413) : "Seen."), SEES);
  await rig.configure(clerk(main, {}, { files: true })).run("clerk", "See.", ann, { files });
  expect(main.requests.map((request) => namesIn(request, files))).toEqual(["ab", "b"]);
});

test("a photo that is refused within a stream is not sent again", async ({ rig }) => {
  const refused = () => sse({ error: { code: "image_parse_error", message: "Unreadable." } });
  const main = rig.model([refused, "Fine."], SEES);
  await rig
    .configure(clerk(main, {}, { files: true }))
    .run("clerk", "See.", ann, { files: [photo] });
  expect(main.requests.map(imagesIn)).toEqual([[dataUrl(photo)], []]);
});

test.for([
  ["gemini-3", bill, { url: dataUrl(bill) }],
  ["gpt-5.4", photo, { url: dataUrl(photo), detail: "high" }],
])(
  "on Chat Completions, %s gets a file in its own way",
  async ([model, file, image_url], { rig }) => {
    const main = rig.model(["Seen."], { ...SEES, model });
    await rig
      .configure(clerk(main, {}, { files: true }))
      .run("clerk", "See.", ann, { files: [file] });
    expect(main.requests[0].body.messages.at(-1).content[0]).toEqual({
      type: "image_url",
      image_url,
    });
  },
);

test("a prompt carries the newest 12 MiB of files, and reserves by tokens and not by base64", async ({
  rig,
}) => {
  const main = rig.model(["Seen."], SEES);
  const [older, newer] = [
    upload("older.png", "image/png", 6 * MIB),
    upload("newer.png", "image/png", 6 * MIB),
  ];
  const task = await rig
    .configure(clerk(main, {}, { files: true }))
    .run("clerk", "One.", ann, { files: [older] });
  await task.say("Two.", { files: [newer] }, ann);
  expect(imagesIn(main.requests[1]).map((url) => url === dataUrl(newer))).toEqual([true]);
  const [{ reserved }] = await task.events("model.started");
  expect(reserved.inputTokens).toBeGreaterThan(4784);
  expect(reserved.inputTokens).toBeLessThan(5200);
});

test("at a compaction an old image gives way to its name", async ({ rig }) => {
  const main = rig.model(["Seen. ".repeat(200)], SEES);
  const context = { strategy: "window", maxTokens: 2000 };
  rig.configure(clerk(main, {}, { files: true, context }));
  const task = await rig.run("clerk", "See.", ann, { files: [upload("IMG_4711.png")] });
  for (let turn = 0; turn < 8; turn++) await task.say("More.", {}, ann);
  expect(imagesIn(main.requests.at(-1))).toEqual([]);
  expect(JSON.stringify(main.requests.at(-1).body)).toContain("IMG_4711");
});

test("a file is stored once, a task holds 64 MiB of them, and a fork has its own", async ({
  rig,
}) => {
  const main = rig.model(["Seen."], SEES);
  const task = await rig
    .configure(clerk(main, {}, { files: true }))
    .run("clerk", "See.", ann, { files: [photo] });
  const fork = await task.fork({ seq: 1 });
  expect([fork.output, imagesIn(main.requests[1])]).toEqual(["Seen.", [dataUrl(photo)]]);

  // Only the stated size counts here, so these need no content to match.
  const large = (name) => ({ ...upload(name), bytes: 8 * MIB });
  const reply = (file) => task.try("reply", { text: "", files: [file] }, staff("sam"));
  for (const name of "abcdefgaaa") expect((await reply(large(name))).error).toBeUndefined();
  expect((await reply(large("h"))).status).toBe(413);
});

test("a note's file is for staff alone", async ({ rig }) => {
  const task = await rig.configure(clerk(rig.model(["Hello."]))).run("clerk", "Hi.", ann);
  await task.try("reply", { text: "See.", files: [bill], note: true }, staff("sam"));
  expect([...task.object.instance.file(staff("kim"), bill.id).pieces].join("")).toBe(bill.data);
  expect(task.object.instance.file(ann, bill.id).status).toBe(404);
});
