import type { z } from "zod";
import { NAME } from "../expr/checker.ts";
import { COMMON_KEYS, type NodeTypes } from "../graph/config.ts";
import { BUILT_IN_NODES } from "../graph/nodes/index.ts";
import type { ToolSettings } from "../harness/config.ts";
import { hostsSchema, toolSettingsSchema } from "../harness/config.ts";
import type { Env } from "../harness/run-context.ts";
import { type CodeTool, codeAction, jsonSchemaOf } from "../harness/tool/code.ts";
import type { Check } from "../harness/tool/rules.ts";
import type { ToolSource } from "../harness/tool/tool.ts";
import { BUILT_IN_TOOLS } from "../loop/builtins/index.ts";
import type { Evaluator } from "../loop/evaluator.ts";
import type { Feature } from "../run/feature.ts";
import { dictionary, mapValues } from "../util/json.ts";
import { featureKeysOf } from "./hooks.ts";

export interface Plugin {
  name: string;
  tools?: Record<string, CodeTool>;
  nodes?: NodeTypes;
  evaluators?: Record<string, Evaluator>;
  checks?: Record<string, Check>;
  /** Every permission that its tools ask for. */
  permissions?: string[];
  /** Every host that its tools reach through their context's `fetch`. */
  hosts?: string[];
  /** The bindings and secrets that it needs in `env`. */
  bindings?: string[];
}

export const plugin = (definition: Plugin): Plugin => definition;

/** The code that a Worker brings, beside its config. */
export interface Code {
  tools?: Record<string, CodeTool>;
  /** The functions that a tool's `require` may name with `{ check }`. */
  checks?: Record<string, Check>;
  plugins?: Plugin[];
}

/** All that code adds to a config. */
export interface Extensions {
  tools: Record<string, ToolSource>;
  nodeTypes: NodeTypes;
  evaluators: Record<string, Evaluator>;
  checks: Record<string, Check>;
  plugins: Plugin[];
  features: readonly Feature[];
}

/**
 * Gathers the built-ins with the given tools and plugins. It throws at any fault, naming its
 * source, so that a bad deploy never starts.
 */
export function extensionsOf(
  features: readonly Feature[],
  { tools = {}, checks = {}, plugins = [] }: Code = {},
): Extensions {
  const all: Extensions = {
    tools: dictionary(BUILT_IN_TOOLS),
    nodeTypes: dictionary(BUILT_IN_NODES),
    evaluators: dictionary(),
    checks: dictionary(),
    plugins,
    features,
  };
  const schema = toolSettingsSchema(featureKeysOf(features).tool);
  const owners = new Map<string, string>();
  const add = <T>(
    who: string,
    what: string,
    table: Record<string, T>,
    added: Record<string, T>,
  ): void => {
    for (const [name, item] of Object.entries(added)) {
      if (!NAME.test(name)) throw new Error(`${who}: "${name}" is not a valid name for a ${what}.`);
      if (table[name] || (what === "node type" && COMMON_KEYS.includes(name))) {
        const owner = owners.get(`${what} ${name}`) ?? "Troika";
        throw new Error(`${who}: the ${what} name "${name}" is already taken by ${owner}.`);
      }
      table[name] = item;
      owners.set(`${what} ${name}`, who);
    }
  };

  add("troika({ tools })", "tool", all.tools, sourcesOf("troika({ tools })", tools, schema));
  add("troika({ checks })", "check", all.checks, checks);
  const names = dictionary<Plugin>();
  for (const each of plugins) {
    const who = `Plugin "${each.name}"`;
    add(who, "plugin", names, { [each.name]: each });
    add(who, "tool", all.tools, sourcesOf(who, each.tools ?? {}, schema, each));
    add(who, "node type", all.nodeTypes, each.nodes ?? {});
    add(who, "evaluator", all.evaluators, each.evaluators ?? {});
    add(who, "check", all.checks, each.checks ?? {});
    const [problem] = hostsSchema.optional().safeParse(each.hosts).error?.issues ?? [];
    if (problem) throw new Error(`${who}: each of its hosts must be ${problem.message}.`);
  }
  return all;
}

const sourcesOf = (
  who: string,
  tools: Record<string, CodeTool>,
  schema: z.ZodType<ToolSettings>,
  owner?: Plugin,
): Record<string, ToolSource> =>
  mapValues(tools, (definition, name) => {
    const { run, parameters, ...rest } = definition;
    const settings = schema.safeParse({
      ...rest,
      parameters: jsonSchemaOf(parameters),
    });
    if (!settings.success) {
      const [issue] = settings.error.issues;
      throw new Error(
        `${who}: the tool ${[name, ...(issue?.path ?? [])].join(".")}: ${issue?.message}`,
      );
    }
    const undeclared = rest.permissions?.find((each) => !owner?.permissions?.includes(each));
    if (owner && undeclared) {
      throw new Error(
        `${who}: the tool ${name} needs "${undeclared}", which is not in its permissions.`,
      );
    }
    const given = Object.entries(settings.data).filter(([, value]) => value !== undefined);
    return { ...Object.fromEntries(given), action: codeAction(definition, owner) };
  });

/**
 * Reports a binding that a plugin needs and `env` lacks. This cannot be checked at start-up, since
 * `env` arrives with a request.
 */
export function missingBinding({ plugins }: Extensions, env: Env): string | undefined {
  for (const { name, bindings = [] } of plugins) {
    const missing = bindings.find((binding) => env[binding] === undefined);
    if (missing) return `Plugin "${name}": the binding or secret ${missing} is missing.`;
  }
  return undefined;
}
