import { done } from "../../run/events.ts";
import { dictionary, mapValues } from "../../run/json.ts";
import type { HarnessSettings } from "../config.ts";
import type { ToolOffer } from "../model/prompt.ts";
import type { HarnessView } from "../view.ts";
import { missingPermission, parametersOf } from "./clearance.ts";
import { httpAction } from "./http.ts";
import { listed, offeredName } from "./mcp.ts";
import { mcpAction } from "./mcp-client.ts";
import { offerableSchema } from "./offer.ts";
import { stubAction } from "./stub.ts";
import { type Tool, type ToolSource, withDefaults } from "./tool.ts";

/** Joins the tools that code brings with those that the config defines or overrides. */
export function catalogOf(
  settings: HarnessSettings,
  fromCode: Record<string, ToolSource>,
): Record<string, Tool> {
  const sources = dictionary(mapValues(settings.groups, groupTool), fromCode);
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
    next: (_call, view) => {
      const opened = group.tools.filter((name) => isPermitted(name, view));
      return { end: done(view.keep({ opened })) };
    },
  },
});

function isPermitted(name: string, view: HarnessView): boolean {
  const tool = view.config.catalog[name];
  if (!tool || missingPermission(tool, view.user)) return false;
  return view.config.groups[name]?.tools.some((member) => isPermitted(member, view)) ?? true;
}

/** What an agent may call now: what it lists, and what is in the groups that it has called. */
export function callable(names: string[], called: string[], view: HarnessView): string[] {
  const opened = names.flatMap((name) =>
    called.includes(name) ? (view.config.groups[name]?.tools ?? []) : [],
  );
  return [...new Set([...names, ...opened])].filter((name) => isPermitted(name, view));
}

export const offerOf = (name: string, tool: Tool, view: HarnessView): ToolOffer => ({
  name,
  description: tool.description || (listed(tool, view)?.description ?? ""),
  parameters: offerableSchema(parametersOf(tool, view)),
});
