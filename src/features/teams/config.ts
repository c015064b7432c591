import { z } from "zod";
import type { Config } from "../../config/schema.ts";
import { type Checker, named } from "../../expr/checker.ts";
import { expressionsIn } from "../../expr/template.ts";
import type { Node } from "../../graph/config.ts";
import { typeOf } from "../../graph/config.ts";
import type { Names } from "../../harness/check.ts";
import { toolVariables } from "../../harness/definitions.ts";
import { pathOfTool } from "../../harness/tool/tool.ts";

/** This stands for a team that could not be worked out. */
export const ADMIN_ONLY = "admin";

export const deskKeys = {
  teams: named(z.string())
    .prefault({})
    .describe(
      "Each team of staff, with what it deals with. The model reads these when it hands off.",
    ),
};
export const toolKeys = {
  team: z
    .string()
    .min(1)
    .describe(
      "Only this team and the admin may approve or settle its calls. A template over args.",
    ),
};
type OwnDeskKeys = typeof deskKeys;
type OwnToolKeys = typeof toolKeys;

declare module "../../config/hooks.ts" {
  interface DeskKeys extends OwnDeskKeys {}
}

declare module "../../harness/hooks.ts" {
  interface ToolKeys extends OwnToolKeys {}
}

export function checkTeams(config: Config, names: Names, check: Checker): void {
  const teams = new Set(Object.keys(config.desk.teams));
  if (teams.has(ADMIN_ONLY)) check.at("desk", "teams", ADMIN_ONLY).report("this name is reserved");
  for (const [name, tool] of Object.entries(config.catalog)) {
    if (tool.team === undefined) continue;
    const here = check.at(...pathOfTool(name, tool), "team");
    if (expressionsIn(tool.team).length === 0) here.name("team in desk.teams", tool.team, teams);
    else if (teams.size === 0)
      here.report("needs desk.teams, which lists the teams that it may give");
    here.template(tool.team, toolVariables(name, config, names));
  }

  function checkNode(node: Node, here: Checker): void {
    if (typeof node.team === "string") here.at("team").name("team in desk.teams", node.team, teams);
    if (node.team && node.for === "user") here.at("team").report("does nothing with for: user");
    for (const [path, inner] of Object.entries(
      typeOf(node, config)?.inner?.(node as never).nodes ?? {},
    ))
      checkNode(inner, here.at(...path.split(".")));
  }
  for (const [graph, { nodes }] of Object.entries(config.graphs))
    for (const [name, node] of Object.entries(nodes))
      checkNode(node, check.at("graphs", graph, "nodes", name));
}
