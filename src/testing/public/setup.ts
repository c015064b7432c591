import { readFileSync } from "node:fs";
import type { z } from "zod";
import type { Configs } from "../../config/configs.ts";
import type { WrittenConfig } from "../../config/define.ts";
import { readDocument } from "../../config/document.ts";
import type { Code } from "../../config/extensions.ts";
import { missingBinding, type Plugin } from "../../config/extensions.ts";
import type { documentSchema } from "../../features/knowledge/document.ts";
import type { Env } from "../../harness/run-context.ts";
import type { CodeTool } from "../../harness/tool/code.ts";
import type { JsonObject } from "../../util/json.ts";
import { paragraphs } from "../../util/text.ts";
import type { Script } from "./models.ts";

/** What a test deploys. */
export interface Setup {
  /** YAML text or an object, as for `troika()`. Without it, `configFile` is read. */
  config?: string | JsonObject | WrittenConfig;
  /** The default is `troika.yaml`, in the folder in which the tests run. */
  configFile?: string;
  tools?: Record<string, CodeTool>;
  checks?: Code["checks"];
  plugins?: Plugin[];
  /** The bindings and secrets. The models need none, since they are scripted. */
  env?: Env;
  /** What every model replies, unless `models` has a script for it. */
  model?: Script;
  models?: Record<string, Script>;
  /** Answers the requests of tools and webhooks. Without it, any such request fails the test. */
  fetch?(request: Request): Response | Promise<Response>;
  /** The documents of each knowledge base. They are searched by words alone. */
  knowledge?: Record<string, z.input<typeof documentSchema>[]>;
  /** The time at which the test begins. */
  now?: Date;
  /** How long, in real time, the test's clock stands still for a tool or a script. The default is 1,000. */
  patienceMs?: number;
}

/** Reads the setup's config, and throws wherever a real deployment would refuse to start. */
export function documentOf(setup: Setup, configs: Configs): JsonObject {
  const { config, configFile, env = {} } = setup;
  if (config !== undefined && configFile) throw new Error("Give config or configFile, not both.");
  for (const script of [setup.model ?? [], ...Object.values(setup.models ?? {})]) {
    if (!Array.isArray(script) && typeof script !== "function")
      throw new Error('A script is a list of replies, such as ["Hello."], or a function.');
  }
  const read = readDocument(config ?? readFileSync(configFile ?? "troika.yaml", "utf8"), configs);
  if (!read.ok) throw new Error(paragraphs(read.message, hintFor(setup, read.message)));
  const missing = missingBinding(configs.extensions, env);
  if (missing) throw new Error(missing);
  return JSON.parse(read.value.text);
}

function hintFor({ config, tools, checks, plugins }: Setup, problem: string): string | undefined {
  if (typeof config === "string" && /^\S+\.ya?ml$/.test(config))
    return "config is the YAML itself. Give a path as configFile.";
  if (!tools && !plugins && problem.includes("no tool"))
    return "The test was given no tools. Pass it the tools and plugins that you pass to troika().";
  if (!checks && problem.includes("no check"))
    return "The test was given no checks. Pass it the checks that you pass to troika().";
  return undefined;
}
