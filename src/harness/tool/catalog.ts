import { done } from "../../run/events.ts";
import { dictionary, mapValues } from "../../util/json.ts";
import type { HarnessSettings } from "../config.ts";
import type { ToolOffer } from "../model/prompt.ts";
import type { HarnessContext } from "../run-context.ts";
import { httpAction } from "./http.ts";
import { listed, offeredName } from "./mcp.ts";
import { mcpAction } from "./mcp-client.ts";
import { offerableSchema } from "./offer.ts";
import { parametersOf } from "./parameters.ts";
import { stubAction } from "./stub.ts";
import { missingPermission, type Tool, type ToolSource, withDefaults } from "./tool.ts";

/** Joins the tools that code brings with those that the config defines or overrides. */
export function catalogOf(
  settings: HarnessSettings,
  fromCode: Record<string, ToolSource>,
): Record<string, Tool> {
  const sources = dictionary(
    mapValues(settings.groups, groupTool),

    fromCode,
  );
  for (const [name, server] of Object.entries(settings.mcp)) {
    for (const [tool, overrides] of Object.entries(server.tools)) {
      const action = mcpAction(name, server, tool);
      sources[offeredName(name, tool)] = { ...overrides, action, server: { name, tool } };
    }
  }
  for (const [name, { http, ...overrides }] of Object.entries(settings.tools)) {
    const base = http ? { action: httpAction(http) } : sources[name];
    if (base) sources[name] = { ...base, ...overrides };
  }
  return dictionary(
    mapValues(sources, (source) =>
      withDefaults(source.stub ? { ...source, action: stubAction(source.stub) } : source),
    ),
  );
}

const groupTool = (group: HarnessSettings["groups"][string]): ToolSource => ({
  description: `${group.description} Call this to open its tools.`,
  effect: "read",
  action: {
    next: (_call, context) => {
      const opened = group.tools.filter((name) => isPermitted(name, context));
      return { end: done(context.keep({ opened })) };
    },
  },
});

function isPermitted(name: string, context: HarnessContext): boolean {
  const tool = context.config.catalog[name];
  if (!tool || missingPermission(tool, context.user)) return false;
  if ("send" in tool.action && tool.action.isAvailable?.(context) === false) return false;
  return context.config.groups[name]?.tools.some((member) => isPermitted(member, context)) ?? true;
}

/** What an agent may call now: what it lists, and what is in the groups that it has called. */
export function callable(names: string[], called: string[], context: HarnessContext): string[] {
  const opened = names.flatMap((name) =>
    called.includes(name) ? (context.config.groups[name]?.tools ?? []) : [],
  );
  return [...new Set([...names, ...opened])].filter((name) => isPermitted(name, context));
}

export const offerOf = (name: string, tool: Tool, context: HarnessContext): ToolOffer => ({
  name,
  description: tool.description || (listed(tool, context)?.description ?? ""),
  parameters: offerableSchema(parametersOf(tool, context)),
});
