// Checks a value against a JSON Schema. Values come from users and models, so the work is bounded by
// the size of the value, where the library alone can take exponential or quadratic time.

import {
  dereference,
  encodePointer,
  format,
  type OutputUnit,
  validate,
} from "@cfworker/json-schema";
import { catching, isObject, type Json, type JsonObject } from "../util/json.ts";
import { compilePattern } from "./pattern.ts";
import { HOLDS_SCHEMAS, inLatestDraft, mapSchema } from "./schema.ts";
import { surveyOf } from "./survey.ts";

/** Each `$ref` of a schema may be followed this often for each part of the value. */
const VISITS_PER_PART = 4;
/** This many more visits take no time, and spare a shallow value from being refused. */
const FREE_VISITS = 2000;
/** The library compares every two items of a list. It is given no more than this many comparisons. */
const MOST_COMPARISONS = 5_000_000;
/** Past those comparisons, a list that must be unique may have only this many items. */
const SHORT_LIST = 100;

const TOO_DEEP = "It is nested too deeply to be checked against this schema.";
const TOO_LONG = "Some list has an item twice, and the lists are too long to check further.";

/** How a value differs from a JSON Schema, in words that say what to change. `root` is the schema that this is a part of. */
export function mismatch(
  schema: JsonObject | undefined,
  value: Json,
  root = schema,
): string | undefined {
  if (!schema) return undefined;
  const result = catching(() => check(compiledOf(schema, root), value));
  return result.ok
    ? result.value
    : `the schema cannot be applied: ${result.message.split("\n", 1)[0]}`;
}

/** What is wrong with each of an object's fields, for a form to show. The fields are the schema's properties. */
export function mismatchByField(schema: JsonObject, value: Json): [string, string][] {
  const errors = catching(() => {
    const { whole, cheaper } = compiledOf(schema, schema);
    const variant =
      cheaper && (surveyOf(value).hasRepeats ? cheaper.withShortLists : cheaper.withRepeatsAllowed);
    return errorsIn(value, variant ?? whole, FREE_VISITS, false);
  });
  if (!errors.ok || !isObject(schema.properties)) return [];
  const byField = Map.groupBy(errors.value ?? [], ({ instanceLocation }) =>
    instanceLocation.split("/", 2).join("/"),
  );
  // The library reports a missing field on the object, and names it last.
  const missing = (byField.get("#") ?? []).filter(({ keyword }) =>
    /required|dependencies/i.test(keyword),
  );
  return Object.keys(schema.properties).flatMap((name): [string, string][] => {
    const own =
      byField.get(`#/${encodePointer(name)}`) ??
      missing.filter(({ error }) => error.endsWith(`"${name}".`));
    return own.length > 0 ? [[name, describe(own)]] : [];
  });
}

/** A schema that is ready to be walked, and to have values checked against any of its parts. */
export interface Parts {
  root: JsonObject;
  targetOf(part: JsonObject): Json | undefined;
  /** It gives no answer if that takes more than `visits` references. Lists may have repeats. */
  fits(part: Json, value: Json, visits?: number): boolean | undefined;
}

/** Throws if the schema cannot be applied. */
export function partsOf(schema: JsonObject): Parts {
  const { whole, cheaper } = compiledOf(schema, schema);
  const { schema: root, lookup } = cheaper?.withRepeatsAllowed ?? whole;
  return {
    root,
    targetOf(part) {
      // The library notes on each reference the address that it resolves to.
      const address = part.__absolute_ref__ ?? part.__absolute_recursive_ref__ ?? part.$ref;
      return typeof address === "string" ? (lookup[address] as Json) : undefined;
    },
    fits(part, value, visits = Infinity) {
      if (!isObject(part)) return part === true;
      const errors = errorsIn(value, { schema: part, lookup }, visits, true);
      return errors && errors.length === 0;
    },
  };
}

function check(compiled: Compiled, value: Json): string | undefined {
  const { whole, references, cheaper } = compiled;
  const survey = references > 0 || cheaper ? surveyOf(value) : undefined;
  const visits = FREE_VISITS + VISITS_PER_PART * references * (survey?.parts ?? 0);
  const against = (prepared: Prepared): string | undefined => problemIn(value, prepared, visits);

  if (!cheaper || !survey) return against(whole);
  if (!survey.hasRepeats) return against(cheaper.withRepeatsAllowed);
  if (survey.comparisons <= MOST_COMPARISONS) return against(whole);
  // The long lists may be ones that need not be unique, and the value may then be valid.
  return against(cheaper.withRepeatsAllowed) ?? (against(cheaper.withShortLists) && TOO_LONG);
}

function problemIn(value: Json, prepared: Prepared, visits: number): string | undefined {
  const first = errorsIn(value, prepared, visits, true);
  if (!first) return TOO_DEEP;
  return first.length > 0 ? describe(errorsIn(value, prepared, visits, false) ?? first) : undefined;
}

