import { distance } from "fastest-levenshtein";
import { z } from "zod";
import { dictionary, isObject, type Json, type JsonObject } from "../util/json.ts";
import { LIMITS } from "../util/limits.ts";
import { parseExpression } from "./expression.ts";
import { CALLS } from "./lookup.ts";
import { compilePattern } from "./pattern.ts";
import { type Read, readsOf } from "./reads.ts";
import { referencesOf } from "./references.ts";
import type { Rule } from "./rule.ts";
import { mapSchema } from "./schema.ts";
import { splitTemplate } from "./template.ts";

export interface Issue {
  /** The issue's place as a dotted path, as in `agents.clerk.tools.0`. */
  path: string;
  message: string;
}

export const NAME = /^[A-Za-z][A-Za-z0-9_-]{0,63}$/;

export const nameSchema = z
  .string()
  .regex(NAME, "a name is a letter and then up to 63 letters, digits, _ or -");

/** A section of named entries. */
export const named = <Entry extends z.ZodType>(entry: Entry) =>
  z.record(nameSchema, entry).transform((entries) => dictionary(entries));

/**
 * Returns the edit distance, with swapped letters scored as closest, as they are the likeliest
 * typo.
 */
function editsBetween(one: string, other: string): number {
  const edits = distance(one, other);
  return edits === 2 && `${[...one].sort()}` === `${[...other].sort()}` ? 0.5 : edits;
}

/** Returns the hint that ends a message about an unknown name: the nearest name, or the choices. */
export function suggest(name: string, known: readonly string[]): string {
  const nearest = known
    .filter((each) => Math.abs(each.length - name.length) <= 4)
    .map((each) => ({ each, edits: editsBetween(name.toLowerCase(), each.toLowerCase()) }))
    .sort((a, b) => a.edits - b.edits)[0];
  if (nearest && nearest.edits <= Math.max(2, name.length / 3)) {
    return ` Did you mean "${nearest.each}"?`;
  }
  return known.length > 0 && known.length <= 20 ? ` Choose from: ${known.join(", ")}.` : "";
}

/** Checks what is read from a variable, within lists too, and what that is compared with. */
export interface ReadCheck {
  problemsIn(read: Read): (string | undefined)[];
}

/**
 * The variables that an expression may use. A function checks the fields that are read from its
 * variable and returns any problem, while `true` allows every field.
 */
export type Variables = Record<
  string,
  ((fields: string[]) => string | undefined) | ReadCheck | true
>;

export const onlyFields =
  (owner: string, known: string[]) =>
  ([field]: string[]): string | undefined =>
    field === undefined || known.includes(field)
      ? undefined
      : `${owner} has no "${field}".${suggest(field, known)}`;

export const USER_FIELDS = onlyFields("user", ["id", "claims", "permissions"]);

const EVERYWHERE: Variables = {
  user: (fields) =>
    fields[0] === "secrets"
      ? "user.secrets is only for the headers of http and mcp"
      : USER_FIELDS(fields),
  task: onlyFields("task", ["id"]),
  now: true,
};

function notInScope(name: string, visible: Variables): string {
  if (name === CALLS)
    return "last() and called() are only for a tool's rules and templates, and for output guards";
  const known = Object.keys(visible).filter((each) => each !== CALLS);
  return `"${name}" is not in scope.${suggest(name, known)}`;
}

const TYPES = new Set(["string", "number", "integer", "boolean", "object", "array", "null"]);

/** What checking a config has found so far. */
export interface Findings {
  issues: Issue[];
  /** What is allowed, but is likely a mistake. */
  warnings: Issue[];
  /** Every permission that the config mentions. The admin holds them all. */
  permissions: Set<string>;
}

/** Checks the meaning of one place in a config, and collects every issue. */
export class Checker {
  readonly #findings: Findings;
  readonly #path: (string | number)[];

  constructor(findings: Findings, path: (string | number)[] = []) {
    this.#findings = findings;
    this.#path = path;
  }

