import { type ASTNode, Environment, type ParseResult } from "@marcbachmann/cel-js";
import type { JsonObject } from "../util/json.ts";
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
import { addListFunctions } from "./lists.ts";
import { CALLS, CallLookup, LOOKUPS, lookupArgumentsOf } from "./lookup.ts";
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

addListFunctions(cel);

cel.registerType("CallLookup", CallLookup);
for (const [name, lookUp] of Object.entries(LOOKUPS)) {
  const handler = (calls: CallLookup, tools: unknown, args: unknown = {}): unknown =>
    lookUp(calls, { tools: [tools].flat().map(String), args: toJson(args) as JsonObject });
  const type = name === "called" ? "bool" : "dyn";
  for (const parameters of ["string", "list", "string, map", "list, map"])
    cel.registerFunction(`${name}(CallLookup, ${parameters}): ${type}`, handler);
}

/** The nodes directly below one. */
export function operands(node: ASTNode): ASTNode[] {
  if (node.op === "value" || node.op === "id") return [];
  return [node.args].flat(2).filter((each): each is ASTNode => typeof each === "object");
}

function renameMatches(node: ASTNode): void {
  if (node.op === "rcall" && node.args[0] === "matches") node.args[0] = LINEAR_MATCHES;
  operands(node).forEach(renameMatches);
}

function passCalls(node: ASTNode): void {
  operands(node).forEach(passCalls);
  lookupArgumentsOf(node)?.unshift(Object.assign(cel.parse("calls").ast, { args: CALLS }));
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
      passCalls(parsed.ast);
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

/** Adds a variable for each named expression. One is evaluated only if it is read, and may read the others. */
export function withDefinitions(base: Scope, definitions: Record<string, string>): Scope {
  const scope = extend(base, {});
  // A value stays as CEL has it, since JSON would turn a timestamp into text.
  const evaluated = memo(Infinity, (source) => {
    const parsed = parseExpression(source);
    if (!parsed.ok) throw new Error(parsed.message);
    return run(parsed.value, scope);
  });
  for (const [name, source] of Object.entries(definitions))
    Object.defineProperty(scope, name, { enumerable: true, get: () => evaluated(source) });
  return scope;
}

/**
 * The library tells an object's type by its `constructor`, so it refuses JSON that has such a key.
 * That is rare, so variables are copied into maps only after a refusal.
 */
function run(expression: ParseResult, given: Scope): unknown {
  const scope = "type" in given ? extend(given, { [TYPE_VARIABLE]: given.type }) : given;
  try {
    return expression(scope);
  } catch (thrown) {
    if (!messageOf(thrown).startsWith("Unsupported type")) throw thrown;
    const copyOf = memo(Infinity, (name) => withMaps(scope[name]));
    const getters = Object.keys(scope).map((name) => [name, { get: () => copyOf(name) }]);
    return expression(Object.defineProperties({}, Object.fromEntries(getters)));
  }
}

const isPlain = (value: object): boolean =>
  [Object.prototype, null].includes(Object.getPrototypeOf(value));

function withMaps(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withMaps);
  if (!isObject(value) || !isPlain(value)) return value;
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
  if (!isPlain(value)) {
    throw new Error("its value is not JSON; convert it, as with string() or orValue()");
  }
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, toJson(item)]));
}
