import { error, ok, type Result, toJson } from "../util/json.ts";
import type { Configs } from "./configs.ts";
import { type Located, locate, unreadable } from "./locate.ts";
import { parseYaml } from "./read.ts";

/** A valid config as JSON, and the YAML that it was written as, if it was. */
export interface Document {
  text: string;
  source?: string;
}

/** Checks a config that is given in code. An error lists every issue, with its line if it has one. */
export function readDocument(config: string | object, configs: Configs): Result<Document> {
  const source = typeof config === "string" ? config : undefined;
  const read = source === undefined ? ok(toJson(config)) : parseYaml(source);
  if (!read.ok) return invalid([unreadable(read.message)]);
  const value = read.value ?? {};
  const { issues } = configs.build(value, source);
  if (issues.length === 0) return ok({ text: JSON.stringify(value), source });
  return invalid(source ? locate(source, issues).sort((a, b) => a.line - b.line) : issues);
}

function invalid(issues: Partial<Located>[]): Result<never> {
  const lines = issues.map(({ line, path, message }) =>
    [line && `line ${line}`, path, message].filter(Boolean).join(": "),
  );
  return error(["The config is not valid:", ...lines].join("\n  "));
}
