import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { z } from "zod";
import { chatwoot } from "../../src/features/channels/chatwoot/index.ts";
import { email } from "../../src/features/channels/email/index.ts";
import { schema } from "../schema.ts";
import { branchesOf, code, page, type Schema, table } from "./markdown.ts";

interface Key {
  path: string;
  schema: Schema;
  isRequired: boolean;
}

const NOTES: Record<string, string> = parse(
  readFileSync(new URL("notes.yaml", import.meta.url), "utf8"),
);

/** The keys under these are listed elsewhere, or are all named in their parent's text. */
const UNOPENED =
  /^(mcp\.\*\.tools|graphs\.\*\.(guards|limits)|tools\.\*\.(rate|stub|judge|http\.styles)|agents\.\*\.done\.\w+|nodes\.switch|redactInput|(visitors\.)?daily|userDaily)$/;

export function configKeysPage(): string {
  const document = schema as Schema;
  const node = Object.values(document.definitions ?? {}).find((each) => each.properties?.switch);
  const channels = Object.entries({ email, chatwoot }).flatMap(([name, { settings }]) =>
    keysUnder(z.toJSONSchema(settings, { io: "input" }) as Schema, name),
  );
  const keys = [...keysUnder(document, ""), ...keysUnder(node ?? {}, "nodes"), ...channels];
  const stale = Object.keys(NOTES).filter((path) => !keys.some((key) => key.path === path));
  if (stale.length > 0) throw new Error(`notes.yaml has keys that the config lacks: ${stale}`);

  const sections = Map.groupBy(keys, ({ path }) => /^\w+(?=[.[])/.exec(path)?.[0] ?? "Top level");
  return page(
    "# Config keys",
    "This page lists every key of [the config](../config.md), from the schema that checks it. `*` stands for a name of your own, and `[]` for an item of a list. `nodes` has the keys of a graph's node, and `email` and `chatwoot` those of a channel of that type.",
    ...[...sections].flatMap(([title, listed]) => [
      `## ${title}`,
      table(["key", "takes", "default", "meaning"], listed.map(rowOf)),
    ]),
  );
}

function keysUnder(parent: Schema, at: string): Key[] {
  if (UNOPENED.test(at)) return [];
  const branches = branchesOf(parent);
  return branches.flatMap(({ properties = {}, required, items, additionalProperties: values }) => [
    ...Object.entries(properties).flatMap(([name, schema]) => {
      const path = at ? `${at}.${name}` : name;
      const isRequired = branches.length === 1 && Boolean(required?.includes(name));
      return [{ path, schema, isRequired }, ...keysUnder(schema, path)];
    }),
    ...(items ? keysUnder(items, `${at}[]`) : []),
    ...(typeof values === "object" ? keysUnder(values, `${at}.*`) : []),
  ]);
}

function rowOf({ path, schema, isRequired }: Key): string[] {
  const meaning = [schema.description, NOTES[path]].filter(Boolean).join(" ");
  if (!meaning)
    throw new Error(`${path} needs a .describe() in its schema, or a note in notes.yaml.`);
  const name = path.replace(/^\w+(\.\*|\[\])?\./, "");
  return [code(name), typeOf(schema), isRequired ? "required" : defaultOf(schema), meaning];
}

function defaultOf(schema: Schema): string {
  const text = JSON.stringify(schema.default) ?? "";
  if (["", "{}", "[]", '""'].includes(text)) return "";
  return code(text.replaceAll('","', '", "'));
}

const TYPE_NAMES: Record<string, string> = { string: "text", object: "map", array: "list" };

function typeOf(schema: Schema): string {
  const names = branchesOf(schema).flatMap(({ type = "any", items, ...branch }) => {
    const choices = branch.enum ?? (branch.const === undefined ? undefined : [branch.const]);
    if (choices) return choices.map((choice) => code(String(choice)));
    if (items && branchesOf(items).some((each) => each.enum)) return `list of ${typeOf(items)}`;
    return [type].flat().map((name) => TYPE_NAMES[name] ?? name);
  });
  return [...new Set(names)].join(", ");
}
