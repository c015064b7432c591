// Each property reads a request as a service would, and must find the fields that the model gave.
import * as fc from "fast-check";
import qs from "qs";
import { expect, test } from "../support/index.ts";
import { imported } from "../support/openapi.ts";

const RUNS = { seed: 1, numRuns: Number(process.env.RUNS ?? 8) };
const FORM = "application/x-www-form-urlencoded";
const TEXT = { type: "string" };

const wordOf = (units) =>
  fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 4 });
const word = wordOf([..."ab1,;.=&|+%/?#[] ", "語", "😀"]).map((middle) => `w${middle}`);
const headerWord = wordOf([...'ab1,;.&|+%/"']);
const key = wordOf([..."xyz_-"]);

const shapesOf = (text) => ({
  text: [TEXT, text],
  list: [{ type: "array", items: TEXT }, fc.array(text, { minLength: 1, maxLength: 3 })],
  map: [
    { type: "object", additionalProperties: TEXT },
    fc.dictionary(key, text, { minKeys: 1, maxKeys: 3, noNullPrototype: true }),
  ],
});

/** What each style writes first, between items and between exploded items, as OpenAPI's table has it. */
const SYNTAX = {
  simple: ["", ",", ","],
  label: [".", ",", "."],
  matrix: [";", ",", ";"],
  form: ["", ",", "&"],
  spaceDelimited: ["", "%20", "&"],
  pipeDelimited: ["", "%7C", "&"],
};

function read(written, { place, style, explode, shape }) {
  const decode = (text) => {
    if (place === "header") return text;
    return decodeURIComponent(place === "path" ? text : text.replaceAll("+", " "));
  };
  const [first, joined, exploded] = SYNTAX[style];
  const name = style === "simple" || style === "label" ? "" : "v=";
  const after = (prefix, text) => {
    expect(text.slice(0, prefix.length)).toBe(prefix);
    return text.slice(prefix.length);
  };
  if (shape === "text") return decode(after(first + name, written));
  if (explode) {
    const items = after(first, written).split(exploded);
    if (shape === "list") return items.map((item) => decode(after(name, item)));
    return Object.fromEntries(items.map((item) => item.split("=").map(decode)));
  }
  const items = after(first + name, written)
    .split(joined)
    .map(decode);
  if (shape === "list") return items;
  return Object.fromEntries(items.flatMap((item, at) => (at % 2 ? [] : [[item, items[at + 1]]])));
}

const inFields = ["form", "spaceDelimited", "pipeDelimited"];
const STYLES = {
  path: ["simple", "label", "matrix"],
  header: ["simple"],
  query: inFields,
  form: inFields,
};

/** Imports an operation whose only value is `v`, and gives a function that says how that was written. */
async function writerOf(rig, place, schema, settings) {
  if (place === "form") {
    const form = { schema: { properties: { v: schema } }, encoding: { v: settings } };
    const { send } = await imported(rig, "POST /a", { requestBody: { content: { [FORM]: form } } });
    return async (v) => (await send({ body: { v } })).body;
  }
  const parameters = [{ name: "v", in: place, required: true, schema, ...settings }];
  const { send } = await imported(rig, place === "path" ? "GET /a/{v}" : "GET /a", { parameters });
  return async (v) => {
    const { path, headers } = await send({ v });
    return place === "header" ? headers?.get("v") : path?.slice("/a/".length);
  };
}

const CASES = Object.entries(STYLES).flatMap(([place, styles]) =>
  styles.flatMap((style) =>
    [
      { shape: "text", explode: false },
      ...["list", "map"].flatMap((shape) => [true, false].map((explode) => ({ shape, explode }))),
    ].map((way) => ({ place, style, ...way })),
  ),
);

