import * as fc from "fast-check";
import { expect, test } from "vitest";
import { holds } from "../../src/expr/expression.ts";
import { callsThatMatter } from "../../src/harness/tool/call-match.ts";

const NEVER_TWICE = "!task.calls.exists(c, c.tool == 'pay' && c.ok && c.args.id == args.id)";
const CONDITIONS = [
  NEVER_TWICE,
  "args.n == 1 || task.calls.exists(c, args.n == c.args.id && c.args.n == args.id && c.ok)",
  "task.calls.exists(c, c.ok || c.args.id == args.id)",
  "task.calls.exists(c, !(c.args.id == args.id))",
  "task.calls.all(c, c.args.id == args.id)",
  "task.calls.exists(c, c.args.id == args.id) || size(task.calls) > 2",
  "task.calls.exists(c, c.args.id == args.id) || [{'t': task}].exists(x, size(x.t.calls) > 2)",
  "[{'id': 1.0}].exists(args, task.calls.exists(c, c.args.id == args.id))",
  "task.calls.exists(args, args.args.id == args.tool)",
];

test("a rule that matches an argument is shown only the calls that could match", () => {
  const calls = [{ args: { id: 1 } }, { args: { id: 2 } }, { args: {} }];
  expect(callsThatMatter(NEVER_TWICE, { id: 2 }, calls)).toEqual(calls.slice(1));
});

test("dropping calls never changes what a condition gives, or whether it fails", () => {
  const value = fc.constantFrom(1, 2, "1", "pay", null, true, [1]);
  const args = fc.record({ id: value, n: value, tool: value }, { requiredKeys: [] });
  // A call with no `ok` fails when that is read, as a write that is under way does.
  const call = fc.record(
    { tool: fc.constantFrom("pay", "look"), args: fc.oneof(args, value), ok: fc.boolean() },
    { requiredKeys: ["tool", "args"] },
  );
  const property = fc.property(
    fc.constantFrom(...CONDITIONS),
    args,
    fc.array(call),
    (condition, own, all) => {
      const given = (calls) => holds(condition, { args: own, task: { calls } });
      expect(given(callsThatMatter(condition, own, all))).toEqual(given(all));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 3000 });
});
