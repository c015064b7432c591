// One argument named `filter[status]` would make Claude refuse every request of its agent. Such a name
// is replaced only on the wire, so rules, approvals and the journal know nothing but the real one.

import { mapSchema, schemaAt } from "../../expr/schema.ts";
import { isObject, type Json, type JsonObject } from "../../util/json.ts";
import { memoByObject } from "../../util/memo.ts";
import { digest } from "../../util/text.ts";
import type { Message, Prompt, Reply, ToolOffer } from "./prompt.ts";

const SAFE_NAME = /^[\w.-]{1,64}$/;

type Names = Map<string, string>;

/** A tool's parameters under safe names, and the way for its arguments to go in each direction. */
interface Renaming {
  parameters: JsonObject;
  toSafe(args: Json): Json;
  toReal(args: Json): Json;
}

/** Gives the prompt with safe names in its tools, and in the calls of its history. */
export function withSafeNames(prompt: Prompt): Prompt {
  const renamings = renamingsOf(prompt.tools);
  if (renamings.size === 0) return prompt;
  const tools = prompt.tools.map((tool) => ({
    ...tool,
    parameters: renamings.get(tool.name)?.parameters ?? tool.parameters,
  }));
  const messages = prompt.messages.map((message): Message => {
    if (message.role !== "assistant") return message;
    const calls = message.calls.map((call) => {
      const args = renamings.get(call.name)?.toSafe(JSON.parse(call.arguments));
      return args ? { ...call, arguments: JSON.stringify(args) } : call;
    });
    return { ...message, calls };
  });
  return { ...prompt, tools, messages };
}

/** Gives the reply with the names that these tools' own schemas use. */
export function withRealNames(reply: Reply, tools: ToolOffer[]): Reply {
  const renamings = renamingsOf(tools);
  const calls = reply.calls.map((call) => ({
    ...call,
    args: renamings.get(call.name)?.toReal(call.args) ?? call.args,
  }));
  return { ...reply, calls };
}

function renamingsOf(tools: ToolOffer[]): Map<string, Renaming> {
  const renamings = new Map<string, Renaming>();
  for (const { name, parameters } of tools) {
    const renaming = renamingOf(parameters);
    if (renaming) renamings.set(name, renaming);
  }
  return renamings;
}

const renamingOf = memoByObject((real: JsonObject): Renaming | undefined => {
  const safeNames = safeNamesFor(real);
  if (safeNames.size === 0) return undefined;
  const realNames: Names = new Map([...safeNames].map(([name, safe]) => [safe, name]));
  const parameters = renamedSchema(real, safeNames);
  return {
    parameters,
    toSafe: (args) => renamedValue(args, [real], real, safeNames),
    toReal: (args) => renamedValue(args, [parameters], parameters, realNames),
  };
});

const propertiesOf = ({ properties }: JsonObject): JsonObject =>
  isObject(properties) ? properties : {};

/** A safe name differs from every other in the whole schema, so no union can make two of them meet. */
function safeNamesFor(root: JsonObject): Names {
  const taken = new Set<string>();
  mapSchema(root, (schema) => {
    for (const name of Object.keys(propertiesOf(schema))) taken.add(name);
    return schema;
  });
  const names: Names = new Map();
  for (const name of [...taken].filter((each) => !SAFE_NAME.test(each))) {
    const unaccented = name.normalize("NFKD").replace(/\p{M}/gu, "");
    const stem = (unaccented.match(/[\w.-]+/g) ?? []).join("_").slice(0, 56);
    let safe = stem;
    while (!safe || taken.has(safe)) safe = `${stem || "arg"}_${digest(safe + name).slice(0, 6)}`;
    taken.add(safe);
    names.set(name, safe);
  }
  return names;
}

const KEYED_BY_NAME = ["properties", "dependentRequired", "dependentSchemas", "dependencies"];
const HOLDS_VALUES = ["default", "const", "example"];
const HOLDS_LISTS_OF_VALUES = ["enum", "examples"];

