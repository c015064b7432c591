import { Validator } from "@cfworker/json-schema";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { surveyOf } from "../../src/expr/survey.ts";
import { mismatch } from "../../src/expr/validate.ts";

const upTo = (count) => Array.from({ length: count }, (_, n) => n);

/** Checks a value, and counts how often any part of it is read. */
function checkCounting(schema, value) {
  let reads = 0;
  const counting = (part) =>
    typeof part !== "object" || part === null
      ? part
      : new Proxy(part, {
          get(target, key) {
            reads++;
            return counting(target[key]);
          },
        });
  return { problem: mismatch(schema, counting(value)), reads };
}

const union = (...oneOf) => ({ $defs: { node: { oneOf } }, $ref: "#/$defs/node" });
const branch = (more) => ({
  type: "object",
  properties: { of: { $ref: "#/$defs/node" }, ...more },
  required: Object.keys(more),
});
const nested = (depth, fields, leaf) => upTo(depth).reduce((of) => ({ of, ...fields }), leaf);

const tagged = union(branch({ op: { const: "and" } }), branch({ op: { const: "or" } }));
const untagged = union(branch({ a: { type: "number" } }), branch({ b: { type: "number" } }));

test("a deep value of a recursive union with tags is checked in linear time", () => {
  const valid = checkCounting(tagged, nested(60, { op: "or" }, { op: "and" }));
  expect(valid.problem).toBeUndefined();
  expect(valid.reads).toBeLessThan(20 * 60);

  const invalid = checkCounting(tagged, nested(60, { op: "or" }, { op: "xor" }));
  expect(invalid.problem).toMatch(/op/);
  expect(invalid.reads).toBeLessThan(20_000);
});

test("a recursive union with no tags takes a shallow value, and quickly refuses a deep one", () => {
  expect(mismatch(untagged, nested(9, { b: 1 }, { a: 1 }))).toBeUndefined();
  const { problem, reads } = checkCounting(untagged, nested(18, { b: 1 }, { a: 1 }));
  expect(problem).toMatch(/nested too deeply/);
  expect(reads).toBeLessThan(20_000);
});

const unique = { type: "array", uniqueItems: true };

test.for([
  ["are unique", unique, upTo(40_000), /^valid$/],
  ["are too many", { ...unique, maxItems: 20 }, upTo(40_000), /too many items/],
  ["end with a repeat", unique, [...upTo(40_000), 39_999], /an item twice/],
])("40,000 items that %s are checked in linear time", ([, schema, value, verdict]) => {
  const { problem = "valid", reads } = checkCounting(schema, value);
  expect(problem).toMatch(verdict);
  expect(reads).toBeLessThan(10 * 40_000);
});

test("a long list may have repeats, beside a short one that may not", () => {
  const schema = { properties: { tags: unique, readings: { type: "array" } } };
  const readings = Array(5000).fill(0);
  expect(mismatch(schema, { tags: ["a", "b"], readings })).toBeUndefined();
  expect(mismatch(schema, { tags: ["a", "a"], readings })).toMatch(/an item twice/);
});

test.for([
  [[1, "1", [1], { 1: 1 }, "[1]", null, "null", {}, []], false],
  [JSON.parse('[{"a":1,"b":[2]},{"b":[2],"a":1}]'), true],
  [JSON.parse("[[1,2],[2,1]]"), false],
  [JSON.parse('[{"a":"b"},{"b":"a"}]'), false],
  [{ deep: [[0, 0]] }, true],
])("a survey of %j finds repeats: %s", ([value, hasRepeats]) => {
  expect(surveyOf(value).hasRepeats).toBe(hasRepeats);
});

const KEY = fc.constantFrom("a", "b", "c");
const SCALAR = fc.constantFrom(0, 1, "a", "b", true, null);

const { value: VALUE, schema: SCHEMA } = fc.letrec((tie) => {
  const some = (name) => fc.array(tie(name), { minLength: 1, maxLength: 3 });
  const child = fc.oneof(tie("schema"), fc.constant({ $ref: "#/$defs/root" }));
  const keywords = [
    { type: fc.constantFrom("array", "object", "string", "number") },
    { const: SCALAR },
    { uniqueItems: fc.boolean(), items: child },
    { maxItems: fc.nat(2), uniqueItems: fc.constant(true) },
    { properties: fc.dictionary(KEY, child), required: fc.uniqueArray(KEY, { maxLength: 1 }) },
    { additionalProperties: child },
    { oneOf: some("schema") },
    { anyOf: some("schema") },
    { allOf: some("schema") },
    { not: tie("schema") },
  ];
  return {
    // The library takes an empty object to equal an empty list, so no list here is empty.
    value: fc.oneof({ maxDepth: 3 }, SCALAR, some("value"), fc.dictionary(KEY, tie("value"))),
    schema: fc.oneof({ maxDepth: 3 }, ...keywords.map((each) => fc.record(each))),
  };
});

test("on small values, the verdict is that of the plain library", () => {
  const agrees = fc.property(SCHEMA, VALUE, (root, value) => {
    const schema = () => JSON.parse(JSON.stringify({ $defs: { root }, $ref: "#/$defs/root" }));
    const { valid } = new Validator(schema(), "2020-12").validate(value);
    expect(mismatch(schema(), value) === undefined).toBe(valid);
  });
  fc.assert(agrees, { seed: 1, numRuns: 3000 });
});
