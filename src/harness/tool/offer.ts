import { inLatestDraft, mapSchema, schemaAt } from "../../expr/schema.ts";
import { canonical, isObject, type Json, type JsonObject } from "../../util/json.ts";
import { textOf } from "../../util/text.ts";

const known = new WeakMap<JsonObject, JsonObject>();

/**
 * Converts a tool's parameters to a form that providers accept: draft 2020-12, with a plain object
 * at the top. The result may allow more than the original, so arguments are checked against that.
 */
export function offerableSchema(original: JsonObject): JsonObject {
  const offer = known.get(original) ?? convert(original);
  known.set(original, offer);
  return offer;
}

function convert(original: JsonObject): JsonObject {
  const source = withNamedTargets(original);
  const root = mapSchema(source, (each, path) =>
    withPlainPatterns(withItems(inLatestDraft(each)), path),
  );
  const { properties, required, choices } = flatten(root, root, new Set());
  const kept = Object.entries(root).filter(([key]) => !REFUSED_AT_TOP.includes(key));
  const description = [root.description ?? [], ...choices].flat().join(" ");
  const isMerged = COMBINERS.some((key) => key in root);
  return {
    ...Object.fromEntries(kept.filter(([key]) => !isMerged || !key.endsWith("Properties"))),
    type: "object",
    properties,
    ...(required.length > 0 && { required }),
    ...(description && { description }),
  };
}

const COMBINERS = ["$ref", "allOf", "anyOf", "oneOf"];
const REFUSED_AT_TOP = [...COMBINERS, "$schema", "not", "enum", "const", "if", "then", "else"];

/**
 * Gives every list an `items` schema, which OpenAI demands, and rewrites the tuples of older
 * drafts, which Claude refuses.
 */
function withItems({ additionalItems, ...schema }: JsonObject): JsonObject {
  if (Array.isArray(schema.items)) {
    schema.prefixItems = schema.items;
    schema.items = isObject(additionalItems) ? additionalItems : {};
  }
  if ([schema.type].flat().includes("array") && !isObject(schema.items)) schema.items = {};
  return schema;
}

/** Providers compile patterns with engines that lack look-arounds, back-references or `\p{…}`. */
const UNCOMPILABLE = /\(\?<?[=!]|\\[1-9]|\\k<|\\[pP]\{/;

/** Leaves out the patterns that a provider may refuse, always so that the schema allows more. */
function withPlainPatterns(given: JsonObject, path: string[]): JsonObject {
  // Under `not`, a schema without its pattern would forbid more, so the whole `not` goes.
  if (path.some((key, index) => key === "not" && path[index - 1] !== "properties")) return given;
  const schema = { ...given };
  const isUncompilable = (value: Json = null): boolean => UNCOMPILABLE.test(textOf(value));
  if (isUncompilable(schema.pattern)) delete schema.pattern;
  if (isUncompilable(schema.not)) delete schema.not;
  const { patternProperties: byPattern } = schema;
  if (isObject(byPattern) && Object.keys(byPattern).some((key) => isUncompilable(key))) {
    const others = isObject(schema.additionalProperties) ? [schema.additionalProperties] : [];
    schema.additionalProperties = { anyOf: [...Object.values(byPattern), ...others] };
    delete schema.patternProperties;
  }
  return schema;
}

/** Copies what each `$ref` points at into `$defs`, since the place that it names may be merged away. */
function withNamedTargets(root: JsonObject): JsonObject {
  const names = new Map<string, string>();
  const rename = (schema: JsonObject): JsonObject => {
    const { $ref } = schema;
    const isLoose = typeof $ref === "string" && /^#\/(?!(\$defs|definitions)\/[^/]+$)/.test($ref);
    if (!isLoose) return schema;
    names.set($ref, names.get($ref) ?? `shared_${names.size + 1}`);
    return { ...schema, $ref: `#/$defs/${names.get($ref)}` };
  };
  const renamed = mapSchema(root, rename);
  if (names.size === 0) return renamed;
  const targets = [...names].map(([pointer, name]) => [name, schemaAt(pointer, renamed)]);
  const own = isObject(renamed.$defs) ? renamed.$defs : {};
  return { ...renamed, $defs: { ...own, ...Object.fromEntries(targets) } };
}

interface Flat {
  properties: JsonObject;
  required: Json[];
  /** Sentences that say what a union demands, which a plain object cannot. */
  choices: string[];
}

/**
 * Merges a schema's `$ref`s and combiners into one set of properties. `seen` has the references
 * that have been followed, so that each is followed only once.
 */
function flatten(schema: JsonObject, root: JsonObject, seen: Set<string>): Flat {
  const listed = (key: string): Json[] => [schema[key] ?? []].flat();
  const inner = (key: string): Flat[] =>
    listed(key)
      .filter(isObject)
      .map((each) => flatten(each, root, seen));
  const own = isObject(schema.properties) ? schema.properties : {};
  const required = listed("required").filter((name) => typeof name === "string");
  const parts = [{ properties: own, required, choices: [] }, ...inner("allOf")];

  const { $ref } = schema;
  if (typeof $ref === "string" && $ref.startsWith("#") && !seen.has($ref)) {
    parts.push(flatten(schemaAt($ref, root), root, seen.add($ref)));
  }
  for (const forms of [inner("anyOf"), inner("oneOf")]) {
    if (forms.length > 0) parts.push(unionOf(forms));
  }
  for (const conditional of [...inner("then"), ...inner("else")]) {
    parts.push({ ...conditional, required: [] });
  }
  return {
    properties: merged(parts, (all) => Object.assign({}, ...all.filter(isObject))),
    required: [...new Set(parts.flatMap((part) => part.required))],
    choices: parts.flatMap((part) => part.choices),
  };
}

function unionOf(forms: Flat[]): Flat {
  const required = forms
    .map((form) => form.required)
    .reduce((common, names) => common.filter((name) => names.includes(name)));
  const sets = new Set(forms.map((form) => `(${form.required.join(", ")})`));
  const choices = sets.size > 1 ? [`Give one of these sets: ${[...sets].join(" or ")}.`] : [];
  return { properties: merged(forms, (anyOf) => ({ anyOf })), required, choices };
}

/** The properties of all the parts. Where they describe one differently, `join` makes one of them. */
function merged(parts: Flat[], join: (schemas: Json[]) => Json): JsonObject {
  const entries = parts.flatMap((part) => Object.entries(part.properties));
  return Object.fromEntries(
    Array.from(
      Map.groupBy(entries, ([name]) => name),
      ([name, same]) => {
        const distinct = [...new Map(same.map(([, each]) => [canonical(each), each])).values()];
        return [name, distinct.length > 1 ? join(distinct) : (distinct[0] ?? {})];
      },
    ),
  );
}