test.for(CASES)(
  "a $shape arrives in a $place as $style, explode $explode",
  async (way, { rig }) => {
    const { place, style, shape, explode } = way;
    const [schema, values] = shapesOf(place === "header" ? headerWord : word)[shape];
    const write = await writerOf(rig, place, schema, { style, explode });
    const separator = decodeURIComponent(SYNTAX[style][explode ? 2 : 1]);
    const isAmbiguous = place === "header" || " |.".includes(separator);
    const arrives = fc.asyncProperty(values, async (value) => {
      const written = await write(value);
      const mustRefuse =
        shape !== "text" &&
        isAmbiguous &&
        Object.values(value).some((each) => each.includes(separator));
      expect(written && read(written, way)).toEqual(mustRefuse ? undefined : value);
    });
    await fc.assert(arrives, RUNS);
  },
);

const { tree } = fc.letrec((tie) => ({
  node: fc.oneof({ maxDepth: 2 }, word, tie("tree")),
  tree: fc.oneof(
    fc.array(tie("node"), { minLength: 1, maxLength: 3 }),
    fc.dictionary(key, tie("node"), { minKeys: 1, maxKeys: 3, noNullPrototype: true }),
  ),
}));

test.for(["query", "form"])("a tree arrives in a %s as deepObject", async (place, { rig }) => {
  const schema = { anyOf: [{ type: "object" }, { type: "array" }] };
  const write = await writerOf(rig, place, schema, { style: "deepObject" });
  const arrives = fc.asyncProperty(tree, async (v) => {
    expect(qs.parse(await write(v), { depth: 20 })).toEqual({ v });
  });
  await fc.assert(arrives, RUNS);
});

test.for(["path", "query"])(
  "any value arrives in a %s whose content is JSON",
  async (place, { rig }) => {
    const content = { "application/json": { schema: {} } };
    const write = await writerOf(rig, place, undefined, { content });
    const arrives = fc.asyncProperty(fc.oneof(tree, word, fc.constant([])), async (v) => {
      expect(JSON.parse(decodeURIComponent((await write(v)).replace(/^v=/, "")))).toEqual(v);
    });
    await fc.assert(arrives, RUNS);
  },
);

test.for(["application/json", FORM])(
  "an update in %s sends the fields that it was given, and no default",
  async (type, { rig }) => {
    const field = { ...TEXT, default: "open" };
    const owner = {
      type: "object",
      default: { team: "a" },
      properties: { team: field, name: field },
    };
    const schema = {
      allOf: [{ properties: { title: field, owner } }, { properties: { state: field } }],
    };
    const { send } = await imported(rig, "PATCH /tickets", {
      parameters: ["notify", "view"].map((name) => ({ name, in: "query", schema: field })),
      requestBody: {
        content: { [type]: { schema, encoding: { owner: { style: "deepObject" } } } },
      },
    });
    const some = (fields) => fc.record(fields, { requiredKeys: [], noNullPrototype: true });
    const bodies = some({ title: word, state: word, owner: word.map((name) => ({ name })) });
    const arrives = fc.asyncProperty(
      some({ notify: word, view: word }),
      bodies,
      async (query, body) => {
        const sent = await send({ ...query, body });
        expect(qs.parse(sent.path.slice("/tickets?".length))).toEqual(query);
        expect(type === FORM ? qs.parse(sent.body) : sent.body).toEqual(body);
      },
    );
    await fc.assert(arrives, RUNS);
  },
);

test("each parameter of one query keeps its own style", async ({ rig }) => {
  const list = { type: "array", items: TEXT };
  const { send } = await imported(rig, "GET /a", {
    parameters: [
      { name: "filter", in: "query", style: "deepObject", schema: { type: "object" } },
      { name: "ids[]", in: "query", schema: list },
      { name: "tags", in: "query", explode: false, schema: { anyOf: [list, { type: "null" }] } },
      { name: "sort", in: "query", explode: false, schema: { ...list, nullable: true } },
    ],
  });
  const { path } = await send({
    filter: { a: 1 },
    "ids[]": ["1", "2"],
    tags: ["a", "b"],
    sort: null,
  });
  expect(decodeURIComponent(path)).toBe("/a?filter[a]=1&ids[]=1&ids[]=2&tags=a,b");
});
