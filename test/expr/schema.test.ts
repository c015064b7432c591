import { expect, test } from "vitest";
import { mismatch } from "../../src/expr/validate.ts";

const order = {
  type: "object",
  properties: { id: { type: "string", pattern: "^A-" }, lines: { items: { minimum: 1 } } },
  required: ["id"],
  additionalProperties: false,
};

test("a value that fits has no mismatch", () => {
  expect(mismatch(order, { id: "A-1", lines: [1] })).toBeUndefined();
});

test.for([
  [{}, /required property "id"/],
  [{ id: 1 }, /^id: .*Expected "string"\.$/],
  [{ id: "B-1" }, /^id: .*\^A-/],
  [{ id: "A-1", lines: [1, 0] }, /^lines\.1: 0 is less than 1/],
  [{ id: "A-1", größe: 1 }, /^größe: This is not allowed\.$/],
])("the mismatch of %j names the place and the cause", ([value, words]) => {
  expect(mismatch(order, value)).toMatch(words);
});

test("a value with many faults gets a short message, and never an empty one", () => {
  const value = Object.fromEntries(Array.from({ length: 50 }, (_, n) => [`key${n}`, n]));
  const allOf = [{ additionalProperties: false }, { additionalProperties: { type: "string" } }];
  expect(mismatch({ allOf }, value).match(/key\d+/g)).toHaveLength(10);
});

test.for(["additionalProperties", "unevaluatedProperties"])(
  "a pattern under %s never backtracks",
  (keyword) => {
    const schema = { [keyword]: { pattern: "^(a+)+$" } };
    expect(mismatch(schema, { text: `${"a".repeat(200)}!` })).toContain("does not match");
  },
);
