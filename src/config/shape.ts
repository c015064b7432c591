import type { z } from "zod";
import { type Issue, suggest } from "../expr/checker.ts";
import type { Json } from "../util/json.ts";

type Fault = { path: PropertyKey[]; message: string };

/** Passes an object's known keys on in the message, from which `faultsOf` makes a suggestion. */
const wording: z.core.$ZodErrorMap = (issue) => {
  if (issue.code === "unrecognized_keys")
    return Object.keys((issue.inst as z.ZodObject).shape).join();
  return issue.input === undefined ? `"${String(issue.path?.at(-1))}" is required` : undefined;
};

const KINDS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a map",
  record: "a map",
};

/** Names types as the reference of config keys does, and suggests the nearest of a key's choices. */
const configWording: z.core.$ZodErrorMap = (issue) => {
  const general = wording(issue);
  if (general !== undefined) return general;
  const { input } = issue;
  if (issue.code === "invalid_value" && typeof input === "string") {
    const hint = suggest(input, issue.values.map(String));
    return hint ? `cannot be ${JSON.stringify(input)}.${hint}` : undefined;
  }
  if (issue.code !== "invalid_type" || !KINDS[issue.expected]) return undefined;
  const kind = `must be ${KINDS[issue.expected]}`;
  const isScalar = typeof input !== "object";
  if (isScalar && issue.expected === "string") return `${kind}. Put it in quotes`;
  return isScalar && issue.expected === "array" ? `${kind}. Put it in square brackets` : kind;
};

function faultsOf(issue: z.core.$ZodIssue, base: PropertyKey[] = []): Fault[] {
  const path = [...base, ...issue.path];
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map((key) => ({
      path: [...path, key],
      message: `unknown key "${key}".${suggest(key, issue.message.split(","))}`,
    }));
  }
  if (issue.code === "invalid_key") return issue.issues.flatMap((inner) => faultsOf(inner, path));
  // The form of a union that failed deeper inside is taken as the one that the author meant.
  const meant =
    issue.code === "invalid_union" &&
    issue.errors.find((form) => form.some((each) => each.path.length > 0 || "keys" in each));
  if (meant) return meant.flatMap((inner) => faultsOf(inner, path));
  return [{ path, message: issue.message.replace(/^Invalid (input|option): /, "") }];
}

const asIssue = ({ path, message }: Fault): Issue => ({
  path: path.map(String).join("."),
  message,
});

/** Parses a value, and reports each fault in words that say how to mend it. */
export function parseShape<T>(
  schema: z.ZodType<T>,
  value: unknown,
): { value: T } | { issues: Issue[] } {
  const result = schema.safeParse(value, { error: wording });
  if (result.success) return { value: result.data };
  return { issues: result.error.issues.flatMap((issue) => faultsOf(issue)).map(asIssue) };
}

/**
 * Parses what can be parsed. Each faulty part is reported and left out, so that the meaning of the
 * rest can still be checked, and a user sees every issue at once.
 */
export function parseLeniently<T>(
  schema: z.ZodType<T>,
  document: Json,
): { value: T; issues: Issue[] } {
  const draft = structuredClone(document);
  let issues: Issue[] | undefined;
  for (;;) {
    const result = schema.safeParse(draft, { error: configWording });
    if (result.success) return { value: result.data, issues: issues ?? [] };
    const faults = result.error.issues.flatMap((issue) => faultsOf(issue));
    issues ??= faults.map(asIssue);
    const removals = faults.flatMap(({ path }) => removalFor(draft, path) ?? []);
    if (removals.length === 0) return { value: schema.parse({}), issues };
    for (const { owner, key } of removals) delete owner[key];
  }
}

type Owner = Record<PropertyKey, unknown>;

/**
 * Finds the innermost key on a path that exists and can be removed. A list is removed whole, so
 * that later issues do not name shifted indexes.
 */
function removalFor(
  root: Json,
  path: PropertyKey[],
): { owner: Owner; key: PropertyKey } | undefined {
  let removal: { owner: Owner; key: PropertyKey } | undefined;
  let owner = root as Owner;
  for (const key of path) {
    if (typeof owner !== "object" || !owner || Array.isArray(owner) || !Object.hasOwn(owner, key))
      break;
    removal = { owner, key };
    owner = owner[key] as Owner;
  }
  return removal;
}
