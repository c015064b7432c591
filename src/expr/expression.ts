import { type ASTNode, Environment, type ParseResult } from "@marcbachmann/cel-js";
import {
  catching,
  error,
  isObject,
  isTooDeep,
  type Json,
  mapValues,
  messageOf,
  ok,
  type Result,
} from "../util/json.ts";
import { LIMITS } from "../util/limits.ts";
import { memo } from "../util/memo.ts";
import { compilePattern } from "./pattern.ts";

/** The variables that an expression sees. */
export type Scope = Record<string, unknown>;

/** Adds variables without reading those that are there, which may be lazy. */
export const extend = (base: Scope, more: Scope): Scope =>
  Object.defineProperties(
    {},
    { ...Object.getOwnPropertyDescriptors(base), ...Object.getOwnPropertyDescriptors(more) },
  );

const cel = new Environment({
  unlistedVariablesAreDyn: true,
  homogeneousAggregateLiterals: false,
  enableOptionalTypes: true,
});

// CEL keeps integers and doubles apart, but every JSON number is a double. The operators below let
// an expression mix the two.
const ARITHMETIC: Record<string, (left: number, right: number) => number> = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "/": (left, right) => left / right,
  "%": (left, right) => left % right,
};
for (const [sign, apply] of Object.entries(ARITHMETIC)) {
  cel.registerOperator(`double ${sign} int: double`, (left, right) => apply(left, Number(right)));
  cel.registerOperator(`int ${sign} double: double`, (left, right) => apply(Number(left), right));
}
cel.registerOperator("double % double: double", (left, right) => left % right);
cel.registerOperator("double == int", (left, right) => left === Number(right));

// The library's own `matches` backtracks, and cannot be replaced, so calls are renamed to this.
const LINEAR_MATCHES = "matchesRe2";
cel.registerFunction(`string.${LINEAR_MATCHES}(string): bool`, (text: string, source: string) => {
  const pattern = compilePattern(source);
  if (!pattern.ok) throw new Error(pattern.message);
  return pattern.value.matcher(text).find();
});

// CEL defines this conversion, and the library lacks it.
cel.registerFunction("string(google.protobuf.Timestamp): string", (time: Date) =>
  time.toISOString(),
);

// Slack and Telegram read these three characters as markup, with which a customer could call on a
// whole channel or disguise a link.
cel.registerFunction("string.escapeHtml(): string", (text: string) =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;"),
);

/** The nodes directly below one. */
export function operands(node: ASTNode): ASTNode[] {
  if (node.op === "value" || node.op === "id") return [];
  return [node.args].flat(2).filter((each): each is ASTNode => typeof each === "object");
}

function renameMatches(node: ASTNode): void {
  if (node.op === "rcall" && node.args[0] === "matches") node.args[0] = LINEAR_MATCHES;
  operands(node).forEach(renameMatches);
}

const BINDING_MACROS = new Set(["all", "exists", "exists_one", "filter", "map", "bind"]);

/** The variable that a macro binds, as `c` in `calls.exists(c, c.ok)`. */
export function boundBy(node: ASTNode): string | undefined {
  const variable = node.op === "rcall" && BINDING_MACROS.has(node.args[0]) && node.args[2][0];
  return variable && variable.op === "id" ? variable.args : undefined;
}

// In CEL, `type` is a constant that would hide a variable such as a webhook's, so it is renamed to this.
const TYPE_VARIABLE = "$type";

/** The name that an identifier of a parsed expression was written with. */
export const variableOf = (id: string): string => (id === TYPE_VARIABLE ? "type" : id);

function renameType(node: ASTNode): void {
  if (node.op === "id" && node.args === "type") Object.assign(node, { args: TYPE_VARIABLE });
  const below = operands(node);
  (boundBy(node) === "type" ? below.slice(0, 1) : below).forEach(renameType);
}

/**
 * Keeps an error's first line. The library's later lines draw the source, which does not fit in a
 * one-line message.
 */
const firstLine = <T>(result: Result<T>): Result<T> =>
  result.ok ? result : error(result.message.split("\n", 1)[0] ?? "");

export const parseExpression: (source: string) => Result<ParseResult> = memo(2000, (source) =>
  firstLine(
    catching(() => {
      const parsed = cel.parse(source);
      renameMatches(parsed.ast);
      renameType(parsed.ast);
      const checked = parsed.check();
      if (checked.error) throw checked.error;
      return parsed;
    }),
  ),
);

export function evaluate(source: string, scope: Scope): Result<Json> {
  const parsed = parseExpression(source);
  const result = parsed.ok ? firstLine(catching(() => toJson(run(parsed.value, scope)))) : parsed;
  if (!result.ok) return error(`${source.trim()}: ${result.message}`);
  if (!isTooDeep(result.value)) return result;
  return error(`${source.trim()}: its value is nested deeper than ${LIMITS.jsonDepth} levels`);
}

/**
 * The library tells an object's type by its `constructor`, so it refuses JSON that has such a key.
 * That is rare, and copying would read every lazy variable, so the scope is copied into maps only
 * after a refusal.
 */
function run(expression: ParseResult, given: Scope): unknown {
  const scope = "type" in given ? extend(given, { [TYPE_VARIABLE]: given.type }) : given;
  try {
    return expression(scope);
  } catch (thrown) {
    if (!messageOf(thrown).startsWith("Unsupported type")) throw thrown;
    return expression(mapValues(scope, withMaps));
  }
}

function withMaps(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withMaps);
  if (!isObject(value) || value instanceof Date) return value;
  return new Map(Object.entries(mapValues(value, withMaps)));
}

export function holds(condition: string, scope: Scope): Result<boolean> {
  const result = evaluate(condition, scope);
  if (!result.ok) return result;
  if (typeof result.value === "boolean") return ok(result.value);
  return error(`${condition}: a condition must be true or false`);
}

function toJson(value: unknown): Json {
  // An integer that a double would round becomes text, as it does in JSON that comes in.
  if (typeof value === "bigint")
    return Number.isSafeInteger(Number(value)) ? Number(value) : `${value}`;
  if (typeof value === "number" && !Number.isFinite(value)) throw new Error(`it gives ${value}`);
  if (typeof value !== "object" || value === null) return value as Json;
  if (Array.isArray(value)) return value.map(toJson);
  if (value instanceof Map) return toJson(Object.fromEntries(value));
  if (value instanceof Date) return value.toISOString();
  if (![Object.prototype, null].includes(Object.getPrototypeOf(value))) {
    throw new Error("its value is not JSON; convert it, as with string() or orValue()");
  }
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, toJson(item)]));
}