  at(...path: (string | number)[]): Checker {
    return new Checker(this.#findings, [...this.#path, ...path]);
  }

  report(message: string | undefined): void {
    if (message) this.#findings.issues.push({ path: this.#path.join("."), message });
  }

  warn(message: string): void {
    this.#findings.warnings.push({ path: this.#path.join("."), message });
  }

  name(what: string, name: string | undefined, known: ReadonlySet<string>): void {
    if (name === undefined || known.has(name)) return;
    const hint = this.#findings.issues.length < LIMITS.suggestions ? suggest(name, [...known]) : "";
    this.report(`no ${what} "${name}".${hint}`);
  }

  permissions(names: readonly string[]): void {
    for (const name of names) this.#findings.permissions.add(name);
  }

  expression(source: string | undefined, variables: Variables = {}): void {
    if (source === undefined) return;
    const parsed = parseExpression(source);
    if (!parsed.ok) {
      const isTemplate = source.trimStart().startsWith("${");
      const why = isTemplate ? "write it without the ${ and } of a template" : parsed.message;
      this.report(`"${source}" is not a valid expression: ${why}`);
    }
    const visible = dictionary(EVERYWHERE, variables);
    const { paths, permissions } = referencesOf(source);
    this.permissions(permissions);
    for (const [name = "", ...fields] of paths) {
      const judge = visible[name];
      if (!judge) this.report(notInScope(name, visible));
      else if (typeof judge === "function") this.report(judge(fields));
    }
    const problems = readsOf(source).flatMap((read) => {
      const judge = visible[read.variable];
      return typeof judge === "object" ? judge.problemsIn(read) : [];
    });
    for (const problem of new Set(problems)) this.report(problem);
  }

  template(template: Json | undefined, variables: Variables = {}): void {
    if (typeof template === "object") {
      for (const [key, item] of Object.entries(template ?? {})) {
        this.at(key).template(item, variables);
      }
    } else if (typeof template === "string") {
      const parts = splitTemplate(template);
      if (!parts.ok) this.report(parts.message);
      for (const part of parts.ok ? parts.value : []) {
        if ("expression" in part) this.expression(part.expression, variables);
      }
    }
  }

  rule(rule: Rule | undefined, variables: Variables): void {
    if (typeof rule === "string") this.expression(rule, variables);
    else
      for (const [index, each] of rule?.entries() ?? []) {
        this.at(index, "rule").expression(each.rule, variables);
      }
  }

  pattern(source: string): void {
    const compiled = compilePattern(source);
    if (compiled.ok) return;
    this.report(`${compiled.message}. Patterns run on RE2: no look-around or back-references.`);
  }

  /** Finds the slips that would make a JSON Schema refuse everything, or check nothing. */
  schema(schema: JsonObject | undefined): void {
    mapSchema(schema ?? {}, (each, path) => {
      const here = this.at(...path);
      for (const type of [each.type ?? []].flat()) {
        if (type === null) here.at("type").report('put "null" in quotes');
        else here.at("type").name("type", String(type), TYPES);
      }
      for (const key of ["required", "enum", "allOf", "anyOf", "oneOf"]) {
        if (key in each && !Array.isArray(each[key])) here.at(key).report("must be a list");
      }
      for (const [key, inner] of Object.entries(each.properties ?? {})) {
        if (isObject(inner) || typeof inner === "boolean") continue;
        here.at("properties", key).report("must be a schema, such as { type: string }");
      }
      if (typeof each.pattern === "string") here.at("pattern").pattern(each.pattern);
      for (const pattern of Object.keys(each.patternProperties ?? {})) {
        if (!/\)[*+{]/.test(pattern)) continue;
        here.at("patternProperties").report(`"${pattern}" repeats a group, which could stall`);
      }
      return each;
    });
  }
}

/** The first cycles that a depth-first search finds, each as the names along it. */
export function cyclesIn(names: string[], edges: (name: string) => string[]): string[][] {
  const cycles: string[][] = [];
  const finished = new Set<string>();
  // A chain of names can be longer than the call stack is deep, so the search keeps its own stack.
  const trail = new Set<string>();
  const stack: { name?: string; ahead: Iterator<string, undefined> }[] = [
    { ahead: names.values() },
  ];
  for (let top = stack.at(-1); top && cycles.length < LIMITS.reportedCycles; top = stack.at(-1)) {
    const name = top.ahead.next().value;
    if (name === undefined) {
      stack.pop();
      if (top.name !== undefined && trail.delete(top.name)) finished.add(top.name);
    } else if (trail.has(name)) {
      const along = [...trail];
      cycles.push([...along.slice(along.indexOf(name)), name]);
    } else if (!finished.has(name)) {
      trail.add(name);
      stack.push({ name, ahead: new Set(edges(name)).values() });
    }
  }
  return cycles;
}

/** Returns the names that can be reached from those in `from`, including those themselves. */
export function reachable(from: string[], edges: (name: string) => string[]): Set<string> {
  const reached = new Set(from);
  for (const name of reached) for (const next of edges(name)) reached.add(next);
  return reached;
}
