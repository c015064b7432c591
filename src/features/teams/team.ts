import type { Config } from "../../config/schema.ts";
import { renderText } from "../../expr/template.ts";
import type { HarnessContext } from "../../harness/run-context.ts";
import { ruleScope } from "../../harness/tool/scope.ts";
import type { ToolSpec } from "../../harness/tool/state.ts";
import { isWithin } from "../../run/tree.ts";
import type { Caller } from "../../task/access.ts";
import type { Json } from "../../util/json.ts";
import { ADMIN_ONLY } from "./config.ts";

/** A call, or an undo that could not be made. */
type About = Pick<ToolSpec, "tool" | "after" | "undoes">;

/** The team that must decide a call with these arguments, if one must. */
export function teamOfCall(
  { tool, after = [], undoes }: About,
  args: Json,
  context: HarnessContext,
): string | undefined {
  const { config, shared, turn, read } = context;
  const templateOf = (name: string): string | undefined => config.catalog[name]?.team;
  const own = [tool, ...after].map(templateOf).find(Boolean);
  if (own) return teamFrom(own, args, context);
  const undone =
    undoes &&
    shared.calls.findLast(
      (call) => call.turn === turn && isWithin(call.path, undoes) && templateOf(call.tool),
    );
  return undone ? teamFrom(templateOf(undone.tool) ?? "", read(undone.args), context) : undefined;
}

function teamFrom(template: string, args: Json, context: HarnessContext): string {
  const team = renderText(template, ruleScope(args, context));
  return team.ok && Object.hasOwn((context.config as Config).desk.teams, team.value)
    ? team.value
    : ADMIN_ONLY;
}

export const isMember = (
  { role, teams = [] }: Pick<Caller, "role" | "teams">,
  team: string,
): boolean => role === "admin" || (team !== ADMIN_ONLY && teams.includes(team));
