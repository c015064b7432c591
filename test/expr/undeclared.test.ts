import { undeclaredKeys } from "../../src/expr/undeclared.ts";
import { mismatch } from "../../src/expr/validate.ts";
import { expect, test } from "../support/index.ts";

const having = (...names) => ({ properties: Object.fromEntries(names.map((name) => [name, {}])) });
const inside = (to) => ({ properties: { to } });
const tagged = (kind, name) => ({ properties: { kind: { const: kind }, [name]: {} } });
const CONDITIONAL = JSON.parse(`{
  "if": { "properties": { "kind": { "const": "card" } } },
  "then": { "properties": { "number": {} } },
  "else": { "properties": { "iban": {} } }
}`);

function refusedIn(schema, value) {
  expect(mismatch(schema, value)).toBeUndefined();
  const problem = undeclaredKeys(schema, value) ?? "";
  return Array.from(problem.matchAll(/no parameter "(.*?)"/g), ([, path]) => path);
}

test.for([
  ["at the top", having("a"), { a: 1, b: 2, constructor: 3 }, ["b", "constructor"]],
  ["further in", inside(having("a")), { to: { b: 1 } }, ["to.b"]],
  ["in a list", inside({ items: having("a") }), { to: [{ a: 1 }, { b: 1 }] }, ["to.1.b"]],
  ["in a tuple", inside({ prefixItems: [having("a")] }), { to: [{ b: 1 }, { b: 1 }] }, ["to.0.b"]],
  [
    "by $ref",
    { ...inside({ $ref: "#/$defs/a~1b" }), $defs: { "a/b": having("a") } },
    { to: { b: 1 } },
    ["to.b"],
  ],
  [
    "by a $ref to the root",
    inside({ anyOf: [{ $ref: "#" }, { type: "null" }] }),
    { to: { to: { b: 1 } } },
    ["to.to.b"],
  ],
  [
    "over allOf",
    { allOf: [inside(having("a")), inside(having("b"))] },
    { to: { a: 1, b: 1, c: 1 } },
    ["to.c"],
  ],
  [
    "by the branch that applies",
    { oneOf: [tagged("x", "a"), tagged("y", "b")] },
    { kind: "x", a: 1, b: 1 },
    ["b"],
  ],
  [
    "by every branch that applies",
    { anyOf: [having("a"), having("b")] },
    { a: 1, b: 1, c: 1 },
    ["c"],
  ],
  [
    "beside branches that only require",
    { ...having("a"), anyOf: [{ required: ["a"] }] },
    { a: 1, b: 1 },
    ["b"],
  ],
  ["with a branch that takes anything", { anyOf: [having("a"), { type: "object" }] }, { b: 1 }, []],
  ["by then", CONDITIONAL, { kind: "card", number: 1, iban: 1 }, ["iban"]],
  ["by else", CONDITIONAL, { kind: "bank", number: 1, iban: 1 }, ["number"]],
  [
    "by dependentSchemas",
    { ...having("a", "b"), dependentSchemas: { a: having("c"), b: having("d") } },
    { a: 1, c: 1, d: 1 },
    ["d"],
  ],
  [
    "by a pattern",
    { ...having("a"), patternProperties: { "^x-": having("a") } },
    { "x-1": { b: 1 }, y: 1 },
    ["x-1.b", "y"],
  ],
  [
    "under additionalProperties",
    { ...having("a"), additionalProperties: having("a") },
    { a: { b: 1 }, z: { b: 1 } },
    ["z.b"],
  ],
  [
    "under unevaluatedProperties",
    { allOf: [having("a")], unevaluatedProperties: having("a") },
    { a: { b: 1 }, z: { b: 1 } },
    ["z.b"],
  ],
  ["by required", { ...having("a"), required: ["b"] }, { b: 1 }, []],
  ["where others are allowed", { ...having("a"), additionalProperties: true }, { b: { c: 1 } }, []],
  ["where none is listed", having(), { b: 1 }, []],
])("keys are judged %s", ([, schema, value, refused]) => {
  expect(refusedIn(schema, value)).toEqual(refused);
});

test("a recursive union reads its deepest values no more often for being deep", () => {
  const schema = {
    anyOf: [{ properties: { kind: { const: "not" }, of: { $ref: "#" } } }, tagged("leaf", "value")],
  };
  function readsAt(depth) {
    let reads = 0;
    const count = () => ++reads && "leaf";
    let value = Object.defineProperty({}, "kind", { enumerable: true, get: count });
    for (let level = 0; level < depth; level++) value = { kind: "not", of: value };
    expect(undeclaredKeys(schema, value)).toBeUndefined();
    return reads;
  }
  expect(readsAt(60)).toBe(readsAt(10));
});