/** Runs the library, and returns nothing if it follows references more than `visits` times. */
function errorsIn(
  value: Json,
  { schema, lookup }: Prepared,
  visits: number,
  stopsAtFirst: boolean,
): OutputUnit[] | undefined {
  let left = visits;
  const counted = new Proxy(lookup, {
    get(targets, address: string) {
      if (--left < 0) throw new Error(TOO_DEEP);
      return targets[address];
    },
  });
  try {
    return validate(value, schema, "2020-12", counted, stopsAtFirst).errors;
  } catch (thrown) {
    if (left < 0) return undefined;
    throw thrown;
  }
}

/** A schema as the library takes it, with the target of each of its references. */
interface Prepared {
  schema: JsonObject;
  lookup: ReturnType<typeof dereference>;
}

interface Compiled {
  whole: Prepared;
  /** A schema that has `uniqueItems` has these variants, which take linear time. */
  cheaper?: {
    /** This has no `uniqueItems`, which is enough for a value with no repeats. */
    withRepeatsAllowed: Prepared;
    /** In this, a long list fails `uniqueItems` without being compared. */
    withShortLists: Prepared;
  };
  references: number;
}

const known = new WeakMap<JsonObject, Compiled>();

function compiledOf(schema: JsonObject, root: JsonObject | undefined): Compiled {
  const compiled = known.get(schema) ?? compile({ ...definitionsIn(root), ...schema });
  known.set(schema, compiled);
  return compiled;
}

function compile(source: JsonObject): Compiled {
  let references = 0;
  let hasUniqueItems = false;
  const whole = mapSchema(source, (each) => {
    if (each.$ref || each.$recursiveRef) references++;
    if (each.uniqueItems) hasUniqueItems = true;
    return withTagsFirst(withLinearPattern(inLatestDraft(each)));
  });
  const prepare = (schema: JsonObject): Prepared => ({ schema, lookup: dereference(schema) });
  if (!hasUniqueItems) return { whole: prepare(whole), references };
  const cheaper = {
    withRepeatsAllowed: prepare(mapSchema(whole, ({ uniqueItems, ...each }) => each)),
    withShortLists: prepare(mapSchema(whole, withShortUniqueList)),
  };
  return { whole: prepare(whole), references, cheaper };
}

function withShortUniqueList({ uniqueItems, ...schema }: JsonObject): JsonObject {
  if (!uniqueItems) return schema;
  const isLong = { type: "array", minItems: SHORT_LIST + 1 };
  const others = Array.isArray(schema.allOf) ? schema.allOf : [];
  const ifShort = { if: isLong, else: { uniqueItems } };
  return { ...schema, allOf: [...others, { not: { ...isLong } }, ifShort] };
}

/** Puts the properties with fixed values first, so that the wrong branch of a union fails at once. */
function withTagsFirst(schema: JsonObject): JsonObject {
  if (!isObject(schema.properties)) return schema;
  const tags = Object.entries(schema.properties).filter(
    ([, property]) => isObject(property) && ("const" in property || "enum" in property),
  );
  return { ...schema, properties: { ...Object.fromEntries(tags), ...schema.properties } };
}

// The library's expression for this format backtracks badly.
format.url = (text) => URL.canParse(text);

/** The library would run `pattern` on a backtracking engine, so each becomes a format on RE2. */
function withLinearPattern({ pattern, ...schema }: JsonObject): JsonObject {
  const compiled = typeof pattern === "string" ? compilePattern(pattern) : undefined;
  if (!compiled?.ok) return schema;
  const name = `/${pattern}/`;
  format[name] = (text) => compiled.value.matcher(text).find();
  const others = Array.isArray(schema.allOf) ? schema.allOf : [];
  return { ...schema, allOf: [...others, { format: name }] };
}

const definitionsIn = ({ $defs = {}, definitions = {} }: JsonObject = {}): JsonObject => ({
  $defs,
  definitions,
});

/**
 * An error under one of these keywords only says that something inside failed, and that has an
 * error of its own.
 */
const WRAPPERS = new Set([...HOLDS_SCHEMAS, "properties", "$ref"]);

function describe(errors: OutputUnit[]): string {
  const causes = errors.filter(({ keyword }) => !WRAPPERS.has(keyword)).slice(0, 10);
  // The library also reports a property that failed its own schema as an additional one.
  const explained = (at: string): boolean =>
    causes.some((each) => each.keyword !== "false" && `${each.instanceLocation}/`.startsWith(at));
  return (causes.length > 0 ? causes : errors.slice(0, 10))
    .filter((each) => each.keyword !== "false" || !explained(`${each.instanceLocation}/`))
    .map(({ instanceLocation, keyword, error }) => {
      const place = decodeURI(instanceLocation).slice(2).replaceAll("/", ".");
      const problem = keyword === "false" ? "This is not allowed." : error;
      return place ? `${place}: ${problem}` : problem;
    })
    .join(" ");
}
