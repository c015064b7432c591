import type { Configs } from "../config/configs.ts";
import { type Located, locate, unreadable } from "../config/locate.ts";
import { parseYaml } from "../config/read.ts";
import type { Document } from "../tenant/versions.ts";
import { error, type JsonObject, ok, type Result } from "../util/json.ts";

/** Checks the config that a Worker bundles. An error lists every issue, with its line if it has one. */
export function readBundled(config: string | JsonObject, configs: Configs): Result<Document> {
  const source = typeof config === "string" ? config : undefined;
  const read = source === undefined ? ok(config) : parseYaml(source);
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
