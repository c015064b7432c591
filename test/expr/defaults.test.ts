import { expect, test } from "vitest";
import { withDefaultsOf } from "../../src/expr/defaults.ts";

const limit = { type: "integer", default: 20 };
const page = { type: "object", properties: { limit } };
const ref = (name, more) => ({ $ref: `#/$defs/${name}`, ...more });

test.for([
  ["an object", page, {}, { limit: 20 }],
  ["a list", { items: page }, [{}, { limit: 0 }], [{ limit: 20 }, { limit: 0 }]],
  ["a reference", ref("page"), {}, { limit: 20 }],
  ["the branch that fits", { anyOf: [{ type: "null" }, page] }, {}, { limit: 20 }],
  ["another default", { ...page, default: {} }, undefined, { limit: 20 }],
])("a default is filled in within %s", ([, inner, given, filled]) => {
  const schema = { $defs: { page }, properties: { inner } };
  expect(withDefaultsOf(schema, given ? { inner: given } : {})).toEqual({ inner: filled });
});

test("a null that was given stays, and a default that its schema refuses is not used", () => {
  const schema = { properties: { limit, note: { type: "string", default: null } } };
  expect(withDefaultsOf(schema, { limit: null })).toEqual({ limit: null });
});

test("a recursive schema is filled in as deep as the value goes", () => {
  const schema = { properties: { limit, next: { $ref: "#" } } };
  expect(withDefaultsOf(schema, { next: { next: {} } })).toEqual({
    limit: 20,
    next: { limit: 20, next: { limit: 20 } },
  });
});

test.for([
  ["directly", { next: ref("first", { default: {} }) }, { next: {} }],
  ["through a list", { next: { items: ref("first"), default: [{}] } }, { next: [{}] }],
  ["through another", { next: ref("second", { default: {} }) }, { next: { back: {} } }],
])("filling in ends where a default leads back to its schema %s", ([, properties, filled]) => {
  const second = { properties: { back: ref("first", { default: {} }) } };
  expect(withDefaultsOf(ref("first", { $defs: { first: { properties }, second } }), {})).toEqual(
    filled,
  );
});