function renamedSchema(root: JsonObject, names: Names): JsonObject {
  const safe = (name: Json): Json => (typeof name === "string" && names.get(name)) || name;
  const inList = (value: Json): Json => (Array.isArray(value) ? value.map(safe) : value);
  // A value is read by the schema that it stands in, so values go first, while that has the real names.
  const withValues = mapSchema(root, (schema) => {
    const rename = (value: Json): Json => renamedValue(value, [schema], root, names);
    for (const [key, value] of Object.entries(schema)) {
      if (HOLDS_VALUES.includes(key)) schema[key] = rename(value);
      if (HOLDS_LISTS_OF_VALUES.includes(key) && Array.isArray(value)) {
        schema[key] = value.map(rename);
      }
    }
    return schema;
  });
  return mapSchema(withValues, (schema, path) => {
    if (Object.keys(propertiesOf(schema)).some((name) => names.has(name))) {
      delete schema.propertyNames;
    }
    for (const key of KEYED_BY_NAME) {
      const byName = schema[key];
      if (!isObject(byName)) continue;
      const entries = Object.entries(byName).map(([name, each]) => [safe(name), inList(each)]);
      schema[key] = Object.fromEntries(entries);
    }
    if (schema.required) schema.required = inList(schema.required);
    // Instructions and error messages use the real name, which may also be all that says what it means.
    const [holder, name = ""] = path.slice(-2);
    if (holder === "properties" && names.has(name)) {
      schema.description = `Stands for "${name}". ${schema.description ?? ""}`.trim();
    }
    return schema;
  });
}

/**
 * Renames the keys that the schemas declare, at any depth. The keys of a free-form object are data, and
 * stay. So does a key whose other name is there too, so that neither value is lost in silence.
 */
function renamedValue(value: Json, given: Json[], root: JsonObject, names: Names): Json {
  if (typeof value !== "object" || value === null) return value;
  const schemas = [...applicable(given, root, new Set())];
  if (Array.isArray(value)) {
    return value.map((item, index) => {
      const inner = schemas.flatMap((schema) => schemasOfItem(schema, index));
      return renamedValue(item, inner, root, names);
    });
  }
  const entries = Object.entries(value).map(([key, each]) => {
    const declared = schemas
      .map(propertiesOf)
      .flatMap((properties) => (Object.hasOwn(properties, key) ? [properties[key] ?? {}] : []));
    const other = declared.length > 0 ? names.get(key) : undefined;
    const inner = declared.length > 0 ? declared : schemas.flatMap(schemasOfOtherKeys);
    const name = other === undefined || Object.hasOwn(value, other) ? key : other;
    return [name, renamedValue(each, inner, root, names)];
  });
  return Object.fromEntries(entries);
}

const valuesIn = (byName: Json | undefined): Json[] =>
  isObject(byName) ? Object.values(byName) : [];

function schemasOfItem(schema: JsonObject, index: number): Json[] {
  const { prefixItems, items, unevaluatedItems, contains } = schema;
  const own = Array.isArray(prefixItems) ? prefixItems[index] : undefined;
  return [own ?? items ?? {}, unevaluatedItems ?? {}, contains ?? {}];
}

const schemasOfOtherKeys = (schema: JsonObject): Json[] => [
  ...valuesIn(schema.patternProperties),
  schema.additionalProperties ?? {},
  schema.unevaluatedProperties ?? {},
];

const BRANCHES = ["allOf", "anyOf", "oneOf", "if", "then", "else"];

/** Adds to `found` these schemas, and all that may describe the same value through them. */
function applicable(schemas: Json[], root: JsonObject, found: Set<JsonObject>): Set<JsonObject> {
  for (const schema of schemas.filter(isObject)) {
    if (found.has(schema)) continue;
    found.add(schema);
    const branches = [
      ...BRANCHES.flatMap((key) => schema[key] ?? []),
      ...valuesIn(schema.dependentSchemas),
      ...valuesIn(schema.dependencies),
      ...(typeof schema.$ref === "string" ? [schemaAt(schema.$ref, root)] : []),
    ];
    applicable(branches, root, found);
  }
  return found;
}
