import type { ASTNode } from "@marcbachmann/cel-js";
import { required } from "../util/assert.ts";
import { isObject } from "../util/json.ts";
import { boundBy, operands, parseExpression, type Scope, variableOf } from "./expression.ts";

/** What an expression looks at, found without running it. */
export interface References {
  /** Each variable with the fields read from it. `state.draft.text` gives a path of three names. */
  paths: string[][];
  /** The permissions that it tests for, as in `"name" in user.permissions`. */
  permissions: string[];
}

const BUILT_IN_NAMES =
  "bool bytes cel double dyn google int list map null_type optional string uint".split(" ");

export function referencesOf(source: string): References {
  const found: References = { paths: [], permissions: [] };
  const parsed = parseExpression(source);
  if (parsed.ok) collect(parsed.value.ast, BUILT_IN_NAMES, found);
  return found;
}

/** Whether an expression does nothing but name an argument, as `args.limit` does, that was not given. */
export function isAbsentArgument(source: string, { args }: Scope): boolean {
  const parsed = parseExpression(source);
  const [root, ...fields] = (parsed.ok && pathOf(parsed.value.ast)) || [];
  if (root !== "args") return false;
  const found = fields.reduce(
    (at, field) => (isObject(at) && Object.hasOwn(at, field) ? at[field] : undefined),
    args,
  );
  return found === undefined;
}

function collect(node: ASTNode, bound: string[], found: References): void {
  const path = pathOf(node);
  if (path) {
    if (!bound.includes(required(path[0], "a path's variable"))) found.paths.push(path);
    return;
  }
  if (node.op === "in" && pathOf(node.args[1])?.join(".") === "user.permissions") {
    if (node.args[0].op === "value") found.permissions.push(String(node.args[0].args));
  }
  const variable = boundBy(node);
  operands(node).forEach((operand, index) => {
    collect(operand, index > 0 && variable ? [...bound, variable] : bound, found);
  });
}

function pathOf(node: ASTNode): string[] | undefined {
  if (node.op === "id") return [variableOf(node.args)];
  if (node.op !== "." && node.op !== ".?" && node.op !== "[]") return undefined;
  const [owner, key] = node.args;
  const field = typeof key === "string" || key.op !== "value" ? key : key.args;
  const base = pathOf(owner);
  return base && typeof field === "string" ? [...base, field] : undefined;
}
