// A tool's schema is offered in a form that providers take, and checked for what it means.

import { expect, test } from "vitest";
import { mismatch } from "../../src/expr/validate.ts";
import { offerableSchema } from "../../src/harness/tool/offer.ts";

const text = { type: "string" };
const having = (name, schema = text) => ({ properties: { [name]: schema }, required: [name] });

test.for([
  ["anyOf at the top", { anyOf: [having("order"), having("email")] }, { email: "a" }, {}],
  [
    "oneOf with a tag",
    { oneOf: [having("is", { const: 1 }), having("is", { const: 2 })] },
    { is: 2 },
    { is: 3 },
  ],
  ["allOf at the top", { allOf: [having("a"), having("b")] }, { a: "", b: "" }, { a: "" }],
  [
    "a reference at the top",
    { $ref: "#/definitions/it", definitions: { it: having("a") } },
    { a: "" },
    { a: 1 },
  ],
  [
    "a reference into a union",
    { anyOf: [having("a"), having("b", { $ref: "#/anyOf/0/properties/a" })] },
    { b: "" },
    { b: 1 },
  ],
  ["not at the top", { properties: { a: text }, not: { required: ["a"] } }, {}, { a: "" }],
  [
    "a boolean exclusiveMinimum",
    having("n", { minimum: 0, exclusiveMinimum: true }),
    { n: 1 },
    { n: 0 },
  ],
  [
    "a false exclusiveMaximum",
    having("n", { maximum: 5, exclusiveMaximum: false }),
    { n: 5 },
    { n: 6 },
  ],
  [
    "OpenAPI's nullable",
    having("a", { ...text, enum: ["x"], nullable: true }),
    { a: null },
    { a: 1 },
  ],
  [
    "draft 3's required",
    { properties: { a: { required: true, properties: { b: { required: true } } } } },
    { a: { b: 1 } },
    { a: {} },
  ],
  [
    "a tuple of draft 7",
    having("pair", { type: "array", items: [text, text] }),
    { pair: ["", ""] },
    { pair: [1] },
  ],
  ["a list with no items", having("list", { type: "array" }), { list: [1] }, { list: 1 }],
])("%s", ([, schema, good, bad]) => {
  const offer = offerableSchema(schema);
  expect(offer.type).toBe("object");
  expect(Object.keys(offer).join()).not.toMatch(/Of|not|\$ref/);
  expect(Object.keys(offer.properties)).toEqual(expect.arrayContaining(Object.keys(good)));
  expect(JSON.stringify(offer)).not.toMatch(
    /"(exclusive\w+|required|nullable)":(true|false)|"items":\[|"array"}/,
  );
  expect([mismatch(offer, good), mismatch(schema, good)]).toEqual([undefined, undefined]);
  expect(mismatch(schema, bad)).toBeDefined();
});

test("a union says in words what a plain object cannot", () => {
  expect(offerableSchema({ anyOf: [having("order"), having("email")] })).toEqual({
    type: "object",
    properties: { order: text, email: text },
    description: "Give one of these sets: (order) or (email).",
  });
});

test("a schema that refers to itself at the top is offered too", () => {
  expect(offerableSchema({ anyOf: [having("a"), { $ref: "#" }] }).properties).toEqual({ a: text });
});

test.for(["^(?=.*\\d)\\w+$", "^(?!0)\\w+$", "(?<!0)a", "(a)\\1", "^\\p{L}"])(
  "the pattern %s is left out of the offer, which then allows no less",
  (pattern) => {
    const plain = { ...text, pattern: "^(?:a|b)$" };
    const properties = {
      plain,
      list: { items: { ...text, pattern } },
      not: { not: { ...text, pattern } },
      map: { patternProperties: { [pattern]: text }, additionalProperties: false },
    };
    expect(offerableSchema({ properties }).properties).toEqual({
      plain,
      list: { items: text },
      not: {},
      map: { additionalProperties: { anyOf: [text] } },
    });
  },
);
