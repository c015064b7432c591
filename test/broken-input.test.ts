import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { locate } from "../src/config/locate.ts";
import { parseYaml } from "../src/config/read.ts";
import { render } from "../src/expr/template.ts";
import { chunk, clerk, Rig } from "./support/index.ts";

const runs = (count) => ({ seed: 1, numRuns: Number(process.env.RUNS ?? count) });

const junk = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom(null, -1, 1e308, "", "${", "${x}", "end", "constructor", [], {}),
);

/** The document with some of its parts, at any depth, replaced by junk or taken out. */
function damaged(document) {
  const pathsIn = (value) =>
    Object.entries(typeof value === "object" ? (value ?? {}) : {}).flatMap(([key, each]) => [
      [key],
      ...pathsIn(each).map((path) => [key, ...path]),
    ]);
  const damage = fc.tuple(
    fc.constantFrom(...pathsIn(document)),
    fc.option(junk, { nil: undefined }),
  );
  return fc.array(damage, { minLength: 1, maxLength: 3 }).map((damages) => {
    const copy = structuredClone(document);
    for (const [path, value] of damages) {
      const owner = path.slice(0, -1).reduce((at, key) => at?.[key], copy);
      if (typeof owner === "object" && owner) owner[path.at(-1)] = structuredClone(value);
    }
    return JSON.parse(JSON.stringify(copy));
  });
}

const CHUNKS = [
  chunk({
    content: "<think>Hm.</think>Héllo 世界",
    reasoning_details: [{ type: "reasoning.text", text: "So." }],
  }),
  chunk({ tool_calls: [{ index: 0, id: "a", function: { name: "find", arguments: '{"q":' } }] }),
  chunk({ tool_calls: [{ index: 0, function: { arguments: '"x"}' } }] }, "tool_calls"),
  {
    usage: { prompt_tokens: 9, completion_tokens: 9, prompt_tokens_details: { cached_tokens: 1 } },
  },
];

const bytesOf = (chunks) =>
  Buffer.from(
    [...chunks.map((each) => JSON.stringify(each)), "[DONE]"]
      .map((data) => `data: ${data}\r\n\r\n`)
      .join(""),
  );

/** A turn whose first reply comes as these pieces. */
async function turnWith(pieces) {
  const rig = new Rig();
  const stream = new Response(ReadableStream.from(pieces), {
    headers: { "content-type": "text/event-stream" },
  });
  const find = rig.service({});
  const task = await rig
    .configure(clerk(rig.model([stream, "Done."], { price: { input: 1 } }), { find }))
    .run("clerk");
  await rig.audit();
  return { task, find };
}

test("a stream reads the same wherever its bytes are split", () => {
  const bytes = bytesOf(CHUNKS);
  const property = fc.asyncProperty(fc.array(fc.nat(bytes.length)), async (cuts) => {
    const ends = [0, ...cuts.toSorted((a, b) => a - b), bytes.length];
    const { task, find } = await turnWith(
      ends.slice(1).map((end, index) => bytes.subarray(ends[index], end)),
    );
    expect([(await task.events("model.finished"))[0].text, find.calls[0].body]).toEqual([
      "Héllo 世界",
      { q: "x" },
    ]);
  });
  return fc.assert(property, runs(40));
});

test("a broken stream is no bug, spoils no budget, and leads to no prompt that a provider would refuse", () => {
  const property = fc.asyncProperty(
    damaged(CHUNKS),
    fc.option(fc.nat(600), { freq: 2, nil: undefined }),
    async (chunks, cut) => {
      const { task } = await turnWith([
        bytesOf(chunks).subarray(0, cut === undefined ? undefined : -cut),
      ]);
      expect(task.reason?.code).not.toBe("internal");
      expect(
        Object.values(task.usage).every((amount) => Number.isFinite(amount) && amount >= 0),
      ).toBe(true);
    },
  );
  return fc.assert(property, runs(300));
});

test("a broken template gives JSON or a message, and a value is never evaluated", () => {
  const word = fc.constantFrom(
    ..."${ } { $ $${ ' \" \\ x x.y [ ] ( ) + / 0 1 ? : . , size( null 1e999 \n".split(" "),
  );
  const template = fc.array(word).map((words) => words.join(""));
  const property = fc.property(template, fc.jsonValue(), (text, x) => {
    const result = render(`\${${text}} ${text}`, { x });
    expect(result.ok ? result.value : result.message).toEqual(expect.any(String));
    expect(render("<${x}>", { x: text })).toEqual({ ok: true, value: `<${text}>` });
  });
  fc.assert(property, runs(1000));
});

const SHOP = readFileSync("examples/shop/troika.yaml", "utf8");

test("a damaged config gives issues, each with a place in its text, and never an exception", () => {
  const rig = new Rig();
  const property = fc.property(damaged(parse(SHOP)), (document) => {
    const issues = locate(SHOP, rig.issuesIn(document).slice(0, 5));
    expect(issues.filter(({ message, line }) => !message || !(line >= 1))).toEqual([]);
  });
  fc.assert(property, runs(150));
});

test("damaged text reads as JSON or gives a message", () => {
  const edit = fc.tuple(
    fc.nat(SHOP.length),
    fc.nat(30),
    fc.constantFrom(..."\t:-{}[]&*!|>'\"#%@`\n\0\uFEFF", "&a ", "*a", "<<: ", "---\n"),
  );
  const property = fc.property(fc.array(edit, { maxLength: 3 }), (edits) => {
    const read = parseYaml(
      edits.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), SHOP),
    );
    expect(read.ok ? JSON.stringify(read.value) : read.message).toMatch(/\S/);
  });
  fc.assert(property, runs(150));
});
