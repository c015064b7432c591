// A rule such as "never twice" searches all earlier calls, and CEL takes about a microsecond for each.
// This file spares it the calls that cannot match, which in a long task are nearly all of them.

import type { ASTNode } from "@marcbachmann/cel-js";
import { operands, parseExpression } from "../../expr/expression.ts";
import { isObject, type Json } from "../../util/json.ts";
import { memo } from "../../util/memo.ts";

/** An earlier call's argument that must equal one of this call's. */
interface Match {
  earlier: string;
  own: string;
}

/** Drops the calls on which a condition's result cannot depend. It keeps any about which it is unsure. */
export function callsThatMatter(condition: string, args: Json, calls: object[]): object[] {
  return matchesIn(condition).reduce((left, { earlier, own }) => {
    const wanted = isObject(args) ? args[own] : undefined;
    const type = typeof wanted;
    if (type !== "string" && type !== "number") return left;
    return left.filter((call) => {
      const found = (call as { args?: Record<string, unknown> }).args?.[earlier];
      return found === wanted || typeof found !== type;
    });
  }, calls);
}

/**
 * Finds each `c.args.x == args.y` that `task.calls.exists(c, … && …)` requires. In CEL one false term
 * makes a conjunction false, whatever errors the others give.
 */
const matchesIn = memo(2000, (condition): Match[] => {
  const parsed = parseExpression(condition);
  if (!parsed.ok || usesOfTask(parsed.value.ast) !== 1) return [];
  // A search within another macro is left alone, since that may give `args` another meaning.
  return termsOf(parsed.value.ast, ["!_", "&&", "||"]).flatMap((search) => {
    if (search.op !== "rcall") return [];
    const [method, list, [variable, predicate]] = search.args;
    if (method !== "exists" || pathOf(list).join() !== "task,calls" || !predicate) return [];
    if (variable?.op !== "id" || variable.args === "args") return [];
    return termsOf(predicate, ["&&"]).flatMap((term) => matchOf(term, variable.args));
  });
});

function matchOf(term: ASTNode, variable: string): Match[] {
  if (term.op !== "==") return [];
  const sides = term.args.map(pathOf);
  const earlier = sides.find(
    (path) => path.length === 3 && path[0] === variable && path[1] === "args",
  )?.[2];
  const own = sides.find((path) => path.length === 2 && path[0] === "args")?.[1];
  return earlier && own ? [{ earlier, own }] : [];
}

const termsOf = (node: ASTNode, operators: string[]): ASTNode[] =>
  operators.includes(node.op) ? operands(node).flatMap((each) => termsOf(each, operators)) : [node];

const usesOfTask = (node: ASTNode): number =>
  operands(node).reduce(
    (sum, each) => sum + usesOfTask(each),
    Number(node.op === "id" && node.args === "task"),
  );

/** The names in `a.b.c`. It is empty for any other kind of expression. */
function pathOf(node: ASTNode): string[] {
  if (node.op === "id") return [node.args];
  if (node.op !== ".") return [];
  const owner = pathOf(node.args[0]);
  return owner.length > 0 ? [...owner, node.args[1]] : [];
}
