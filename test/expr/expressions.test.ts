// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are Troika's templates
import { expect, test } from "vitest";
import { evaluate, holds } from "../../src/expr/expression.ts";
import { breachOf } from "../../src/expr/rule.ts";
import { render } from "../../src/expr/template.ts";

const scope = { n: 7, order: { id: "A-1", lines: [1, 2] }, said: "${n} $${n}", none: null };
const refusal = (words) => ({ ok: false, message: expect.stringContaining(words) });

test.for([
  ["${n}", 7],
  ["${order}", scope.order],
  ["${none}", null],
  [" ${n}", " 7"],
  ["${n}${n}", "77"],
  ["Lines: ${order.lines}", "Lines: [1,2]"],
  ["$${n} is ${n}", "${n} is 7"],
  ["$5 {each}", "$5 {each}"],
  ["${{'a': '}'}}", { a: "}" }],
  ["", ""],
  [{ "${n}": ["${n}", true, null] }, { "${n}": [7, true, null] }],
])("the template %j gives %j", ([template, value]) => {
  expect(render(template, scope)).toEqual({ ok: true, value });
});

test("a value that looks like a template is never evaluated", () => {
  const { value } = render(["${said}", "Said: ${said}"], scope);
  expect(value).toEqual([scope.said, `Said: ${scope.said}`]);
});

test.for([
  ["n + 1", 8],
  ["n / 2", 3.5],
  ["n % 2", 1],
  ["2 * n == 14", true],
  ["7 != n", false],
  ["2 in order.lines", true],
  ["order.lines == [1, 2]", true],
  ["size(order.lines) + n", 9],
])("JSON numbers and integers mix: %s is %j", ([source, value]) => {
  expect(evaluate(source, scope)).toEqual({ ok: true, value });
});

test.for([
  ["${order.total}", "total"],
  ["For ${nobody}", "nobody"],
  ["${order.constructor}", "No such key"],
  ["${n / 0}", "Infinity"],
  ["${n", "never closed"],
])("the template %s is an error that says %s", ([template, words]) => {
  expect(render(template, scope)).toEqual(refusal(words));
});

test("data with a key named constructor reads like any other", () => {
  const car = { constructor: "Lotus", wins: 7 };
  const template = ["${cars[0].constructor}", "${cars[0].wins + 1}", "${cars}"];
  expect(render(template, { cars: [car] }).value).toEqual(["Lotus", 8, [car]]);
});

test("a pattern that would backtrack for ever gives its answer", () => {
  expect(holds("text.matches('^(a+)+$')", { text: `${"a".repeat(200)}!` }).value).toBe(false);
});

test("a condition must be true or false", () => {
  expect(holds("n", scope)).toEqual(refusal("true or false"));
});

test("a rule gives its first breach, and one that cannot be evaluated does not hold", () => {
  const rules = [1, 8, 9].map((least) => ({ rule: `n > ${least}`, message: `Over ${least}.` }));
  expect(breachOf(rules, scope)).toBe("Over 8.");
  expect(breachOf("n > 1", scope)).toBeUndefined();
  expect(breachOf("n > 8", scope)).toContain("n > 8");
  expect(breachOf("order.total > 1", scope)).toContain("could not be checked");
});
